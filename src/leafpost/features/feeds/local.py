"""Feeds that are never fetched: Leafpost itself puts the items in them, for one user."""

from typing import NamedTuple

from sqlalchemy import bindparam, exists, insert, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.protocols import Publisher
from leafpost.features.feeds.announcing import announce_feeds
from leafpost.features.feeds.editing import UNDO_WINDOW
from leafpost.features.feeds.moves import OF_USER_AND_FEED
from leafpost.features.feeds.sources import BY_KEY, address_key, load_current_items, store_current_items
from leafpost.features.library.articles import insert_articles
from leafpost.features.library.delivery import Delivery
from leafpost.formats.articles import PreparedArticle
from leafpost.infra.db import Connection, Row, bound, lock_users, upsert
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.library import links

LOCAL_SCHEME = "leafpost:"

_CREATE = upsert(
    lambda insert: (
        insert(feeds)
        .values(is_local=True, host="", **bound("address_key", "url", "title", "owner_id", "created_at"))
        .on_conflict_do_nothing()
    )
)
_NOTE_POST = update(feeds).where(feeds.c.id == bindparam("feed_id")).values(bound("title", "checked_at"))
_SUBSCRIBE = insert(subscriptions).values(full_text="never", **bound("user_id", "feed_id", "created_at"))
# Kept articles make a subscription outlive its sweeping. They were taken out of its folder.
_REVIVE_SWEPT = (
    update(subscriptions)
    .where(
        subscriptions.c.id == bindparam("subscription_id"),
        subscriptions.c.removed_at <= bindparam("before"),
        ~exists().where(links.c.subscription_id == subscriptions.c.id, links.c.is_hidden),
    )
    .values(removed_at=None, category_id=None, is_active=True)
)
_PAUSED = (
    select(*subscriptions.c["feed_id", "delivered_up_to"])
    .join_from(subscriptions, feeds)
    .where(subscriptions.c.user_id == bindparam("user_id"), feeds.c.is_local)
    .where(~subscriptions.c.is_active, subscriptions.c.removed_at.is_(None))
)
_LINK = select(links.c.id).where(links.c.article_id == bindparam("article_id"))


class Posted(NamedTuple):
    article_id: int
    link_id: int | None
    """None while the feed is paused."""


def is_left(connection: Connection, user_id: int, url: str, now: int) -> bool:
    """Whether the user does not follow the feed, and Undo can no longer change that."""
    feed = connection.first(BY_KEY, key=address_key(url, user_id))
    old = feed and connection.first(OF_USER_AND_FEED, user_id=user_id, feed_id=feed.id)
    return not old or (old.removed_at is not None and old.removed_at <= now - UNDO_WINDOW)


def waiting_articles(connection: Connection, user_id: int) -> list[int]:
    """What was posted to the user's paused feeds, oldest first. Nothing could fetch it again."""
    return sorted(
        article_id
        for paused in connection.all(_PAUSED, user_id=user_id)
        for article_id in load_current_items(connection, paused.feed_id).values()
        if article_id > paused.delivered_up_to
    )


def ensure_local_feed(connection: Connection, user_id: int, url: str, title: str, now: int) -> Row:
    key = address_key(url, user_id)
    connection.run(_CREATE, address_key=key, url=url, title=title, owner_id=user_id, created_at=now)
    return connection.all(BY_KEY, key=key)[0]


class LocalFeeds:
    def __init__(self, delivery: Delivery, publisher: Publisher, clock: Clock) -> None:
        self._delivery = delivery
        self._publisher = publisher
        self._clock = clock

    def post(
        self,
        connection: Connection,
        user_id: int,
        name: str,
        title: str,
        article: PreparedArticle,
        is_backlog: bool = False,
    ) -> Posted:
        """The first item makes the feed and subscribes its user. `name` tells it from their others."""
        now = self._clock()
        feed = ensure_local_feed(connection, user_id, LOCAL_SCHEME + name, title, now)
        feed_id = feed.id
        connection.run(_NOTE_POST, feed_id=feed_id, title=title, checked_at=now)  # Also keeps posts in turn.
        lock_users(connection, (user_id,))
        if self._subscribe(connection, user_id, feed_id, now) or feed.title != title:
            own = connection.scalars(OF_USER_AND_FEED, user_id=user_id, feed_id=feed_id)
            announce_feeds(connection, self._publisher, user_id, own)
        ids = insert_articles(connection, feed_id, [article])
        only = (
            connection.all(OF_USER_AND_FEED, user_id=user_id, feed_id=feed_id)[0].id if is_backlog else None
        )
        self._delivery.deliver(connection, feed_id, ids, only)
        link_id = connection.scalar(_LINK, article_id=ids[0])
        # No new subscriber will ever want the others, so they go when their links are purged.
        waiting = [] if link_id else [*load_current_items(connection, feed_id).values(), *ids]
        store_current_items(connection, feed_id, {key: key for key in waiting})
        return Posted(ids[0], link_id)

    def _subscribe(self, connection: Connection, user_id: int, feed_id: int, now: int) -> bool:
        """There is no address to subscribe to, so one who left it comes back once Undo has run out."""
        old = connection.first(OF_USER_AND_FEED, user_id=user_id, feed_id=feed_id)
        if old is None:
            return bool(connection.run(_SUBSCRIBE, user_id=user_id, feed_id=feed_id, created_at=now))
        return old.removed_at is not None and bool(
            connection.run(_REVIVE_SWEPT, subscription_id=old.id, before=now - UNDO_WINDOW)
        )
