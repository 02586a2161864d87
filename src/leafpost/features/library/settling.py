"""After a subscription is moved, removed or restored, its links follow: in chunks, as a job."""

from msgspec import Struct
from sqlalchemy import BigInteger, bindparam, select, tuple_, update

from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import announce_articles
from leafpost.features.library.counters import Tally
from leafpost.features.library.selection import IS_KEPT
from leafpost.infra.db import Connection, Database, among, bound, lock_users
from leafpost.infra.jobs import Jobs, Run
from leafpost.schema.feeds import subscriptions
from leafpost.schema.library import links

SETTLE = "settle-subscriptions"
_CHUNK = 500

_SUBSCRIPTION = select(subscriptions.c.category_id, subscriptions.c.removed_at).where(
    subscriptions.c.id == bindparam("subscription_id")
)
_PLACE = (links.c.is_hidden, links.c.sort_at, links.c.id)
_NEXT = (
    select(*_PLACE, *links.c["category_id", "is_read", "is_favorite"], IS_KEPT.label("is_kept"))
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
            progress = await self._db.write_bulk(self._chunk, run, ids, progress)

    def _chunk(self, connection: Connection, run: Run, ids: list[int], old: _Progress) -> _Progress:
        lock_users(connection, (run.user_id,))
        new, room = old, _CHUNK
        touched: list[int] = []
        while room > 0 and new.settled < len(ids):
            seen, place = _settle(connection, ids[new.settled], new.place, room, touched)
            new = _Progress(new.settled, place) if seen == room else _Progress(new.settled + 1)
            room -= max(seen, 10)
        self._jobs.advance(connection, run, 0, state=new)
        announce_articles(connection, self._publisher, run.user_id, touched)
        return new


def _settle(
    connection: Connection, subscription_id: int, after: tuple[bool, int, int], limit: int, touched: list[int]
) -> tuple[int, tuple[bool, int, int]]:
    subscription = connection.first(_SUBSCRIPTION, subscription_id=subscription_id)
    rows = connection.all(
        _NEXT,
        subscription_id=subscription_id,
        was_hidden=after[0],
        sort_at=after[1],
        id=after[2],
        limit=limit,
    )
    if subscription is None or not rows:
        return 0, after
    is_removed = subscription.removed_at is not None
    category_id = None if is_removed else subscription.category_id
    tally = Tally()
    changed: dict[bool, list[int]] = {}
    for row in rows:
        is_hidden = is_removed and not row.is_kept
        if is_hidden != row.is_hidden:
            tally.add(subscription_id, row.is_read, row.is_favorite, links=-1 if is_hidden else 1)
        if is_hidden != row.is_hidden or category_id != row.category_id:
            changed.setdefault(is_hidden, []).append(row.id)
        elif row.is_kept:  # It stays where it is, but may have lost or regained its feed.
            touched.append(row.id)
    for is_hidden, link_ids in changed.items():
        connection.run(_SET, ids=link_ids, category_id=category_id, is_hidden=is_hidden)
        touched += link_ids
    tally.store(connection)
    return len(rows), (bool(rows[-1].is_hidden), rows[-1].sort_at, rows[-1].id)
