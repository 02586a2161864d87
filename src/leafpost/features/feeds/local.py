"""Feeds that are never fetched: Leafpost itself puts the items in them, for one user."""

from sqlalchemy import bindparam, insert, update

from leafpost.domain.clock import Clock
from leafpost.domain.events import FeedsChanged
from leafpost.domain.protocols import Publisher
from leafpost.features.feeds.moves import OF_USER_AND_FEED
from leafpost.features.feeds.sources import BY_KEY, address_key, load_current_items, store_current_items
from leafpost.features.library.articles import insert_articles
from leafpost.features.library.delivery import Delivery
from leafpost.formats.articles import PreparedArticle
from leafpost.infra.db import Connection, bound, lock_users, upsert
from leafpost.schema.feeds import feeds, subscriptions

# What someone who resumes a paused one is given.
_CURRENT_ITEMS = 200

_CREATE = upsert(
    lambda insert: (
        insert(feeds)
        .values(is_local=True, host="", **bound("address_key", "url", "title", "owner_id", "created_at"))
        .on_conflict_do_nothing()
    )
)
_NOTE_POST = update(feeds).where(feeds.c.id == bindparam("feed_id")).values(bound("checked_at"))
_SUBSCRIBE = insert(subscriptions).values(full_text="never", **bound("user_id", "feed_id", "created_at"))


class LocalFeeds:
    def __init__(self, delivery: Delivery, publisher: Publisher, clock: Clock) -> None:
        self._delivery = delivery
        self._publisher = publisher
        self._clock = clock

    def post(
        self, connection: Connection, user_id: int, name: str, title: str, article: PreparedArticle
    ) -> None:
        """The first item makes the feed and subscribes its user. `name` tells it from their others."""
        url, now = f"leafpost:{name}", self._clock()
        key = address_key(url, user_id)
        connection.run(_CREATE, address_key=key, url=url, title=title, owner_id=user_id, created_at=now)
        feed_id = connection.scalar(BY_KEY, key=key)
        connection.run(_NOTE_POST, feed_id=feed_id, checked_at=now)  # Also keeps posts in turn.
        lock_users(connection, (user_id,))
        if not connection.first(OF_USER_AND_FEED, user_id=user_id, feed_id=feed_id):
            connection.run(_SUBSCRIBE, user_id=user_id, feed_id=feed_id, created_at=now)
            self._publisher.publish(connection, user_id, FeedsChanged())
        ids = insert_articles(connection, feed_id, [article])
        latest = [*load_current_items(connection, feed_id).values(), *ids][-_CURRENT_ITEMS:]
        store_current_items(connection, feed_id, {key: key for key in latest})
        self._delivery.deliver(connection, feed_id, ids)
