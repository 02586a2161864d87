"""The ids that an app asks for when it syncs, in any order."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import structs
from sqlalchemy import func, select

from leafpost.domain.errors import NotFoundError
from leafpost.features.library.criteria import Criteria, Place, State, conditions_of, storable
from leafpost.features.library.loading import OWN_LINKS
from leafpost.features.library.mark_all import MarkAll
from leafpost.features.library.ordered_ids import Slice, SortKey, as_list, ordered_ids
from leafpost.features.library.pages import links_by_url
from leafpost.features.library.selection import IS_SAVED
from leafpost.features.library.spellings import spellings_of
from leafpost.features.library.unread import UnreadCounts, unread_counts
from leafpost.features.library.values import Selection
from leafpost.formats.articles import key_of
from leafpost.formats.urls import normalize_url
from leafpost.infra.db import Connection, Database
from leafpost.schema.library import articles, links

_MOST = 2**31 - 1

_MARKABLE: dict[State, Selection] = {
    "everything": Selection(),
    "unread": Selection(),
    "favorites": Selection("favorites"),
    "unfollowed": Selection(is_unfollowed=True),
}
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
        part = Slice(is_rising, min(limit, _MOST), min(offset, _MOST))
        return await self._db.scan(ordered_ids, user_id, criteria, by, part)

    async def all_ids(self, user_id: int, state: State) -> list[int]:
        """Rising. They are sorted here, since the state's own index has them by date."""
        query = select(links.c.id).where(*conditions_of(Criteria(within=(state,))))
        return await self._db.scan(lambda connection: sorted(as_list(connection, user_id, query)))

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

    async def unread(self, user_id: int) -> UnreadCounts:
        return await self._db.scan(unread_counts, user_id)


def _selection_of(group: State | Place) -> Selection | None:
    if not isinstance(group, Place):
        return _MARKABLE.get(group)
    if group.id is None:
        return Selection(is_uncategorized=True)
    key = storable(group.id)
    if group.kind == "category":
        return Selection(category_id=key)
    return Selection(feed_id=key) if group.kind == "feed" else Selection(label_id=key)
