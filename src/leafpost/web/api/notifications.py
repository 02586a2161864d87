"""Where notices go, and which feeds send them."""

from litestar import delete, get, patch, post, put
from litestar.params import JSONBody
from msgspec import UNSET, Struct, UnsetType

from leafpost.features.catalogue import Features
from leafpost.features.notifications.destinations import Destination
from leafpost.features.notifications.values import Audience, Language, TypedKind
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, PathId, Request, given

_DESTINATIONS = "/api/notifications/destinations"
_DESTINATION = _DESTINATIONS + "/{destination_id:int}"


class NewDestination(Body):
    kind: TypedKind
    url: str
    name: str = ""
    token: str = ""
    language: Language = "en"
    """Serves while the account's own is `auto`."""


class DestinationChange(Body):
    name: str | UnsetType = UNSET
    url: str | UnsetType = UNSET
    token: str | UnsetType = UNSET
    language: Language = "en"


class BrowserKeys(Body):
    p256dh: str
    auth: str


class BrowserSubscription(Body):
    name: str
    endpoint: str
    keys: BrowserKeys
    language: Language = "en"


class PushPublicKey(Struct):
    public_key: str


def notification_routes(features: Features) -> Routes:
    return [*_destination_routes(features), *_feed_routes(features)]


def _destination_routes(features: Features) -> Routes:
    destinations = features.destinations

    @get(_DESTINATIONS)
    async def list_destinations(request: Request) -> Data[list[Destination]]:
        return Data(await destinations.of_user(request.visit.signed_in()))

    @post(_DESTINATIONS)
    async def add_destination(request: Request, data: JSONBody[NewDestination]) -> Data[Destination]:
        """An ntfy topic, or a webhook, whose signing secret is in this answer only."""
        caller, audience = request.visit.signed_in(), Audience(data.language, request.visit.origin)
        return Data(await destinations.add(caller, data.kind, data.name, data.url, data.token, audience))

    @patch(_DESTINATION)
    async def change_destination(
        request: Request, destination_id: PathId, data: JSONBody[DestinationChange]
    ) -> Data[Destination]:
        """A new `url` drops the token, unless one comes with it."""
        caller, audience = request.visit.signed_in(), Audience(data.language, request.visit.origin)
        name, url, token = given(data.name), given(data.url), given(data.token)
        return Data(await destinations.change(caller, destination_id, name, url, token, audience))

    @delete(_DESTINATION)
    async def remove_destination(request: Request, destination_id: PathId) -> None:
        await destinations.remove(request.user_id, destination_id)

    @post(_DESTINATION + "/test", status_code=204)
    async def test_destination(request: Request, destination_id: PathId) -> None:
        """Sends a test now. The error says why the destination did not take it."""
        await destinations.test(request.user_id, destination_id)

    @get("/api/notifications/push-key")
    async def get_push_key() -> Data[PushPublicKey]:
        """The `applicationServerKey` to subscribe a browser with."""
        return Data(PushPublicKey(await features.push_key.public()))

    @put("/api/notifications/browser")
    async def set_browser(request: Request, data: JSONBody[BrowserSubscription]) -> Data[Destination]:
        """This browser's push subscription. It lasts for as long as this sign-in."""
        caller, audience = request.visit.signed_in(), Audience(data.language, request.visit.origin)
        keys = data.keys
        return Data(
            await destinations.set_browser(caller, data.name, data.endpoint, keys.p256dh, keys.auth, audience)
        )

    return [
        *(list_destinations, add_destination, change_destination, remove_destination, test_destination),
        *(get_push_key, set_browser),
    ]


def _feed_routes(features: Features) -> Routes:
    chosen = features.chosen_feeds

    @get("/api/notifications/feeds")
    async def list_notifying_feeds(request: Request) -> Data[list[int]]:
        return Data(await chosen.of_user(request.user_id))

    @put("/api/notifications/feeds/{feed_id:int}", status_code=204)
    async def start_notifying(request: Request, feed_id: PathId) -> None:
        await chosen.set(request.user_id, feed_id, True)

    @delete("/api/notifications/feeds/{feed_id:int}")
    async def stop_notifying(request: Request, feed_id: PathId) -> None:
        await chosen.set(request.user_id, feed_id, False)

    return [list_notifying_feeds, start_notifying, stop_notifying]
