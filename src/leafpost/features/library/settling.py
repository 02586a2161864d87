"""After a subscription is moved, removed or restored, its links follow: in chunks, as a job."""

from itertools import chain
from operator import attrgetter

from msgspec import Struct
from sqlalchemy import BigInteger, bindparam, select, tuple_, update

from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import announce_articles
from leafpost.features.library.counters import Tally
from leafpost.features.library.selection import IS_KEPT
from leafpost.infra.db import Connection, Database, Row, among, bound, lock_users
from leafpost.infra.jobs import Jobs, Run
from leafpost.schema.feeds import subscriptions
from leafpost.schema.library import links

SETTLE = "settle-subscriptions"
_BATCH, _CHUNK = 25_000, 500

_PLACE = (links.c.is_hidden, links.c.sort_at, links.c.id)
_NEXT = (
    select(*_PLACE)
    .where(
        links.c.subscription_id == bindparam("subscription_id"),
        tuple_(*_PLACE)
        > tuple_(
            bindparam("was_hidden"), bindparam("sort_at", type_=BigInteger), bindparam("id", type_=BigInteger)
        ),
    )
    .order_by(*_PLACE)
    .limit(bindparam("limit"))
)
_STATES = (
    select(*links.c["id", "subscription_id", "category_id", "is_hidden", "is_read", "is_favorite"])
    .add_columns(
        IS_KEPT.label("is_kept"), subscriptions.c.removed_at, subscriptions.c.category_id.label("folder_id")
    )
    .join_from(links, subscriptions)
    .where(among(links.c.id, "ids"))
)
_SET = update(links).where(among(links.c.id, "ids")).values(bound("category_id", "is_hidden"))
_START = (False, -(2**62), 0)


class _Progress(Struct):
    settled: int = 0
    place: tuple[bool, int, int] = _START


class Settling:
    """A chunk makes links agree with their subscription as it is now, so jobs may overlap or repeat."""

    def __init__(self, db: Database, jobs: Jobs, publisher: Publisher) -> None:
        self._db = db
        self._jobs = jobs
        self._publisher = publisher

    def record(self, connection: Connection, user_id: int, subscription_ids: list[int]) -> Run | None:
        """Call in the transaction that changes the subscriptions, and `complete` after it."""
        return self._jobs.create(connection, user_id, SETTLE, subscription_ids) if subscription_ids else None

    async def complete(self, run: Run | None) -> None:
        if run:
            await self._jobs.complete(run, self.run)

    async def run(self, run: Run) -> None:
        ids = await self._jobs.given(run, list[int])
        progress = run.saved_state(_Progress) or _Progress()
        while progress.settled < len(ids):
            link_ids, next_progress = await self._db.scan(_gather, ids, progress)
            for start in range(0, len(link_ids), _CHUNK):
                await self._db.write_bulk(self._settle, run, link_ids[start : start + _CHUNK], progress)
            progress = next_progress

    def _settle(self, connection: Connection, run: Run, link_ids: list[int], progress: _Progress) -> None:
        lock_users(connection, (run.user_id,))
        tally, touched = Tally(), []
        changed: dict[tuple[int | None, bool], list[int]] = {}
        for row in connection.all(_STATES, ids=link_ids):
            is_removed = row.removed_at is not None
            category_id, is_hidden = None if is_removed else row.folder_id, is_removed and not row.is_kept
            if is_hidden != row.is_hidden:
                tally.add(row.subscription_id, row.is_read, row.is_favorite, links=-1 if is_hidden else 1)
            if (category_id, is_hidden) != (row.category_id, row.is_hidden):
                changed.setdefault((category_id, is_hidden), []).append(row.id)
            elif row.is_kept:  # It stays where it is, but may have lost or regained its feed.
                touched.append(row.id)
        moves = [
            {"ids": ids, "category_id": key, "is_hidden": hides} for (key, hides), ids in changed.items()
        ]
        connection.run_each(_SET, moves)
        tally.store(connection)
        self._jobs.advance(connection, run, 0, state=progress)
        announce_articles(connection, self._publisher, run.user_id, chain(touched, *changed.values()))


def _gather(
    connection: Connection, subscription_ids: list[int], at: _Progress
) -> tuple[list[int], _Progress]:
    """The next batch of links. By date, so that a chunk's links share few pages of the lists' indexes."""
    batch: list[Row] = []
    while len(batch) < _BATCH and at.settled < len(subscription_ids):
        (was_hidden, sort_at, key), room = at.place, _BATCH - len(batch)
        batch += connection.all(
            _NEXT,
            subscription_id=subscription_ids[at.settled],
            was_hidden=was_hidden,
            sort_at=sort_at,
            id=key,
            limit=room,
        )
        if len(batch) < _BATCH:
            at = _Progress(at.settled + 1)
        else:
            at = _Progress(at.settled, (bool(batch[-1].is_hidden), batch[-1].sort_at, batch[-1].id))
    return [row.id for row in sorted(batch, key=attrgetter("sort_at"))], at
