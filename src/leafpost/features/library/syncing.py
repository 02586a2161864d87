"""The ids that an app asks for when it syncs, in any order."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from msgspec import Struct, structs
from sqlalchemy import ColumnElement, bindparam, func, select

from leafpost.domain.errors import NotFoundError
from leafpost.features.library.criteria import Criteria, Place, State, conditions_of, storable
from leafpost.features.library.loading import OWN_LINKS
from leafpost.features.library.mark_all import MarkAll
from leafpost.features.library.pages import links_by_url
from leafpost.features.library.selection import IS_SAVED
from leafpost.features.library.spellings import spellings_of
from leafpost.features.library.values import Selection
from leafpost.formats.articles import key_of
from leafpost.formats.urls import normalize_url
from leafpost.infra.db import Connection, Database, DrivenJoin
from leafpost.schema.feeds import subscriptions
from leafpost.schema.library import articles, labels, link_labels, links

SortKey = Literal["arrival", "published", "saved", "updated", "archived"]


class Newest(Struct):
    """When the latest article arrived."""

    by_feed: dict[int, int]
    by_category: dict[int, int]
    by_label: dict[int, int]
    unread_by_label: dict[int, int]


_MARKABLE: dict[State, Selection] = {
    "everything": Selection(),
    "unread": Selection(),
    "favorites": Selection("favorites"),
    "unfollowed": Selection(is_unfollowed=True),
}
_SORT_KEYS: dict[SortKey, list[ColumnElement[int]]] = {
    "arrival": [],
    "published": [links.c.sort_at],
    "saved": [links.c.saved_at],
    "updated": [links.c.updated_at],
    "archived": [func.coalesce(links.c.archived_at, 0)],
}
_OF_FEED = links.alias()
# By id and not by date, or an article that comes late with an old date would not show.
_LATEST_ID = (
    select(func.max(_OF_FEED.c.id + 0))
    .where(_OF_FEED.c.subscription_id == subscriptions.c.id, ~_OF_FEED.c.is_hidden)
    .correlate(subscriptions)
)
_LATEST_ARRIVAL = select(links.c.created_at).where(links.c.id == _LATEST_ID.scalar_subquery())
_NEWEST_BY_FEED = select(
    *subscriptions.c["id", "category_id", "removed_at"], _LATEST_ARRIVAL.label("at")
).where(subscriptions.c.user_id == bindparam("user_id"), subscriptions.c.total > 0)
_BY_LABEL = (
    select(link_labels.c.label_id, func.max(links.c.created_at), func.count().filter(~links.c.is_read))
    .select_from(DrivenJoin(labels, link_labels).join(links))
    .where(labels.c.user_id == bindparam("user_id"))
    .group_by(link_labels.c.label_id)
)
_SAVED_AMONG = select(links.c.id).where(OWN_LINKS, links.c.saved_at.is_not(None))
_SAVED_ADDRESSES = (
    select(links.c.id, articles.c.url)
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .where(IS_SAVED)
)


class Syncing:
    def __init__(self, db: Database, mark_all: MarkAll) -> None:
        self._db = db
        self._mark_all = mark_all

    async def ids(
        self,
        user_id: int,
        criteria: Criteria,
        *,
        by: SortKey = "arrival",
        is_rising: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[int]:
        # With a narrower index to hand, adding zero keeps the planner from walking all links in id order.
        is_narrowed = by == "arrival" and set(criteria.within) - {"everything", "read"}
        keys = [*_SORT_KEYS[by], links.c.id + 0 if is_narrowed else links.c.id]
        query = (
            select(links.c.id)
            .where(*conditions_of(criteria))
            .order_by(*(key if is_rising else key.desc() for key in keys))
            .limit(None if limit is None else min(limit, 2**31 - 1))
            .offset(min(offset, 2**31 - 1) or None)
        )
        return await self._db.scan(lambda connection: connection.scalars(query, user_id=user_id))

    async def count(self, user_id: int, criteria: Criteria) -> int:
        query = select(func.count()).where(*conditions_of(criteria))
        return int(await self._db.scan(lambda connection: connection.scalar(query, user_id=user_id)))

    async def mark_read(self, user_id: int, group: State | Place, until: int | None) -> None:
        """What had arrived by then. A place that has gone is no error: an app would retry it for ever."""
        if selection := _selection_of(group):
            selection = structs.replace(selection, arrived_until=until and storable(until))
            with suppress(NotFoundError):
                await self._mark_all.mark_read(user_id, selection)

    async def is_saved(self, user_id: int, link_id: int) -> bool:
        return bool(
            await self._db.read(
                lambda connection: connection.all(_SAVED_AMONG, user_id=user_id, ids=[link_id])
            )
        )

    async def saved_at_addresses(self, user_id: int, urls: list[str]) -> dict[str, int]:
        """The id for each of the addresses that is saved, under any spelling."""

        def find(connection: Connection) -> dict[str, int]:
            keys = {url: key_of(normalize_url(url).encode()) for url in urls}
            ids = links_by_url(connection, user_id, keys.values())
            saved = set(connection.scalars(_SAVED_AMONG, user_id=user_id, ids=list(ids.values())))
            return {url: ids[key] for url, key in keys.items() if ids.get(key) in saved}

        return await self._db.scan(find)

    async def saved_by_digest(
        self, user_id: int, digest_of: Callable[[int, str | None], str], wanted: set[str]
    ) -> dict[str, int]:
        """The same, for an app that sends only a hash, which `digest_of` makes from an id and an address."""

        def find(connection: Connection) -> dict[str, int]:
            rows = connection.all(_SAVED_ADDRESSES, user_id=user_id)
            addresses = [*spellings_of(connection, user_id, [row.id for row in rows]), *rows]
            return {digest: key for key, url in addresses if (digest := digest_of(key, url)) in wanted}

        return await self._db.scan(find)

    async def latest_spellings(self, user_id: int, ids: list[int]) -> dict[int, str]:
        return dict(await self._db.scan(spellings_of, user_id, ids))

    async def newest(self, user_id: int) -> Newest:
        def find(connection: Connection) -> Newest:
            of_feeds = sorted(connection.all(_NEWEST_BY_FEED, user_id=user_id), key=lambda row: row.at)
            of_labels = connection.all(_BY_LABEL, user_id=user_id)
            return Newest(
                {row.id: row.at for row in of_feeds},
                {row.category_id: row.at for row in of_feeds if row.category_id and row.removed_at is None},
                {label_id: at for label_id, at, _ in of_labels},
                {label_id: unread for label_id, _, unread in of_labels},
            )

        return await self._db.scan(find)


def _selection_of(group: State | Place) -> Selection | None:
    if not isinstance(group, Place):
        return _MARKABLE.get(group)
    if group.id is None:
        return Selection(is_uncategorized=True)
    key = storable(group.id)
    if group.kind == "category":
        return Selection(category_id=key)
    return Selection(feed_id=key) if group.kind == "feed" else Selection(label_id=key)
