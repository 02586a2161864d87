"""What each flag adds to the answer."""

import base64
from collections.abc import Awaitable, Callable
from typing import Any

from leafpost.domain.errors import MalformedError
from leafpost.features.catalogue import Features
from leafpost.features.library.criteria import Criteria, Place, State
from leafpost.infra.json import to_json
from leafpost.web.dialects import unfollowed
from leafpost.web.dialects.parameters import Parameters, whole_number
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.request import LARGEST_ID
from leafpost.web.visit import Visit

Part = dict[str, Any]

# ReadYou's sync fails if a feed is in no group.
UNFILED_ID, _UNFILED = 2**31 - 1, "Uncategorized"
_ITEMS, _MOST_PLACES = 50, 500


def ids_in(given: Parameters, name: str) -> list[int]:
    return [key for key in _numbers_in(given, name) if 0 < key <= LARGEST_ID]


def group_of(group_id: int) -> State | Place:
    """Group 0 is everything. Group -1, Fever's Sparks, holds nothing, like any unknown one."""
    return Place("category", None if group_id == UNFILED_ID else group_id) if group_id else "everything"


def _numbers_in(given: Parameters, name: str) -> list[int]:
    return [whole_number(text.strip(), name) for text in given.text(name).split(",") if text.strip()]


class Parts:
    def __init__(self, features: Features, pictures: Pictures, visit: Visit, given: Parameters) -> None:
        self._features = features
        self._pictures = pictures
        self._visit = visit
        self._given = given
        self._user_id = visit.signed_in().user.id

    async def asked_for(self, also: str | None) -> Part:
        parts: dict[str, Callable[[], Awaitable[Part]]] = {
            "favicons": self._favicons,
            "items": self._items,
            "unread_item_ids": lambda: self._ids("unread_item_ids", "unread"),
            "saved_item_ids": lambda: self._ids("saved_item_ids", "favorites"),
        }
        answer: Part = {"links": []} if "links" in self._given else {}
        if "groups" in self._given or "feeds" in self._given:
            answer |= await self._feeds()
        for flag, part in parts.items():
            if flag in self._given or flag == also:
                answer |= await part()
        return answer

    async def _feeds(self) -> Part:
        groups = {
            category.id: category.name for category in await self._features.categories.of_user(self._user_id)
        }
        members: dict[int, list[int]] = {}
        feeds = []
        for feed in await self._features.subscriptions.of_user(self._user_id):
            members.setdefault(feed.category.id if feed.category else UNFILED_ID, []).append(feed.id)
            updated = int(feed.last_success_at.timestamp()) if feed.last_success_at else 0
            feeds.append(
                _feed(
                    feed.id, feed.name, feed.feed_url, feed.site_url or "", bool(feed.favicon_hash), updated
                )
            )
        if await unfollowed.is_listed(self._features, self._user_id):
            origin = self._visit.origin
            members.setdefault(UNFILED_ID, []).append(unfollowed.FEED_ID)
            feeds.append(_feed(unfollowed.FEED_ID, unfollowed.TITLE, f"{origin}/saved", origin, False, 0))
        if UNFILED_ID in members:
            groups[UNFILED_ID] = _UNFILED
        lists = {"groups": [{"id": key, "title": title} for key, title in groups.items()], "feeds": feeds}
        return {
            **{flag: listed for flag, listed in lists.items() if flag in self._given},
            "feeds_groups": [
                {"group_id": key, "feed_ids": ",".join(map(str, ids))} for key, ids in members.items()
            ],
        }

    async def _favicons(self) -> Part:
        files = await self._features.icons.of_user(self._user_id)
        return {
            "favicons": [
                {"id": key, "data": f"{file.content_type};base64,{base64.b64encode(file.data).decode()}"}
                for key, file in files.items()
            ]
        }

    async def _items(self) -> Part:
        given, features = self._given, self._features
        if "with_ids" in given:
            ids = ids_in(given, "with_ids")[:_ITEMS]
        else:
            places = [
                *map(unfollowed.group_of, _numbers_in(given, "feed_ids")),
                *map(group_of, _numbers_in(given, "group_ids")),
            ]
            if len(places) > _MOST_PLACES:
                raise MalformedError(f"feed_ids and group_ids may hold at most {_MOST_PLACES} ids.")
            since_id, max_id = given.number("since_id"), given.number("max_id")
            criteria = Criteria(within_any=tuple(places), above_id=since_id, below_id=max_id or None)
            is_rising = bool(since_id) or max_id is None
            ids = await features.syncing.ids(self._user_id, criteria, is_rising=is_rising, limit=_ITEMS)
        items = [
            {
                "id": article.id,
                "feed_id": unfollowed.feed_id_of(article),
                "title": article.title,
                "author": article.author or "",
                "html": self._pictures.json_content(self._visit, body),
                "url": article.url or "",
                "is_saved": int(article.is_favorite),
                "is_read": int(article.is_read),
                "created_on_time": int((article.published_at or article.discovered_at).timestamp()),
            }
            for article, body in await features.lists.with_json_bodies(self._user_id, ids)
        ]
        return {"total_items": await features.counters.total(self._user_id), "items": items}

    async def _ids(self, name: str, state: State) -> Part:
        return {name: to_json(await self._features.syncing.all_ids(self._user_id, state))[1:-1]}


def _feed(feed_id: int, title: str, url: str, site_url: str, has_icon: bool, updated: int) -> Part:
    return {
        "id": feed_id,
        "favicon_id": feed_id if has_icon else 0,
        "title": title,
        "url": url,
        "site_url": site_url,
        "is_spark": 0,
        "last_updated_on_time": updated,
    }
