"""A subscription joins a feed, and a feed moves to a new address."""

from collections.abc import Sequence

from sqlalchemy import bindparam, delete, select, update

from leafpost.domain.errors import InvalidError
from leafpost.domain.protocols import Publisher
from leafpost.features.feeds.announcing import announce_feeds
from leafpost.features.feeds.health import Health
from leafpost.features.feeds.resting import wake_feeds
from leafpost.features.feeds.sources import BY_KEY, address_key, host_of, load_current_items, lock_feeds
from leafpost.features.library.announcing import announce_articles
from leafpost.features.library.delivery import Delivery
from leafpost.features.library.merging import MergeStep, absorb, already_had
from leafpost.features.library.privacy import keep_feed_private
from leafpost.features.library.settling import Settling
from leafpost.formats.urls import feed_address, origin_of, split_credentials
from leafpost.infra.db import Connection, Database, DuplicateError, Row, lock_users
from leafpost.infra.jobs import Run
from leafpost.schema.feeds import feeds, subscriptions

OF_USER_AND_FEED = select(subscriptions).where(
    subscriptions.c.user_id == bindparam("user_id"), subscriptions.c.feed_id == bindparam("feed_id")
)
_FOLLOWING = select(subscriptions).where(
    subscriptions.c.feed_id == bindparam("feed_id"), subscriptions.c.removed_at.is_(None)
)


class Moves:
    """`catch_up` and `move` need the feed that is joined locked, and then the user."""

    def __init__(
        self,
        db: Database,
        delivery: Delivery,
        settling: Settling,
        health: Health,
        on_merge: Sequence[MergeStep],
        publisher: Publisher,
    ) -> None:
        self._db = db
        self._delivery = delivery
        self._settling = settling
        self._health = health
        self._on_merge = on_merge
        self._publisher = publisher

    def catch_up(
        self,
        connection: Connection,
        subscription: Row,
        once_had: Sequence[int] = (),
        texts: dict[int, str] | None = None,
    ) -> None:
        """Give a new, resumed, restored or moved subscription the current items that it has not had."""
        current = sorted(load_current_items(connection, subscription.feed_id).values())
        is_new_here = not subscription.delivered_up_to
        had = already_had(connection, subscription.id, current, once_had) if is_new_here else ()
        self._delivery.deliver(
            connection, subscription.feed_id, current, subscription.id, but=had, texts=texts
        )

    def move(self, connection: Connection, subscription: Row, feed_id: int) -> Run | None:
        """Point one subscription at another feed. If its user has one there already, it takes that one in."""
        keep_feed_private(connection, subscription.feed_id, subscription.id)
        wake_feeds(connection, (feed_id,))
        changes = {"feed_id": feed_id, "delivered_up_to": 0}
        other = connection.first(OF_USER_AND_FEED, user_id=subscription.user_id, feed_id=feed_id)
        if other:
            absorbed = absorb(connection, subscription.user_id, other.id, subscription.id)
            announce_articles(connection, self._publisher, subscription.user_id, absorbed)
            for step in self._on_merge:
                step(connection, subscription.user_id, other.id, subscription.id)
            connection.run(delete(subscriptions).where(subscriptions.c.id == other.id))
            if other.is_active and other.removed_at is None:
                changes["is_active"] = True
        this = update(subscriptions).where(subscriptions.c.id == subscription.id)
        moved = connection.first(this.values(changes).returning(subscriptions))
        # Retention may have purged some of these, and they must not come back from the new address.
        listed = load_current_items(connection, subscription.feed_id).values()
        self.catch_up(connection, moved, [key for key in listed if key <= subscription.delivered_up_to])
        announce_feeds(
            connection,
            self._publisher,
            subscription.user_id,
            [row.id for row in (subscription, other) if row],
        )
        return self._settling.record(connection, subscription.user_id, [subscription.id] if other else [])

    async def follow(self, feed: Row, permanent_url: str, is_unseen: bool) -> str | None:
        """After a permanent redirect. Returns the new address if another feed has it."""
        try:
            url = split_credentials(feed_address(permanent_url))[0]
        except InvalidError:
            return None
        if url == feed.url or (feed.owner_id and origin_of(url) != origin_of(feed.url)):
            return None  # Credentials stay with the origin that they were given for.
        try:
            runs = await self._db.write(self._follow, feed, url, is_unseen)
        except DuplicateError:  # Someone is subscribing to it at this moment.
            return url
        for run in runs or ():
            await self._settling.complete(run)
        return None if runs is None else url

    def _follow(
        self, connection: Connection, feed: Row, url: str, is_unseen: bool
    ) -> list[Run | None] | None:
        """None if the feed has taken the address."""
        key = address_key(url, feed.owner_id)
        this = update(feeds).where(feeds.c.id == feed.id)
        if target := connection.first(BY_KEY, key=key):
            lock_feeds(connection, (feed.id, target.id))
            is_wanted = target.is_followed or target.lease_holder is not None
            # One that has never been read, or whose credentials are out of use, gives way.
            is_usable = target.document_hash is not None and (target.is_followed or not target.owner_id)
            if is_usable or is_wanted:
                # With no document hash, the next subscriber fetches afresh, and is redirected too.
                connection.run(this.values(document_hash=None))
                return self._merge(connection, feed.id, target.id) if is_usable else []
            connection.run(
                update(feeds).where(feeds.c.id == target.id).values(address_key=f"replaced {target.id}")
            )
        keep_feed_private(connection, feed.id)
        moved = this.values(address_key=key, url=url, host=host_of(url))
        # After a 304 the stored items are the old address's word, not the new one's.
        connection.run(moved.values(document_hash=None) if is_unseen else moved)
        self._health.tell_followers(connection, [feed.id])
        return None

    def _merge(self, connection: Connection, feed_id: int, target_id: int) -> list[Run | None]:
        lock_users(connection, (row.user_id for row in connection.all(_FOLLOWING, feed_id=feed_id)))
        # Read again: one may have changed while we waited for the lock.
        return [self.move(connection, row, target_id) for row in connection.all(_FOLLOWING, feed_id=feed_id)]
