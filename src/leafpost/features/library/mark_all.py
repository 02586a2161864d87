"""Mark-all-read and its Undo. Each is a job in chunks, so that a million articles hold nobody up."""

from bisect import bisect_right
from collections.abc import AsyncIterator
from functools import cache
from typing import Any

from msgspec import Struct, structs
from sqlalchemy import Select, select

from leafpost.domain.clock import Clock
from leafpost.domain.errors import ConflictError, InvalidFieldError
from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import announce_marks
from leafpost.features.library.cursors import Cursor, cursor_parameters, in_order, past_cursor
from leafpost.features.library.finding import all_matches
from leafpost.features.library.marks import Marks, store_marks
from leafpost.features.library.selection import NEWEST_ID, Shape, of_listed_links, resolve
from leafpost.features.library.values import Selection
from leafpost.formats.search.query import parse_query
from leafpost.infra.db import Connection, Database
from leafpost.infra.jobs import JobNotFoundError, Jobs, Run

MARK_ALL, UNDO = "mark-all-read", "undo-mark-all-read"
_BATCH, _CHUNK = 24_000, 2_000

_Place = tuple[int, int]
"""A link's date and id."""


class MarkedAll(Struct):
    marked: int
    undo_id: int


class _Order(Selection, frozen=True):
    q: str | None = None


class _Progress(Struct):
    """Links come in batches, by date. All up to `after` are done, and up to `until` those to `last_id`."""

    chunks: int = 0
    after: _Place | None = None
    until: _Place | None = None
    last_id: int = 0

    def has_done(self, place: _Place) -> bool:
        return bool(self.until and place <= self.until and place[1] <= self.last_id)


class StillMarkingError(ConflictError):
    code = "JOB_RUNNING"
    message = "These articles are still being marked. Undo it once that is done."


class MarkAll:
    def __init__(self, db: Database, jobs: Jobs, publisher: Publisher, clock: Clock) -> None:
        self._db = db
        self._jobs = jobs
        self._publisher = publisher
        self._clock = clock

    async def mark_read(self, user_id: int, selection: Selection, q: str | None = None) -> MarkedAll:
        """Covers only what has arrived by now, or by `selection.max_id`, and with `q` only its matches."""
        if q is not None:
            parse_query(q)
        if selection.filter == "read":
            raise InvalidFieldError("filter", "Read articles cannot be marked read.")

        def record(connection: Connection) -> Run:
            resolve(connection, user_id, selection)
            newest = connection.scalar(NEWEST_ID, user_id=user_id)
            fixed = structs.replace(
                selection,
                filter="unread" if selection.filter == "all" else selection.filter,
                max_id=newest if selection.max_id is None else min(newest, selection.max_id),
            )
            return self._jobs.create(connection, user_id, MARK_ALL, _Order(**structs.asdict(fixed), q=q))

        job = await self._jobs.complete(await self._db.write(record), self.run_marking)
        return MarkedAll(job.done, job.id)

    async def undo(self, user_id: int, undo_id: int) -> int:
        marking = await self._jobs.get(user_id, undo_id)
        if marking.kind != MARK_ALL:
            raise JobNotFoundError
        if marking.status == "running":
            raise StillMarkingError
        run = await self._db.write(self._jobs.create, user_id, UNDO, undo_id)
        return (await self._jobs.complete(run, self.run_undo)).done

    async def run_marking(self, run: Run) -> None:
        order = await self._jobs.given(run, _Order)
        progress = run.saved_state(_Progress) or _Progress()
        async for batch in self._batches(run.user_id, order, progress.after):
            # Close in both date and id, a chunk's links share few pages of the table and its indexes.
            ids = sorted(place[1] for place in batch if not progress.has_done(place))
            for start in range(0, len(ids), _CHUNK):
                chunk = ids[start : start + _CHUNK]
                progress = _Progress(progress.chunks + 1, progress.after, batch[-1], chunk[-1])
                await self._db.write_bulk(self._mark_chunk, run, chunk, progress)
            progress = _Progress(progress.chunks, batch[-1])

    async def run_undo(self, run: Run) -> None:
        marking_id = await self._jobs.given(run, int)
        while chunks := await self._jobs.lines(marking_id, list[int], limit=10):
            for position, ids in chunks.items():
                await self._db.write_bulk(self._undo_chunk, run, marking_id, position, ids)

    async def _batches(
        self, user_id: int, order: _Order, after: _Place | None
    ) -> AsyncIterator[list[_Place]]:
        """The oldest first."""
        if order.q:  # A search is run only once.
            found = await self._db.scan(all_matches, user_id, parse_query(order.q), order)
            for start in range(bisect_right(found, after) if after else 0, len(found), _BATCH):
                yield found[start : start + _BATCH]
            return
        while batch := await self._db.scan(_gather, user_id, order, after):
            yield batch
            if len(batch) < _BATCH:
                return
            after = batch[-1]

    def _mark_chunk(self, connection: Connection, run: Run, ids: list[int], progress: _Progress) -> None:
        marked = store_marks(connection, run.user_id, ids, Marks(is_read=True), self._clock())
        changed = marked.changed_ids
        self._jobs.advance(connection, run, len(changed), state=progress, line=(progress.chunks, changed))
        announce_marks(connection, self._publisher, run.user_id, marked.changed)

    def _undo_chunk(
        self, connection: Connection, run: Run, marking_id: int, position: int, ids: list[int]
    ) -> None:
        # Each chunk is undone once, so a repeated Undo leaves alone what was read since.
        if self._jobs.remove_line(connection, marking_id, position):
            marked = store_marks(connection, run.user_id, ids, Marks(is_read=False), self._clock())
            self._jobs.advance(connection, run, len(marked.changed_ids))
            announce_marks(connection, self._publisher, run.user_id, marked.changed)


def _gather(connection: Connection, user_id: int, order: _Order, after: _Place | None) -> list[_Place]:
    shape, parameters = resolve(connection, user_id, order)
    cursor = Cursor(0, *after) if after else None
    return connection.all(_next(shape, cursor is not None), **parameters, **cursor_parameters(cursor))


@cache
def _next(shape: Shape, has_cursor: bool) -> Select[*tuple[Any, ...]]:
    query = select(*shape.order).where(of_listed_links(shape))
    if has_cursor:
        query = query.where(past_cursor(*shape.order, is_oldest_first=True))
    return query.order_by(*in_order(*shape.order, is_oldest_first=True)).limit(_BATCH)
