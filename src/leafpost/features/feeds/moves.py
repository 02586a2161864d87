"""A subscription joins a feed, and a feed moves to a new address."""

from sqlalchemy import bindparam, delete, select, update

from leafpost.domain.errors import InvalidError
from leafpost.domain.events import FeedsChanged
from leafpost.domain.protocols import Publisher
from leafpost.features.feeds.health import Health
from leafpost.features.feeds.sources import BY_KEY, THIS_FEED, address_key, host_of, load_current_items
from leafpost.features.library.delivery import Delivery
from leafpost.features.library.merging import absorb, not_yet_had
from leafpost.features.library.settling import Settling
from leafpost.formats.urls import feed_address, origin_of, split_credentials
from leafpost.infra.db import Connection, Database, Row, lock_users
from leafpost.infra.jobs import Run
from leafpost.schema.feeds import feeds, subscriptions

# Waits for an ingest under way, whose articles would otherwise be neither current yet nor delivered.
_LOCK_FEED = select(feeds.c.id).where(THIS_FEED).with_for_update(read=True)
OF_USER_AND_FEED = select(subscriptions).where(
    subscriptions.c.user_id == bindparam("user_id"), subscriptions.c.feed_id == bindparam("feed_id")
)


class Moves:
    def __init__(
        self, db: Database, delivery: Delivery, settling: Settling, health: Health, publisher: Publisher
    ) -> None:
        self._db = db
        self._delivery = delivery
        self._settling = settling
        self._health = health
        self._publisher = publisher

    def catch_up(self, connection: Connection, subscription_id: int, feed_id: int) -> None:
        """Give a new, resumed or restored subscription the current items that it has not had."""
        self._delivery.deliver(connection, feed_id, _current_articles(connection, feed_id), subscription_id)

    def move(self, connection: Connection, subscription: Row, feed_id: int) -> Run | None:
        """Point one subscription at another feed. If its user has one there already, it takes that one in."""
        current = _current_articles(connection, feed_id)
        lock_users(connection, (subscription.user_id,))
        changes = {"feed_id": feed_id, "delivered_up_to": 0}
        other = connection.first(OF_USER_AND_FEED, user_id=subscription.user_id, feed_id=feed_id)
        if other:
            absorb(connection, subscription.user_id, other.id, subscription.id)
            connection.run(delete(subscriptions).where(subscriptions.c.id == other.id))
        connection.run(update(subscriptions).where(subscriptions.c.id == subscription.id).values(changes))
        self._delivery.deliver(
            connection, feed_id, not_yet_had(connection, subscription.id, current), subscription.id
        )
        self._publisher.publish(connection, subscription.user_id, FeedsChanged())
        return self._settling.record(connection, subscription.user_id, [subscription.id] if other else [])

    async def follow(self, feed: Row, permanent_url: str, is_unseen: bool) -> int:
        """After a permanent redirect. Returns the feed that now has the address."""
        try:
            url = split_credentials(feed_address(permanent_url))[0]
        except InvalidError:
            return int(feed.id)
        if url == feed.url or (feed.owner_id and origin_of(url) != origin_of(feed.url)):
            return int(feed.id)  # Credentials stay with the origin that they were given for.
        feed_id, runs = await self._db.write(self._follow, feed, url, is_unseen)
        for run in runs:
            await self._settling.complete(run)
        return feed_id

    def _follow(
        self, connection: Connection, feed: Row, url: str, is_unseen: bool
    ) -> tuple[int, list[Run | None]]:
        key = address_key(url, feed.owner_id)
        target = connection.first(BY_KEY, key=key)
        if target and target.document_hash is not None:
            following = select(subscriptions).where(
                subscriptions.c.feed_id == feed.id, subscriptions.c.removed_at.is_(None)
            )
            return target.id, [self.move(connection, row, target.id) for row in connection.all(following)]
        if target:
            # A feed that has never been read gives way, unless someone is waiting for it to be.
            if target.is_followed:
                return feed.id, []
            connection.run(
                update(feeds).where(feeds.c.id == target.id).values(address_key=f"replaced {target.id}")
            )
        moved = update(feeds).where(feeds.c.id == feed.id).values(address_key=key, url=url, host=host_of(url))
        # After a 304 the stored items are the old address's word, not the new one's. With no document
        # hash, the next subscriber fetches the feed afresh.
        connection.run(moved.values(document_hash=None) if is_unseen else moved)
        self._health.tell_followers(connection, [feed.id])
        return feed.id, []


def _current_articles(connection: Connection, feed_id: int) -> list[int]:
    connection.scalar(_LOCK_FEED, feed_id=feed_id)
    return list(load_current_items(connection, feed_id).values())
