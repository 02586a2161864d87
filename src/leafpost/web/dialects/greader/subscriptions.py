"""Subscriptions: listing, adding, editing and OPML."""

from contextlib import suppress
from typing import Any

from litestar import Response, get, post
from msgspec import UNSET

from leafpost.domain.errors import ConflictError, InvalidError, MalformedError, RateLimitedError, RemoteError
from leafpost.domain.limits import OPML_BYTES
from leafpost.features.catalogue import Features
from leafpost.features.feeds.editing import Edit
from leafpost.features.library.values import FeedNotFoundError
from leafpost.web.dialect import Routes
from leafpost.web.dialects import unfollowed
from leafpost.web.dialects.greader.names import LABEL, label_name, paths
from leafpost.web.dialects.greader.streams import Streams
from leafpost.web.dialects.parameters import body_of, parameters_of
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.request import Request

_WRITE: dict[str, Any] = {"status_code": 200, "include_in_schema": False}
# Each is fetched while the app waits.
_MOST_NEW_FEEDS = 100


def subscription_routes(features: Features, pictures: Pictures) -> Routes:
    @get(paths("subscription/list"), include_in_schema=False)
    async def list_subscriptions(request: Request) -> dict[str, Any]:
        visit = request.visit
        listed = [
            _subscription(
                feed.id,
                feed.name,
                feed.feed_url,
                feed.site_url or "",
                pictures.icon_url(visit, feed.favicon_hash),
                feed.category.name if feed.category else None,
            )
            for feed in await features.subscriptions.of_user(request.user_id)
        ]
        if await unfollowed.is_listed(features, request.user_id):
            listed.append(
                _subscription(
                    unfollowed.FEED_ID, unfollowed.TITLE, f"{visit.origin}/saved", visit.origin, "", None
                )
            )
        return {"subscriptions": listed}

    @post(paths("subscription/quickadd"), **_WRITE)
    async def quick_add(request: Request) -> dict[str, Any]:
        typed = (await parameters_of(request.visit)).text("quickadd").removeprefix("feed/")
        try:
            feed = await features.subscriptions.get(
                request.user_id, await features.subscribing.follow(request.user_id, typed)
            )
        except (InvalidError, RemoteError, ConflictError, RateLimitedError) as error:
            return {"numResults": 0, "query": typed, "error": error.message}
        return {
            "numResults": 1,
            "query": feed.feed_url,
            "streamId": f"feed/{feed.id}",
            "streamName": feed.name,
        }

    @post(paths("subscription/edit"), **_WRITE)
    async def edit_subscriptions(request: Request) -> str:
        given, user_id = await parameters_of(request.visit), request.user_id
        action, streams = given.text("ac"), Streams(features, user_id)
        if action not in ("subscribe", "unsubscribe", "edit"):
            raise MalformedError("ac must be subscribe, unsubscribe or edit.")
        folder = label_name(given.text("a"))
        edit = Edit(name=given.text("t").strip() or UNSET)
        await features.editing.check(user_id, edit)
        # ReadYou makes an empty folder with "a" alone.
        if not any(given.all("s")) and not (action == "edit" and folder):
            raise MalformedError("s must name a feed.")
        if action == "subscribe":
            ids = [
                await streams.feed_id(name)
                or await features.subscribing.follow(user_id, name.removeprefix("feed/"))
                for name in given.all("s", _MOST_NEW_FEEDS)
                if name
            ]
        else:
            ids = [key for name in given.all("s") if (key := await streams.feed_id(name))]
        with suppress(FeedNotFoundError):  # Already gone, or the made-up feed.
            if action == "unsubscribe":
                await features.editing.unsubscribe(user_id, ids)
                return "OK"
            if folder:
                edit.category_id = await features.categories.named(user_id, folder)
            elif label_name(given.text("r")):
                edit.category_id = None
            await features.editing.edit(user_id, ids, edit)
        return "OK"

    @post(paths("subscription/import"), **_WRITE)
    async def import_subscriptions(request: Request) -> str:
        """NetNewsWire needs a 200, and then expects the feeds to be there."""
        await features.opml.import_list(request.user_id, await body_of(request.visit, OPML_BYTES), wait=True)
        return "OK"

    @get(paths("subscription/export"), include_in_schema=False)
    async def export_subscriptions(request: Request) -> Response[bytes]:
        return Response(await features.opml.export_list(request.user_id), media_type="application/xml")

    return [list_subscriptions, quick_add, edit_subscriptions, import_subscriptions, export_subscriptions]


def _subscription(
    feed_id: int, title: str, url: str, site_url: str, icon_url: str, folder: str | None
) -> dict[str, Any]:
    return {
        "id": f"feed/{feed_id}",
        "title": title,
        "url": url,
        "htmlUrl": site_url,
        "iconUrl": icon_url,
        "categories": [{"id": LABEL + folder, "label": folder}] if folder else [],
    }
