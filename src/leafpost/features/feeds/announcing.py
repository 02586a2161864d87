"""Events that tell what subscriptions and folders are now. Call these once the change is written."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import bindparam, select

from leafpost.domain.events import FeedsChanged, FeedState
from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import states_of
from leafpost.features.library.loading import FEED_NAME
from leafpost.formats.urls import with_hosts_only
from leafpost.infra.db import Connection, Row, among, lock_users
from leafpost.schema.feeds import feeds, subscriptions

_IS_FOLLOWED = subscriptions.c.removed_at.is_(None)
# Adding zero keeps the planner on the ids, however many feeds the user has.
_STATES = (
    select(
        *subscriptions.c["id", "category_id", "is_active", "full_text", "selector"],
        FEED_NAME.label("name"),
        *feeds.c["host", "icon_hash", "is_local", "is_pushed", "error_code"],
    )
    .join_from(subscriptions, feeds)
    .where(
        among(subscriptions.c.id, "ids"), subscriptions.c.user_id + 0 == bindparam("user_id"), _IS_FOLLOWED
    )
)
_FOLLOWING = select(*subscriptions.c["user_id", "id"]).where(
    among(subscriptions.c.feed_id, "ids"), _IS_FOLLOWED
)


def announce_feeds(connection: Connection, publisher: Publisher, user_id: int, ids: Iterable[int]) -> None:
    """Takes ids of subscriptions."""
    for rows, deleted in states_of(connection, _STATES, user_id, ids):
        publisher.publish(connection, user_id, FeedsChanged(list(map(_state, rows)), deleted))


def announce_to_followers(connection: Connection, publisher: Publisher, feed_ids: list[int]) -> None:
    by_user: defaultdict[int, list[int]] = defaultdict(list)
    for user_id, subscription_id in connection.all(_FOLLOWING, ids=feed_ids):
        by_user[user_id].append(subscription_id)
    lock_users(connection, by_user)
    for user_id, ids in by_user.items():
        announce_feeds(connection, publisher, user_id, ids)


def _state(row: Row) -> FeedState:
    return FeedState(
        row.id,
        with_hosts_only(row.name),
        row.host,
        row.category_id,
        bool(row.is_active),
        row.full_text,
        row.selector,
        row.icon_hash,
        bool(row.is_local),
        bool(row.is_pushed and row.is_active),
        row.error_code,
    )
