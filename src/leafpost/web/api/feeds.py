"""Subscriptions. The API calls them feeds."""

from typing import Annotated

from litestar import delete, get, patch, post
from litestar.params import FromQuery, JSONBody
from msgspec import UNSET, Meta, UnsetType, structs

from leafpost.domain.errors import InvalidError
from leafpost.domain.limits import OPML_FEEDS
from leafpost.features.catalogue import Features
from leafpost.features.feeds.discovery import Discovered
from leafpost.features.feeds.editing import Edit
from leafpost.features.feeds.listing import FeedStatistics, FullText, Subscription
from leafpost.features.feeds.subscribing import NewSubscription
from leafpost.features.library.images import ImageProxy
from leafpost.infra.fetch import Credentials
from leafpost.web.api.envelopes import Data
from leafpost.web.api.images import proxied
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, Id, PathId, QueryId, Request

Ids = Annotated[list[Id], Meta(min_length=1, max_length=2 * OPML_FEEDS)]


class Feed(Subscription):
    favicon_url: str | None
    icon_url: str | None
    """The picture to show, which a browser may cache: the user's own, or else the favicon."""


class Address(Body):
    url: str
    credentials: Credentials | None = None


class NewFeed(Body):
    feed_url: str
    category_id: Id | None = None
    name: str | None = None
    credentials: Credentials | None = None
    full_text: FullText = "auto"
    selector: str | None = None


class FeedChange(Body):
    name: str | UnsetType | None = UNSET
    icon: str | UnsetType | None = UNSET
    category_id: Id | UnsetType | None = UNSET
    is_active: bool | UnsetType = UNSET
    full_text: FullText | UnsetType = UNSET
    selector: str | UnsetType | None = UNSET
    feed_url: str | UnsetType = UNSET
    credentials: Credentials | UnsetType | None = UNSET


class FeedIds(Body):
    ids: Ids


class FeedsChange(FeedIds):
    category_id: Id | UnsetType | None = UNSET
    is_active: bool | UnsetType = UNSET


def shown(subscription: Subscription, images: ImageProxy) -> Feed:
    digest, own = subscription.favicon_hash, subscription.icon
    favicon_url = digest and f"/api/feeds/{subscription.id}/favicon"
    feed = Feed(*structs.astuple(subscription), favicon_url, digest and f"{favicon_url}?v={digest}")  # type: ignore[call-arg]
    if own and own.startswith(("http://", "https://")):
        feed.icon, feed.icon_url = None, proxied(images, own)
    return feed


def feed_routes(features: Features) -> Routes:
    subscriptions, editing = features.subscriptions, features.editing

    async def one(user_id: int, feed_id: int) -> Data[Feed]:
        return Data(shown(await subscriptions.get(user_id, feed_id), features.images))

    def many(found: list[Subscription]) -> Data[list[Feed]]:
        return Data([shown(subscription, features.images) for subscription in found])

    @post("/api/feed-discovery", status_code=200)
    async def discover_feeds(request: Request, data: JSONBody[Address]) -> Data[Discovered]:
        return Data(await features.discovery.discover(request.user_id, data.url, data.credentials))

    @get("/api/feeds")
    async def list_feeds(
        request: Request, category_id: QueryId = None, active: FromQuery[bool | None] = None
    ) -> Data[list[Feed]]:
        return many(await subscriptions.of_user(request.user_id, category_id, active))

    @get("/api/feeds/statistics")
    async def list_feed_statistics(request: Request) -> Data[list[FeedStatistics]]:
        return Data(await subscriptions.statistics(request.user_id))

    @get("/api/feeds/{feed_id:int}")
    async def get_feed(request: Request, feed_id: PathId) -> Data[Feed]:
        return await one(request.user_id, feed_id)

    @post("/api/feeds")
    async def subscribe(request: Request, data: JSONBody[NewFeed]) -> Data[Feed]:
        """Answers once the feed's articles are stored. If it cannot be read, nothing is created."""
        new = NewSubscription(
            data.feed_url, data.category_id, data.name, data.credentials, data.full_text, data.selector
        )
        return await one(request.user_id, await features.subscribing.subscribe(request.user_id, new))

    @patch("/api/feeds/{feed_id:int}")
    async def change_feed(request: Request, feed_id: PathId, data: JSONBody[FeedChange]) -> Data[Feed]:
        """A new `feed_url` or new `credentials` are tried first; if they fail, nothing changes."""
        if data == FeedChange():
            raise InvalidError(fields={"body": "Give at least one field to change."})
        edit = Edit(data.name, data.icon, data.category_id, data.is_active, data.full_text, data.selector)
        if data.feed_url is not UNSET or data.credentials is not UNSET:
            await editing.check(request.user_id, edit)
            await features.subscribing.change_address(
                request.user_id, feed_id, data.feed_url, data.credentials
            )
        await editing.edit(request.user_id, [feed_id], edit)
        return await one(request.user_id, feed_id)

    @delete("/api/feeds/{feed_id:int}")
    async def unsubscribe(request: Request, feed_id: PathId) -> None:
        """Favourites stay. The other articles are hidden at once and deleted a day later."""
        await editing.unsubscribe(request.user_id, [feed_id])

    @patch("/api/feeds")
    async def change_feeds(request: Request, data: JSONBody[FeedsChange]) -> Data[list[Feed]]:
        await editing.edit(
            request.user_id, data.ids, Edit(category_id=data.category_id, is_active=data.is_active)
        )
        return many(await subscriptions.some(request.user_id, data.ids))

    @post("/api/feeds/unsubscribe", status_code=204)
    async def unsubscribe_from_many(request: Request, data: JSONBody[FeedIds]) -> None:
        await editing.unsubscribe(request.user_id, data.ids)

    @post("/api/feeds/restore", status_code=200)
    async def restore_feeds(request: Request, data: JSONBody[FeedIds]) -> Data[list[Feed]]:
        """Undo unsubscribing, within a day."""
        await editing.restore(request.user_id, data.ids)
        return many(await subscriptions.some(request.user_id, data.ids))

    return [
        *(discover_feeds, list_feeds, list_feed_statistics, get_feed, subscribe),
        *(change_feed, unsubscribe, change_feeds, unsubscribe_from_many, restore_feeds),
    ]
