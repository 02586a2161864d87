"""Clearing away what nobody has any more."""

from itertools import groupby

from sqlalchemy import ColumnElement, and_, delete, exists, func, select, update

from leafpost.domain.clock import DAY, Clock
from leafpost.features.feeds.editing import UNDO_WINDOW
from leafpost.features.feeds.sources import current_article_ids, lock_feeds
from leafpost.features.library.articles import IS_UNLINKED, discard_unlinked
from leafpost.features.library.purging import Purging
from leafpost.infra.db import Connection, Database, Row, lock_users
from leafpost.infra.rota import next_stretch
from leafpost.schema.feeds import current_items, feeds, subscriptions
from leafpost.schema.library import articles, links

_CHUNK = 100
_SIFTED_AT_ONCE = 1_000
_HAS_SUBSCRIBER = exists().where(subscriptions.c.feed_id == feeds.c.id)


class Sweeping:
    def __init__(self, db: Database, purging: Purging, clock: Clock) -> None:
        self._db = db
        self._purging = purging
        self._clock = clock

    async def unsubscribed(self) -> None:
        """Once Undo is no longer offered."""
        has_hidden_links = exists().where(links.c.subscription_id == subscriptions.c.id, links.c.is_hidden)
        query = select(*subscriptions.c["id", "user_id", "feed_id", "removed_at"]).where(
            (subscriptions.c.feed_id + 0).is_not(None),  # Adding zero keeps the planner off that index.
            subscriptions.c.removed_at <= self._clock() - UNDO_WINDOW,
            # What is left of the others is kept articles.
            (subscriptions.c.total == 0) | (subscriptions.c.delivered_up_to > 0) | has_hidden_links,
        )
        for row in await self._db.scan(lambda connection: connection.all(query)):
            await self._purging.unsubscribed(row.user_id, row.id, row.removed_at)
            await self._db.write_bulk(_retire, row)

    async def unfollowed_feeds(self, of_owner: int | None = None) -> None:
        """Those that have been left alone for a day, or at once the private ones of a deleted user."""
        is_stale = func.coalesce(feeds.c.checked_at, feeds.c.created_at) < self._clock() - DAY
        is_unwanted = and_(
            ~_HAS_SUBSCRIBER,
            feeds.c.lease_until < self._clock(),
            is_stale if of_owner is None else feeds.c.owner_id == of_owner,
        )
        query = select(feeds.c.id).where(is_unwanted)
        for feed_id in await self._db.scan(lambda connection: connection.scalars(query)):
            while await self._db.write_bulk(_dismantle_some, feed_id, is_unwanted):
                pass

    async def unlinked_articles(self) -> None:
        """They become tombstones, unless the feed still lists them: a new subscriber will want those."""
        stretch = await next_stretch(self._db, "sweeping articles", articles)
        is_of_a_feed = articles.c.feed_id.is_not(None) & articles.c.body_id.is_not(None)
        query = select(articles.c.feed_id, articles.c.id).where(stretch, is_of_a_feed.is_(True), IS_UNLINKED)
        rows = sorted(await self._db.scan(lambda connection: connection.all(query)))
        dropped: list[Row] = []
        for start in range(0, len(rows), _SIFTED_AT_ONCE):
            some = rows[start : start + _SIFTED_AT_ONCE]
            current = await self._db.scan(current_article_ids, {row.feed_id for row in some})
            dropped += (row for row in some if row.id not in current)
        for feed_id, of_feed in groupby(dropped, lambda row: row.feed_id):
            ids = [row.id for row in of_feed]
            for start in range(0, len(ids), _CHUNK):
                await self._db.write_bulk(_bury, feed_id, ids[start : start + _CHUNK], self._clock())


def _retire(connection: Connection, subscription: Row) -> None:
    lock_feeds(connection, (subscription.feed_id,))
    lock_users(connection, (subscription.user_id,))
    this = (subscriptions.c.id == subscription.id, subscriptions.c.removed_at == subscription.removed_at)
    # Subscribing again then brings the current items, as it does for anyone.
    if connection.run(update(subscriptions).where(*this).values(delivered_up_to=0)):
        connection.run(update(feeds).where(feeds.c.id == subscription.feed_id).values(credentials=None))
        connection.run(
            delete(subscriptions).where(*this, ~exists().where(links.c.subscription_id == subscription.id))
        )


def _bury(connection: Connection, feed_id: int, ids: list[int], now: int) -> None:
    lock_feeds(connection, (feed_id,))
    # A long document's first parts are not current until its last is stored.
    if connection.scalar(select(feeds.c.id).where(feeds.c.id == feed_id, feeds.c.lease_until < now)):
        current = current_article_ids(connection, (feed_id,))
        discard_unlinked(connection, [key for key in ids if key not in current], leave_tombstones=True)


def _dismantle_some(connection: Connection, feed_id: int, if_still: ColumnElement[bool]) -> bool:
    this = feeds.c.id == feed_id
    forgotten = {"etag": None, "last_modified": None, "document_hash": None, "credentials": None}
    lock_feeds(connection, (feed_id,))
    if not connection.run(update(feeds).where(this, if_still).values(forgotten)):
        return False
    connection.run(delete(current_items).where(current_items.c.feed_id == feed_id))
    ids = connection.scalars(
        select(articles.c.id).where(articles.c.feed_id == feed_id, IS_UNLINKED).limit(_CHUNK)
    )
    discard_unlinked(connection, ids, leave_tombstones=False)
    # It stays while a subscription that has moved on still holds some of its articles.
    connection.run(delete(feeds).where(this, ~exists().where(articles.c.feed_id == feed_id)))
    return len(ids) == _CHUNK
