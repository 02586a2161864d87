"""Deleting links for good: after unsubscribing, by retention, or with their user."""

from collections.abc import Callable
from operator import attrgetter

from sqlalchemy import ColumnElement, and_, delete, select

from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import announce_articles
from leafpost.features.library.counters import Tally
from leafpost.features.library.selection import IS_KEPT
from leafpost.features.search.index import remove_highlights_from_index
from leafpost.infra.db import Connection, Database, among, lock_users
from leafpost.schema.accounts import users
from leafpost.schema.feeds import subscriptions
from leafpost.schema.highlights import highlights
from leafpost.schema.library import READ, links

_BATCH, _CHUNK = 25_000, 250

_HIGHLIGHTS = select(highlights.c.id, highlights.c.link_id).where(among(highlights.c.link_id, "ids"))


class Purging:
    def __init__(self, db: Database, publisher: Publisher) -> None:
        self._db = db
        self._publisher = publisher

    async def unsubscribed(self, user_id: int, subscription_id: int, removed_at: int) -> None:
        still_removed = select(subscriptions.c.id).where(
            subscriptions.c.id == subscription_id, subscriptions.c.removed_at == removed_at
        )
        hidden = and_(links.c.subscription_id == subscription_id, links.c.is_hidden, still_removed.exists())
        # Events told of them when they were hidden.
        await self._purge(user_id, hidden, "id", delete_links)

    async def read_before(self, cutoff: int) -> None:
        """Retention. The time of arrival counts, so that an old post found today is not swept at once."""
        is_old = and_(READ, ~IS_KEPT, links.c.sort_at < cutoff, links.c.created_at < cutoff)
        # Not EXISTS, which PostgreSQL may turn into one pass over everyone's links.
        first = select(links.c.id).where(links.c.user_id == users.c.id, is_old).limit(1).scalar_subquery()
        concerned = select(users.c.id).where(first.is_not(None))
        for user_id in await self._db.scan(lambda connection: connection.scalars(concerned)):
            own = and_(links.c.user_id == user_id, is_old)
            await self._purge(user_id, own, "id", self._delete_and_announce)

    async def everything_of(self, user_id: int) -> None:
        await self._purge(user_id, links.c.user_id == user_id, "sort_at", delete_links)

    async def _purge(
        self, user_id: int, condition: ColumnElement[bool], then_by: str, remove: Callable[..., None]
    ) -> None:
        """A batch is found by date or by id, and cut up by the other, so that a chunk changes few pages."""
        batch = select(*links.c["id", "sort_at"]).where(condition).limit(_BATCH)

        def gather(connection: Connection) -> list[int]:
            return [row.id for row in sorted(connection.all(batch), key=attrgetter(then_by))]

        while ids := await self._db.scan(gather):
            for start in range(0, len(ids), _CHUNK):
                await self._db.write_bulk(remove, user_id, ids[start : start + _CHUNK], condition)

    def _delete_and_announce(
        self, connection: Connection, user_id: int, ids: list[int], if_still: ColumnElement[bool]
    ) -> None:
        delete_links(connection, user_id, ids, if_still)
        announce_articles(connection, self._publisher, user_id, ids)


def delete_links(
    connection: Connection, user_id: int, ids: list[int], *if_still: ColumnElement[bool]
) -> None:
    lock_users(connection, (user_id,))
    # As one true-or-false value, the conditions cannot lure the planner away from the ids.
    statement = delete(links).where(
        among(links.c.id, "ids"), *(condition.is_not(False) for condition in if_still)
    )
    tally = Tally()
    noted = connection.all(_HIGHLIGHTS, ids=ids)
    gone = connection.all(
        statement.returning(*links.c["id", "subscription_id", "is_read", "is_favorite", "is_hidden"]), ids=ids
    )
    gone_ids = {row.id for row in gone}
    remove_highlights_from_index(connection, [row.id for row in noted if row.link_id in gone_ids])
    for row in gone:
        if not row.is_hidden:
            tally.remove(row.subscription_id, row.is_read, row.is_favorite)
    tally.store(connection)
