"""The counters on subscriptions. They count visible links, and change in the links' transaction."""

from collections import defaultdict

from msgspec import Struct
from sqlalchemy import BigInteger, bindparam, cast, func, select, update

from leafpost.infra.db import Connection, Database, bound
from leafpost.schema.feeds import categories, subscriptions
from leafpost.schema.library import ARCHIVED, SAVED, links

_ADJUST = (
    update(subscriptions)
    .where(subscriptions.c.id == bindparam("subscription_id"))
    .values(
        {name: subscriptions.c[name] + bindparam(f"more_{name}") for name in ("total", "unread", "favorites")}
    )
)
_NOTE_ARRIVAL = (
    update(subscriptions)
    .where(subscriptions.c.id == bindparam("subscription_id"))
    .where(subscriptions.c.last_arrival_at < bindparam("last_arrival_at"))
    .values(bound("last_arrival_at"))
)
_OF_USER = (
    select(*subscriptions.c["id", "category_id", "removed_at", "total", "unread", "favorites"])
    .where(subscriptions.c.user_id == bindparam("user_id"))
    .order_by(subscriptions.c.feed_id)
)
LIBRARY_SIZE = select(cast(func.sum(subscriptions.c.total), BigInteger)).where(
    subscriptions.c.user_id == bindparam("user_id")
)
_CATEGORIES = (
    select(categories.c.id).where(categories.c.user_id == bindparam("user_id")).order_by(categories.c.id)
)
_SAVED = select(
    *(
        select(func.count()).where(links.c.user_id == bindparam("user_id"), state).scalar_subquery()
        for state in (SAVED, ARCHIVED)
    )
)


class Tally:
    """Adds up changes to the counters, to store them with one statement for each subscription."""

    def __init__(self) -> None:
        self._changes: defaultdict[int, list[int]] = defaultdict(lambda: [0, 0, 0])
        self._arrivals: dict[int, int] = {}

    def add(self, subscription_id: int, is_read: bool, is_favorite: bool, links: int = 1) -> None:
        change = self._changes[subscription_id]
        change[0] += links
        change[1] += 0 if is_read else links
        change[2] += links if is_favorite else 0

    def remove(self, subscription_id: int, is_read: bool, is_favorite: bool, links: int = 1) -> None:
        self.add(subscription_id, is_read, is_favorite, -links)

    def note_arrival(self, subscription_id: int, at: int) -> None:
        self._arrivals[subscription_id] = max(at, self._arrivals.get(subscription_id, 0))

    def store(self, connection: Connection) -> None:
        rows = [
            {"subscription_id": key, "more_total": total, "more_unread": unread, "more_favorites": favorites}
            for key, (total, unread, favorites) in self._changes.items()
            if total or unread or favorites
        ]
        connection.run_each(_ADJUST, rows)
        arrivals = [{"subscription_id": key, "last_arrival_at": at} for key, at in self._arrivals.items()]
        connection.run_each(_NOTE_ARRIVAL, arrivals)


class CategoryCount(Struct):
    category_id: int
    unread: int


class FeedCount(Struct):
    feed_id: int
    unread: int


class Counts(Struct):
    all: int
    unread: int
    read: int
    favorites: int
    saved: int
    archived: int
    categories: list[CategoryCount]
    uncategorized: int
    feeds: list[FeedCount]


class Counters:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def of_user(self, user_id: int) -> Counts:
        return await self._db.read(_counts, user_id)

    async def total(self, user_id: int) -> int:
        return int(
            await self._db.read(lambda connection: connection.scalar(LIBRARY_SIZE, user_id=user_id)) or 0
        )


def _counts(connection: Connection, user_id: int) -> Counts:
    in_category = dict.fromkeys(connection.scalars(_CATEGORIES, user_id=user_id), 0)
    feeds = []
    everything = all_unread = all_favorites = 0
    for feed_id, category_id, removed_at, total, unread, favorites in connection.all(
        _OF_USER, user_id=user_id
    ):
        everything += total
        all_unread += unread
        all_favorites += favorites
        if removed_at is None:
            feeds.append(FeedCount(feed_id, unread))
            if category_id in in_category:
                in_category[category_id] += unread
    saved, archived = connection.all(_SAVED, user_id=user_id)[0]
    return Counts(
        everything,
        all_unread,
        everything - all_unread,
        all_favorites,
        saved,
        archived,
        [CategoryCount(*pair) for pair in in_category.items()],
        all_unread - sum(in_category.values()),
        feeds,
    )
