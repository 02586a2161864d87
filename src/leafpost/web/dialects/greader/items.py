"""Lists of ids, and items as JSON or Atom."""

import asyncio
import time
from typing import Any

from litestar import Response, get, route
from msgspec import Raw

from leafpost.domain.errors import MalformedError
from leafpost.features.catalogue import Features
from leafpost.features.library.values import Article
from leafpost.web.dialect import Routes
from leafpost.web.dialects import unfollowed
from leafpost.web.dialects.greader.atom import as_atom
from leafpost.web.dialects.greader.names import (
    LABEL,
    MOUNTS,
    READ,
    READING_LIST,
    STARRED,
    canonical,
    item_ids,
    long_id,
    paths,
)
from leafpost.web.dialects.greader.streams import Streams
from leafpost.web.dialects.parameters import parameters_of
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.request import Request
from leafpost.web.visit import Visit

_USUAL, _MOST_IDS, _MOST_BODIES = 20, 10_000, 1_000
_HIDDEN: dict[str, Any] = {"include_in_schema": False, "http_method": ["GET", "POST"], "status_code": 200}


def item_routes(features: Features, pictures: Pictures) -> Routes:
    async def page(request: Request, stream: str, most: int) -> tuple[list[int], dict[str, str]]:
        """The continuation is left out on the last page: an empty one makes clients loop."""
        given = await parameters_of(request.visit)
        size = given.number("n") or _USUAL
        if size < 0:
            raise MalformedError("n must not be negative.")
        size = min(size, most)
        criteria = await Streams(features, request.user_id).criteria(stream, given)
        ids = await features.syncing.ids(
            request.user_id, criteria, is_rising=given.text("r") == "o", limit=size + 1
        )
        return ids[:size], {"continuation": str(ids[size - 1])} if len(ids) > size else {}

    async def envelope(request: Request, stream: str, ids: list[int]) -> dict[str, Any]:
        articles = await features.lists.with_json_bodies(request.user_id, ids)
        visit = request.visit
        items = [_item(article, pictures.json_content(visit, body), visit) for article, body in articles]
        return {"id": stream, "direction": "ltr", "updated": int(time.time()), "items": items}

    @route(paths("stream/items/ids"), **_HIDDEN)
    async def list_item_ids(request: Request) -> dict[str, Any]:
        given = await parameters_of(request.visit)
        ids, more = await page(request, given.text("s"), _MOST_IDS)
        # News+ trips over an empty list, and FreshRSS gives it this one.
        ids = ids or ([0] if given.text("client") == "newsplus" else [])
        return {"itemRefs": [{"id": str(key)} for key in ids], **more}

    @route(paths("stream/items/contents"), **_HIDDEN)
    async def list_items(request: Request) -> dict[str, Any]:
        return await envelope(request, READING_LIST, item_ids((await parameters_of(request.visit)).all("i")))

    @route([*paths("stream/contents"), *paths("stream/contents/{stream:path}")], **_HIDDEN)
    async def list_stream(request: Request) -> dict[str, Any]:
        # From the path as it came: the router would merge the slashes of a feed's address.
        stream = request.visit.path.partition("/stream/contents/")[2] or (
            await parameters_of(request.visit)
        ).text("s")
        ids, more = await page(request, stream, _MOST_BODIES)
        return (
            await envelope(
                request, READING_LIST if stream in ("", "reading-list") else canonical(stream), ids
            )
            | more
        )

    @get([f"{mount}/reader/atom/{{stream:path}}" for mount in MOUNTS], include_in_schema=False)
    async def list_stream_as_atom(request: Request) -> Response[bytes]:
        stream = request.visit.path.partition("/reader/atom/")[2]
        ids, more = await page(request, stream, _MOST_BODIES)
        listed = await envelope(request, canonical(stream), ids) | more
        return Response(
            await asyncio.to_thread(as_atom, listed), media_type="application/atom+xml; charset=utf-8"
        )

    return [list_item_ids, list_items, list_stream, list_stream_as_atom]


def _item(article: Article, content: Raw, visit: Visit) -> dict[str, Any]:
    arrived = int(article.discovered_at.timestamp())
    published = int(article.published_at.timestamp()) if article.published_at else arrived
    url, feed = article.url or "", article.feed
    categories = [READING_LIST]
    if article.is_read:
        categories.append(READ)
    if article.is_favorite:
        categories.append(STARRED)
    if feed and feed.category:
        categories.append(LABEL + feed.category.name)
    for name in article.labels:
        categories.append(LABEL + name)
    if feed and feed.is_followed:
        origin = {"streamId": f"feed/{feed.id}", "title": feed.name, "htmlUrl": feed.site_url or ""}
    else:
        origin = {
            "streamId": f"feed/{unfollowed.FEED_ID}",
            "title": unfollowed.TITLE,
            "htmlUrl": visit.origin,
        }
    item = {
        "id": long_id(article.id),
        "title": article.title,
        "author": article.author or "",
        "published": published,
        "updated": published,
        "crawlTimeMsec": f"{arrived}000",
        "timestampUsec": f"{arrived}000000",
        "canonical": [{"href": url}],
        "alternate": [{"href": url, "type": "text/html"}],
        # The whole body goes here, the only place where NetNewsWire, ReadYou and newsboat look.
        "summary": {"content": content},
        "categories": categories,
        "origin": origin,
    }
    if article.enclosures:
        item["enclosure"] = [{"href": file.url, "type": file.mime_type} for file in article.enclosures]
    return item
