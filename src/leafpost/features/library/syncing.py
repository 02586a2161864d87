"""The ids that an app asks for when it syncs: any mix of states, places and times, in any order."""

import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from msgspec import Struct, structs
from sqlalchemy import ColumnElement, bindparam, false, func, or_, select, true, union_all

from leafpost.domain.errors import NotFoundError
from leafpost.features.library.loading import OWN_LINKS
from leafpost.features.library.mark_all import MarkAll
from leafpost.features.library.pages import links_by_url
from leafpost.features.library.selection import IS_UNFOLLOWED
from leafpost.features.library.spellings import spellings_of
from leafpost.features.library.values import Selection
from leafpost.formats.articles import key_of
from leafpost.formats.urls import normalize_url
from leafpost.infra.db import Connection, Database, DrivenJoin
from leafpost.schema.feeds import subscriptions
from leafpost.schema.library import ARCHIVED, SAVED, VISIBLE, articles, labels, link_labels, links

State = Literal[
    "everything", "nothing", "read", "unread", "favorites", "saved", "queued", "archived", "unfollowed"
]
"""`queued` is saved and not archived. `unfollowed` is saved by hand, or kept from a feed that was left."""
SortKey = Literal["arrival", "published", "saved", "updated", "archived"]


class Place(Struct, frozen=True):
    kind: Literal["feed", "category", "label"]
    id: int | None
    """None is the feeds in no category. Another user's id holds nothing."""


class Criteria(Struct, frozen=True):
    """All of it must hold. Times are Unix seconds, and include their bound; ids do not."""

    within: tuple[State | Place, ...] = ()
    without: tuple[State | Place, ...] = ()
    within_any: tuple[State | Place, ...] = ()
    above_id: int | None = None
    below_id: int | None = None
    arrived_since: int | None = None
    arrived_until: int | None = None
    updated_since: int | None = None
    published_since: int | None = None


class Newest(Struct):
    """When the latest article arrived."""

    by_feed: dict[int, int]
    by_category: dict[int, int]
    by_label: dict[int, int]
    unread_by_label: dict[int, int]


_LARGEST = 2**63 - 1
_STATES: dict[State, ColumnElement[bool]] = {
    "everything": true(),
    "nothing": false(),
    "read": links.c.is_read,
    "unread": ~links.c.is_read,
    "favorites": links.c.is_favorite,
    "saved": links.c.saved_at.is_not(None),
    "queued": SAVED,
    "archived": ARCHIVED,
    "unfollowed": IS_UNFOLLOWED,
}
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
_SAVED_AMONG = select(links.c.id).where(OWN_LINKS, _STATES["saved"])
_ADDRESSES = (
    select(links.c.id, articles.c.url)
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .where(links.c.user_id == bindparam("user_id"))
)
_SAVED_ADDRESSES = union_all(_ADDRESSES.where(SAVED), _ADDRESSES.where(ARCHIVED))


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
            selection = structs.replace(selection, arrived_until=until and _storable(until))
            with suppress(NotFoundError):
                await self._mark_all.mark_read(user_id, selection)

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


def conditions_of(criteria: Criteria) -> list[ColumnElement[bool]]:
    conditions = [links.c.user_id == bindparam("user_id"), VISIBLE]
    conditions += map(_holds, criteria.within)
    conditions += (_holds(group).is_not(True) for group in criteria.without)
    if criteria.within_any:
        conditions.append(or_(*map(_holds, criteria.within_any)))
    for column, holds, bound in (
        (links.c.id, operator.gt, criteria.above_id),
        (links.c.id, operator.lt, criteria.below_id),
        (links.c.created_at, operator.ge, criteria.arrived_since),
        (links.c.created_at, operator.le, criteria.arrived_until),
        (links.c.updated_at, operator.ge, criteria.updated_since),
        (links.c.sort_at, operator.ge, criteria.published_since),
    ):
        if bound is not None:
            conditions.append(holds(column, _storable(bound)))
    return conditions


def _holds(group: State | Place) -> ColumnElement[bool]:
    if not isinstance(group, Place):
        return _STATES[group]
    key = group.id and _storable(group.id)
    if group.kind == "label":
        return links.c.id.in_(select(link_labels.c.link_id).where(link_labels.c.label_id == key))
    return (links.c.subscription_id if group.kind == "feed" else links.c.category_id) == key


def _selection_of(group: State | Place) -> Selection | None:
    if not isinstance(group, Place):
        return _MARKABLE.get(group)
    if group.id is None:
        return Selection(is_uncategorized=True)
    key = _storable(group.id)
    if group.kind == "category":
        return Selection(category_id=key)
    return Selection(feed_id=key) if group.kind == "feed" else Selection(label_id=key)


def _storable(number: int) -> int:
    return max(-_LARGEST, min(number, _LARGEST))
