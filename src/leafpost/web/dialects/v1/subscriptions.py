"""Subscriptions and folders."""

from collections.abc import Awaitable, Callable

from litestar import delete, get, patch, post
from msgspec import UNSET, UnsetType

from leafpost.domain.errors import InvalidError, RemoteError
from leafpost.domain.limits import NAME_CHARACTERS, URL_CHARACTERS
from leafpost.features.catalogue import Features
from leafpost.features.feeds.categories import Category
from leafpost.features.feeds.editing import Edit
from leafpost.features.feeds.errors import CategoryExistsError, FeedExistsError
from leafpost.features.feeds.listing import Subscription
from leafpost.features.feeds.subscribing import NewSubscription
from leafpost.features.library.values import CategoryNotFoundError
from leafpost.formats.feeds.model import InvalidFeedError
from leafpost.web.dialect import Routes
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.dialects.v1.bodies import read_body
from leafpost.web.dialects.v1.checks import HIDDEN, Shape, require, reworded
from leafpost.web.request import LARGEST_ID, Body, PathId, Request

SUBSCRIPTION = "/v1/subscriptions/{subscription_id:int}"
_FOLDER = "/v1/folders/{folder_id:int}"
_URL_COMPLAINTS = {
    FeedExistsError: "you are already subscribed to this feed",
    InvalidFeedError: "the URL does not point to a valid RSS feed",
    RemoteError: "the feed could not be reached",
    InvalidError: "must be a valid URL",
}


class Address(Body):
    url: str | None = None


class Filing(Body):
    folder_id: int | UnsetType | None = UNSET


class FolderName(Body):
    name: str | None = None


def subscription_routes(features: Features, pictures: Pictures) -> Routes:
    async def shaped(request: Request, found: list[Subscription]) -> list[Shape]:
        folders = {
            category.id: _folder(category) for category in await features.categories.of_user(request.user_id)
        }
        unread = {row.feed_id: row.unread for row in (await features.counters.of_user(request.user_id)).feeds}
        return [
            {
                "id": feed.id,
                "custom_title": None if feed.name == feed.feed_title else feed.name,
                "custom_icon": feed.icon,
                "created_at": feed.created_at,
                "feed": _feed(feed, pictures.icon_url(request.visit, feed.favicon_hash)),
                "folder": feed.category and folders.get(feed.category.id),
                "unread_count": unread.get(feed.id, 0),
            }
            for feed in found
        ]

    @get("/v1/subscriptions", **HIDDEN)
    async def list_v1_subscriptions(request: Request) -> Shape:
        found = await features.subscriptions.of_user(request.user_id)
        return {"subscriptions": await shaped(request, sorted(found, key=lambda feed: -feed.id))}

    @post("/v1/subscriptions", **HIDDEN)
    async def create_subscription(request: Request) -> Shape:
        url = (await read_body(request, Address)).url or ""
        require(
            ("url", url, "must be provided"),
            ("url", len(url) <= URL_CHARACTERS, f"must not be more than {URL_CHARACTERS} characters long"),
            ("url", "://" in url, _URL_COMPLAINTS[InvalidError]),
        )
        with reworded("url", _URL_COMPLAINTS):
            feed_id = await features.subscribing.subscribe(request.user_id, NewSubscription(url))
        (subscription,) = await shaped(request, [await features.subscriptions.get(request.user_id, feed_id)])
        return {
            "subscription": subscription,
            "message": "Subscription created. Articles are being imported in the background.",
        }

    @patch(SUBSCRIPTION, **HIDDEN)
    async def file_subscription(request: Request, subscription_id: PathId) -> Shape:
        folder_id = (await read_body(request, Filing)).folder_id
        require(
            ("folder_id", folder_id is not UNSET, "must be provided"),
            ("folder_id", not isinstance(folder_id, int) or 0 < folder_id <= LARGEST_ID, "no such folder"),
        )
        with reworded("folder_id", {CategoryNotFoundError: "no such folder"}):
            await features.editing.edit(request.user_id, [subscription_id], Edit(category_id=folder_id))
        return {"message": "subscription successfully updated"}

    @delete(SUBSCRIPTION, status_code=200, **HIDDEN)
    async def delete_subscription(request: Request, subscription_id: PathId) -> Shape:
        await features.editing.unsubscribe(request.user_id, [subscription_id])
        return {"message": "subscription successfully deleted"}

    return [list_v1_subscriptions, create_subscription, file_subscription, delete_subscription]


def folder_routes(features: Features) -> Routes:
    categories = features.categories

    async def named(request: Request, store: Callable[[str], Awaitable[Category]]) -> Shape:
        name = ((await read_body(request, FolderName)).name or "").strip()
        require(
            ("name", name, "must be provided"),
            (
                "name",
                len(name) <= NAME_CHARACTERS,
                f"must not be more than {NAME_CHARACTERS} characters long",
            ),
        )
        with reworded("name", {CategoryExistsError: "you already have a folder with this name"}):
            return {"folder": _folder(await store(name))}

    @get("/v1/folders", **HIDDEN)
    async def list_folders(request: Request) -> Shape:
        return {"folders": [_folder(category) for category in await categories.of_user(request.user_id)]}

    @post("/v1/folders", **HIDDEN)
    async def create_folder(request: Request) -> Shape:
        return await named(request, lambda name: categories.create(request.user_id, name))

    @patch(_FOLDER, **HIDDEN)
    async def rename_folder(request: Request, folder_id: PathId) -> Shape:
        return await named(request, lambda name: categories.rename(request.user_id, folder_id, name))

    @delete(_FOLDER, status_code=200, **HIDDEN)
    async def delete_folder(request: Request, folder_id: PathId) -> Shape:
        await categories.delete(request.user_id, folder_id)
        return {"message": "folder successfully deleted"}

    return [list_folders, create_folder, rename_folder, delete_folder]


def _feed(feed: Subscription, icon_url: str) -> Shape:
    return {
        "id": feed.id,
        "url": feed.feed_url,
        "title": feed.feed_title,
        "site_url": feed.site_url or "",
        **({"image_url": icon_url} if icon_url else {}),
        "is_active": feed.is_active,
        "last_fetched_at": feed.last_checked_at or feed.created_at,
        "created_at": feed.created_at,
    }


def _folder(category: Category) -> Shape:
    return {"id": category.id, "name": category.name, "created_at": category.created_at}
