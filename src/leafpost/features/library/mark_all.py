"""Mark-all-read and its Undo. Each is a job in chunks, so that a million articles hold nobody up."""

from bisect import bisect_right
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
from leafpost.schema.library import links

MARK_ALL, UNDO = "mark-all-read", "undo-mark-all-read"
_CHUNK = 1_000


class MarkedAll(Struct):
    marked: int
    undo_id: int


class _Order(Selection, frozen=True):
    q: str | None = None


class _Progress(Struct):
    chunks: int = 0
    changed: int = 0
    cursor: Cursor | None = None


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
        # A search is run once, and outside the writer.
        found = (
            await self._db.scan(all_matches, run.user_id, parse_query(order.q), order) if order.q else None
        )
        progress: _Progress | None = run.saved_state(_Progress) or _Progress()
        while progress:
            progress = await self._db.write_bulk(self._mark_chunk, run, order, found, progress)

    async def run_undo(self, run: Run) -> None:
        marking_id = await self._jobs.given(run, int)
        while chunks := await self._jobs.lines(marking_id, list[int], limit=10):
            for position, ids in chunks.items():
                await self._db.write_bulk(self._undo_chunk, run, marking_id, position, ids)

    def _mark_chunk(
        self,
        connection: Connection,
        run: Run,
        selection: Selection,
        found: list[tuple[int, int]] | None,
        old: _Progress,
    ) -> _Progress | None:
        if found is None:
            shape, parameters = resolve(connection, run.user_id, selection)
            rows = connection.all(
                _next(shape, old.cursor is not None), **parameters, **cursor_parameters(old.cursor)
            )
        else:
            start = bisect_right(found, (old.cursor.sort_at, old.cursor.id)) if old.cursor else 0
            rows = found[start : start + _CHUNK]
        changed = store_marks(
            connection, run.user_id, [key for _, key in rows], Marks(is_read=True), self._clock()
        ).changed
        new = _Progress(
            old.chunks + 1, old.changed + len(changed), Cursor(0, *rows[-1]) if rows else old.cursor
        )
        self._jobs.advance(
            connection, run, len(changed), state=new, line=(old.chunks, [mark.id for mark in changed])
        )
        announce_marks(connection, self._publisher, run.user_id, changed)
        return new if len(rows) == _CHUNK else None

    def _undo_chunk(
        self, connection: Connection, run: Run, marking_id: int, position: int, ids: list[int]
    ) -> None:
        # Each chunk is undone once, so a repeated Undo leaves alone what was read since.
        if self._jobs.remove_line(connection, marking_id, position):
            changed = store_marks(connection, run.user_id, ids, Marks(is_read=False), self._clock()).changed
            self._jobs.advance(connection, run, len(changed))
            announce_marks(connection, self._publisher, run.user_id, changed)


@cache
def _next(shape: Shape, has_cursor: bool) -> Select[*tuple[Any, ...]]:
    query = select(links.c.sort_at, links.c.id).where(of_listed_links(shape))
    if has_cursor:
        query = query.where(past_cursor(links.c.sort_at, links.c.id, is_oldest_first=True))
    return query.order_by(*in_order(links.c.sort_at, links.c.id, is_oldest_first=True)).limit(_CHUNK)
