"""Lists of entries, and whether an address is among them."""

from collections.abc import AsyncIterator
from typing import Any

import msgspec
from litestar import Response, get
from litestar.response import Stream

from leafpost.domain.errors import MalformedError, NotFoundError
from leafpost.domain.names import folded
from leafpost.features.catalogue import Features
from leafpost.features.library.criteria import Criteria, Place, State
from leafpost.features.library.ordered_ids import SortKey
from leafpost.web.dialect import Routes
from leafpost.web.dialects.parameters import parameters_of
from leafpost.web.dialects.wallabag.arguments import Arguments, arguments_of
from leafpost.web.dialects.wallabag.shapes import API, HIDDEN, Entries, address_of, hashed_url
from leafpost.web.request import Request

_PER_PAGE, _LOADED_AT_ONCE = 30, 200
_BY_ARCHIVE: dict[bool | None, State] = {None: "saved", False: "queued", True: "archived"}
_SORTS: dict[str, SortKey] = {"": "saved", "created": "saved", "updated": "updated", "archived": "archived"}


def listing_routes(features: Features, entries: Entries) -> Routes:
    syncing = features.syncing

    async def criteria_of(user_id: int, given: Arguments) -> Criteria:
        within: list[State | Place] = [_BY_ARCHIVE[given.flag("archive")]]
        if given.flag("starred"):
            within.append("favorites")
        if names := given.tags():
            ids = {folded(label.name): label.id for label in await features.labels.of_user(user_id)}
            within += (Place("label", ids.get(folded(name), 0)) for name in names)
        without: tuple[State, ...] = ("favorites",) if given.flag("starred") is False else ()
        return Criteria(tuple(within), without, updated_since=given.number("since") or None)

    @get(f"{API}/entries", **HIDDEN)
    async def list_entries(request: Request) -> Response[Any]:
        visit, user_id = request.visit, request.user_id
        given = await arguments_of(visit)
        page, size = given.number("page") or 1, given.number("perPage") or _PER_PAGE
        if page < 1 or size < 1 or given.text("sort") not in _SORTS:
            raise MalformedError("page and perPage count from 1, and sort is created, updated or archived.")
        size = min(size, 2**31 - 1)
        criteria = await criteria_of(user_id, given)
        total = await syncing.count(user_id, criteria)
        # Never 0: the Android app stops only when page equals pages, or on a 404.
        pages = max(1, -(-total // size))
        if page > pages:
            raise NotFoundError("This page is past the last.")
        by, is_rising = _SORTS[given.text("sort")], given.text("order").lower() == "asc"
        ids = await syncing.ids(
            user_id, criteria, by=by, is_rising=is_rising, limit=size, offset=(page - 1) * size
        )

        async def parts() -> AsyncIterator[bytes]:
            head = {"page": page, "limit": size, "pages": pages, "total": total, "_embedded": {"items": []}}
            opening, _, closing = msgspec.json.encode(head).rpartition(b"[]")
            yield opening + b"["
            separator = b""
            for start in range(0, len(ids), _LOADED_AT_ONCE):
                if articles := await features.lists.articles(user_id, ids[start : start + _LOADED_AT_ONCE]):
                    shaped = await entries.shaped(visit, articles, given.text("detail") != "metadata")
                    yield separator + msgspec.json.encode(shaped)[1:-1]
                    separator = b","
            yield b"]" + closing

        # One client asks for everything at once.
        if len(ids) > _LOADED_AT_ONCE:
            return Stream(parts(), media_type="application/json")
        return Response(b"".join([part async for part in parts()]), media_type="application/json")

    @get(f"{API}/entries/exists", **HIDDEN)
    async def entries_exist(request: Request) -> dict[str, Any]:
        given, user_id = await parameters_of(request.visit), request.user_id
        # PHP reads urls[] and urls[0] alike.
        urls, hashes = (
            [v for name in given if name == kind or name.startswith(f"{kind}s[") for v in given.all(name)]
            for kind in ("url", "hashed_url")
        )
        if not urls and not hashes:
            raise MalformedError("Give url, hashed_url, urls[] or hashed_urls[].")
        found = await syncing.saved_at_addresses(user_id, urls)
        if hashes:
            found |= await syncing.saved_by_digest(
                user_id, lambda key, url: hashed_url(address_of(request.visit, key, url)), set(hashes)
            )
        wants_id = given.text("return_id") in ("1", "true")
        answers = {value: found.get(value) if wants_id else value in found for value in (*urls, *hashes)}
        is_single = "url" in given or "hashed_url" in given
        return {"exists": next(iter(answers.values()))} if is_single else answers

    return [list_entries, entries_exist]
