"""Subscriptions that come from another server. They are made without a fetch."""

from typing import Literal

from sqlalchemy import bindparam, insert, select, update

from leafpost.domain.names import clean_name
from leafpost.features.feeds.editing import Edit
from leafpost.features.feeds.local import LOCAL_SCHEME, ensure_local_feed
from leafpost.features.feeds.resting import wake_feeds
from leafpost.features.feeds.sources import BY_KEY, Address, address_of, create_feed
from leafpost.infra.db import Connection, bound, lock_users
from leafpost.schema.feeds import feeds, subscriptions

_OPTIONS = bound("name", "icon", "category_id", "is_active", "full_text", "selector", "removed_at")
_OF_USER = (
    select(feeds.c.url, *subscriptions.c["id", "feed_id", "removed_at"])
    .join_from(subscriptions, feeds)
    .where(subscriptions.c.user_id == bindparam("user_id"))
    .order_by(subscriptions.c.removed_at.is_(None))
)
_AT_ADDRESS = _OF_USER.where(feeds.c.url == bindparam("url"))
_INSERT = (
    insert(subscriptions)
    .values(_OPTIONS)
    .values(bound("user_id", "feed_id", "created_at"))
    .returning(subscriptions.c.id)
)
_REVIVE = update(subscriptions).where(subscriptions.c.id == bindparam("subscription_id")).values(_OPTIONS)


def restore_subscription(
    connection: Connection,
    user_id: int,
    url: str,
    options: Edit,
    now: int,
    *,
    is_private: bool,
    is_subscribed: bool,
) -> tuple[int, Literal["new", "had", "revived"]]:
    """Every option must be given. A revived one is for the caller to settle."""
    if is_local := url.startswith(LOCAL_SCHEME):
        address = Address(clean_name(url, "url"), None, user_id)
    else:
        address = Address(address_of(user_id, url, None).url, None, user_id if is_private else None)
    values = options.columns() | {"removed_at": None if is_subscribed else now}
    lock_users(connection, (user_id,))
    if had := connection.all(_AT_ADDRESS, user_id=user_id, url=address.url):
        if had[-1].removed_at is None or not is_subscribed:
            return had[-1].id, "had"
        connection.run(_REVIVE, subscription_id=had[-1].id, **values)
        wake_feeds(connection, (had[-1].feed_id,))
        return had[-1].id, "revived"
    if is_local:
        feed = ensure_local_feed(connection, user_id, address.url, address.url.rpartition("/")[2], now)
    else:
        create_feed(connection, address, now)
        (feed,) = connection.all(BY_KEY, key=address.key)
        if feed.rests_until:
            wake_feeds(connection, (feed.id,))
    # The feed's title is everyone's, so only the feed may give it. Until then, the name stands in.
    if values["name"] == (feed.title or feed.host):
        values["name"] = None
    return connection.scalar(_INSERT, user_id=user_id, feed_id=feed.id, created_at=now, **values), "new"


def subscriptions_by_address(connection: Connection, user_id: int) -> dict[str, int]:
    """Removed ones too, where no live one has the address."""
    return {row.url: row.id for row in connection.all(_OF_USER, user_id=user_id)}
