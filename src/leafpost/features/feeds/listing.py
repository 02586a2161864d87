"""A user's subscriptions, as they see them."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import bindparam, func, select

from leafpost.domain.clock import moment, optional_moment
from leafpost.domain.names import sort_key
from leafpost.features.feeds.pushed import next_check_at
from leafpost.features.library.loading import FEED_NAME, FEED_TITLE
from leafpost.features.library.selection import check_category
from leafpost.features.library.values import CategoryRef, FeedNotFoundError
from leafpost.infra.db import Connection, Database, Row, among
from leafpost.schema.feeds import categories, feeds, subscriptions
from leafpost.schema.library import VISIBLE, links

FullText = Literal["auto", "always", "never"]


class Subscription(Struct):
    id: int
    name: str
    feed_title: str
    """The name that it has when the user gives it none."""
    feed_url: str
    site_url: str | None
    category: CategoryRef | None
    is_active: bool
    full_text: FullText
    selector: str | None
    icon: str | None
    """The user's own: an emoji, or an image's address."""
    favicon_hash: str | None
    is_local: bool
    """It has no address to fetch: Leafpost itself puts the items in it."""
    has_credentials: bool
    posts_per_week: float
    created_at: datetime
    last_checked_at: datetime | None
    last_success_at: datetime | None
    next_check_at: datetime | None
    last_error: str | None
    last_error_code: str | None
    error_count: int
    warning: str | None
    """Something wrong with a feed that could be read all the same."""
    is_pushed: bool
    """A WebSub hub sends its new items at once, so it is checked only daily."""


class FeedStatistics(Struct):
    feed_id: int
    total: int
    unread: int
    last_post_at: datetime | None


IS_OWN = (subscriptions.c.user_id == bindparam("user_id")) & subscriptions.c.removed_at.is_(None)

_ALL = (
    select(
        *subscriptions.c["id", "category_id", "is_active", "full_text", "selector", "icon", "created_at"],
        FEED_NAME.label("name"),
        FEED_TITLE.label("feed_title"),
        categories.c.name.label("category_name"),
        *feeds.c["url", "site_url", "icon_hash", "owner_id", "is_local", "posts_per_week", "warning"],
        *feeds.c["checked_at", "succeeded_at", "next_check_at", "error", "error_code", "error_count"],
        feeds.c.is_pushed,
    )
    .select_from(subscriptions.join(feeds).outerjoin(categories))
    .where(IS_OWN)
)
_SOME = _ALL.where(among(subscriptions.c.id, "ids"))
_LAST_POST = select(func.max(links.c.sort_at)).where(links.c.subscription_id == subscriptions.c.id, VISIBLE)
_STATISTICS = select(*subscriptions.c["id", "total", "unread"], _LAST_POST.label("last_post_at")).where(
    IS_OWN
)


class SubscriptionList:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def of_user(
        self, user_id: int, category_id: int | None = None, is_active: bool | None = None
    ) -> list[Subscription]:
        def load(connection: Connection) -> list[Subscription]:
            check_category(connection, user_id, category_id)
            rows = connection.all(_ALL, user_id=user_id)
            return _by_name(
                [r for r in rows if category_id in (None, r.category_id) and is_active in (None, r.is_active)]
            )

        return await self._db.scan(load)

    async def some(self, user_id: int, ids: list[int]) -> list[Subscription]:
        return _by_name(
            await self._db.scan(lambda connection: connection.all(_SOME, user_id=user_id, ids=ids))
        )

    async def get(self, user_id: int, subscription_id: int) -> Subscription:
        row = await self._db.read(
            lambda connection: connection.first(_SOME, user_id=user_id, ids=[subscription_id])
        )
        if row is None:
            raise FeedNotFoundError
        return _subscription(row)

    async def statistics(self, user_id: int) -> list[FeedStatistics]:
        rows = await self._db.scan(lambda connection: connection.all(_STATISTICS, user_id=user_id))
        return [
            FeedStatistics(row.id, row.total, row.unread, optional_moment(row.last_post_at)) for row in rows
        ]


def _by_name(rows: list[Row]) -> list[Subscription]:
    return sorted(
        map(_subscription, rows), key=lambda subscription: (sort_key(subscription.name), subscription.id)
    )


def _subscription(row: Row) -> Subscription:
    return Subscription(
        row.id,
        row.name,
        row.feed_title,
        row.url,
        row.site_url,
        None if row.category_id is None else CategoryRef(row.category_id, row.category_name),
        bool(row.is_active),
        row.full_text,
        row.selector,
        row.icon,
        row.icon_hash,
        bool(row.is_local),
        row.owner_id is not None and not row.is_local,
        row.posts_per_week,
        moment(row.created_at),
        optional_moment(row.checked_at),
        optional_moment(row.succeeded_at),
        moment(next_check_at(row)) if row.is_active and row.next_check_at else None,
        row.error,
        row.error_code,
        row.error_count,
        row.warning,
        bool(row.is_pushed and row.is_active),
    )
