"""The ids that an app asks for when it syncs: any mix of states, places and times, in any order."""

import operator
from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, bindparam, false, func, or_, select, true, union_all

from leafpost.features.library.loading import OWN_LINKS
from leafpost.features.library.pages import links_by_url
from leafpost.formats.articles import key_of
from leafpost.formats.urls import normalize_url
from leafpost.infra.db import Connection, Database
from leafpost.schema.feeds import subscriptions
from leafpost.schema.library import ARCHIVED, SAVED, VISIBLE, articles, link_labels, links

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
    within_any: tuple[Place, ...] = ()
    above_id: int | None = None
    below_id: int | None = None
    arrived_since: int | None = None
    arrived_until: int | None = None
    updated_since: int | None = None
    published_since: int | None = None


class Newest(Struct):
    by_feed: dict[int, int]
    """When each subscription's latest article arrived."""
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
    "unfollowed": links.c.subscription_id.in_(
        select(subscriptions.c.id).where(
            subscriptions.c.user_id == bindparam("user_id"), subscriptions.c.removed_at.is_not(None)
        )
    ),
}
_SORT_KEYS: dict[SortKey, list[ColumnElement[int]]] = {
    "arrival": [],
    "published": [links.c.sort_at],
    "saved": [links.c.saved_at],
    "updated": [links.c.updated_at],
    "archived": [func.coalesce(links.c.archived_at, 0)],
}
_LATEST_ARRIVAL = (
    select(links.c.created_at)
    .where(links.c.subscription_id == subscriptions.c.id, VISIBLE)
    .order_by(links.c.sort_at.desc(), links.c.id.desc())
    .limit(1)
)
_NEWEST_BY_FEED = select(subscriptions.c.id, _LATEST_ARRIVAL.label("at")).where(
    subscriptions.c.user_id == bindparam("user_id"), subscriptions.c.total > 0
)
_UNREAD_BY_LABEL = (
    select(link_labels.c.label_id, func.count())
    .join_from(links, link_labels)
    .where(links.c.user_id == bindparam("user_id"), VISIBLE, ~links.c.is_read, links.c.is_labelled)
    .group_by(link_labels.c.label_id)
)
_SAVED_AMONG = select(links.c.id).where(OWN_LINKS, _STATES["saved"])
_ADDRESSES = (
    select(links.c.id, articles.c.url)
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .where(links.c.user_id == bindparam("user_id"), articles.c.url.is_not(None))
)
_SAVED_ADDRESSES = union_all(_ADDRESSES.where(SAVED), _ADDRESSES.where(ARCHIVED))


class Syncing:
    def __init__(self, db: Database) -> None:
        self._db = db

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

    async def last_arrival(self, user_id: int, until: int | None) -> int:
        """The id of the last article that had arrived by then, or 0."""
        found = await self.ids(user_id, Criteria(arrived_until=until), limit=1)
        return found[0] if found else 0

    async def saved_at_addresses(self, user_id: int, urls: list[str]) -> dict[str, int]:
        """The id for each of the addresses that is saved, under any spelling."""

        def find(connection: Connection) -> dict[str, int]:
            keys = {url: key_of(normalize_url(url).encode()) for url in urls}
            ids = links_by_url(connection, user_id, keys.values())
            saved = set(connection.scalars(_SAVED_AMONG, user_id=user_id, ids=list(ids.values())))
            return {url: ids[key] for url, key in keys.items() if ids.get(key) in saved}

        return await self._db.scan(find)

    async def saved_by_digest(
        self, user_id: int, digest_of: Callable[[str], str], wanted: set[str]
    ) -> dict[str, int]:
        """The same, for an app that sends only a hash of each address."""

        def find(connection: Connection) -> dict[str, int]:
            rows = connection.all(_SAVED_ADDRESSES, user_id=user_id)
            return {digest: row.id for row in rows if (digest := digest_of(row.url)) in wanted}

        return await self._db.scan(find)

    async def newest(self, user_id: int) -> Newest:
        return await self._db.scan(
            lambda connection: Newest(
                dict(connection.all(_NEWEST_BY_FEED, user_id=user_id)),
                dict(connection.all(_UNREAD_BY_LABEL, user_id=user_id)),
            )
        )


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
            conditions.append(holds(column, max(-_LARGEST, min(bound, _LARGEST))))
    return conditions


def _holds(group: State | Place) -> ColumnElement[bool]:
    if not isinstance(group, Place):
        return _STATES[group]
    key = group.id and max(0, min(group.id, _LARGEST))
    if group.kind == "label":
        return links.c.id.in_(select(link_labels.c.link_id).where(link_labels.c.label_id == key))
    return (links.c.subscription_id if group.kind == "feed" else links.c.category_id) == key
