"""The ids that an app asks for when it syncs, in any order."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct, structs
from sqlalchemy import ColumnElement, Select, Text, bindparam, cast, func, select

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


_MOST = 2**31 - 1
# Up to so many links are gathered and sorted. Of more, a walk through all the user's soon finds a page.
_FEW = 5_000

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
_NEWEST_BY_FEED = select(*subscriptions.c["id", "category_id", "removed_at", "last_arrival_at"]).where(
    subscriptions.c.user_id == bindparam("user_id"), subscriptions.c.total > 0
)
_IS_ON = link_labels.c.label_id == labels.c.id
_LATEST_LABELLED = select(func.max(link_labels.c.link_id)).where(_IS_ON).correlate(labels).scalar_subquery()
_BY_LABEL = (
    select(labels.c.id, links.c.created_at)
    .add_columns(select(func.count()).where(_IS_ON, ~link_labels.c.is_read).scalar_subquery())
    .select_from(DrivenJoin(labels, links, links.c.id == _LATEST_LABELLED))
    .where(labels.c.user_id == bindparam("user_id"))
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
        limit: int,
        offset: int = 0,
    ) -> list[int]:
        limit, offset = min(limit, _MOST), min(offset, _MOST)
        return await self._db.scan(_ids, user_id, criteria, by, is_rising, limit, offset)

    async def all_ids(self, user_id: int, state: State) -> list[int]:
        """Rising. They are sorted here, since the state's own index has them by date."""
        query = select(links.c.id).where(*conditions_of(Criteria(within=(state,))))
        return await self._db.scan(lambda connection: sorted(_as_list(connection, user_id, query)))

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
            of_feeds = sorted(connection.all(_NEWEST_BY_FEED, user_id=user_id), key=lambda row: row[-1])
            of_labels = connection.all(_BY_LABEL, user_id=user_id)
            return Newest(
                {key: at for key, _, _, at in of_feeds},
                {
                    category_id: at
                    for _, category_id, left_at, at in of_feeds
                    if category_id and left_at is None
                },
                {label_id: at for label_id, at, _ in of_labels},
                {label_id: unread for label_id, _, unread in of_labels},
            )

        return await self._db.scan(find)


def _ids(
    connection: Connection,
    user_id: int,
    criteria: Criteria,
    by: SortKey,
    is_rising: bool,
    limit: int,
    offset: int,
) -> list[int]:
    def in_order(conditions: list[ColumnElement[bool]], key: ColumnElement[int]) -> list[int]:
        keys = (each if is_rising else each.desc() for each in (*_SORT_KEYS[by], key))
        page = select(links.c.id).where(*conditions).order_by(*keys).limit(limit).offset(offset)
        return _as_list(connection, user_id, page)

    conditions = conditions_of(criteria)
    if not set(criteria.within) - {"everything", "read"}:
        return in_order(conditions, links.c.id)
    if by in ("arrival", "published"):
        beyond_few = select(links.c.id).where(*conditions).offset(_FEW).limit(1)
        if connection.scalar(beyond_few, user_id=user_id):
            return in_order(conditions_of(criteria, as_filters=True), links.c.id)
    # Adding zero keeps the planner from walking all links in the order of their ids.
    return in_order(conditions, links.c.id + 0 if by == "arrival" else links.c.id)


def _as_list(connection: Connection, user_id: int, ids: Select[int]) -> list[int]:
    """They come as one value: a row for each id would take longer than finding them."""
    joined = connection.scalar(select(func.string_agg(cast(ids.subquery().c.id, Text), ",")), user_id=user_id)
    return msgspec.json.decode(f"[{joined or ''}]", type=list[int])


def _selection_of(group: State | Place) -> Selection | None:
    if not isinstance(group, Place):
        return _MARKABLE.get(group)
    if group.id is None:
        return Selection(is_uncategorized=True)
    key = storable(group.id)
    if group.kind == "category":
        return Selection(category_id=key)
    return Selection(feed_id=key) if group.kind == "feed" else Selection(label_id=key)
