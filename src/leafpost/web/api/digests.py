"""When digests go out and how the last one fared. Their address and frequency are in the profile."""

import msgspec
from litestar import get, patch, post
from litestar.params import JSONBody
from msgspec import UNSET, UnsetType

from leafpost.features.catalogue import Features
from leafpost.features.digests.digests import DigestStatus
from leafpost.features.modules.configs import Hour, Language, Weekday
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, Request


class DigestChange(Body):
    hour: Hour | UnsetType = UNSET
    weekday: Weekday | UnsetType = UNSET
    time_zone: str | UnsetType = UNSET
    follows_device: bool | UnsetType = UNSET
    language: Language | UnsetType = UNSET


def digest_routes(features: Features) -> Routes:
    digests = features.digests

    @get("/api/digest")
    async def get_digest(request: Request) -> Data[DigestStatus]:
        return Data(await digests.status(request.user_id))

    @patch("/api/digest")
    async def change_digest(request: Request, data: JSONBody[DigestChange]) -> Data[DigestStatus]:
        return Data(await digests.change(request.user_id, msgspec.to_builtins(data)))

    @post("/api/digest/sample", status_code=202)
    async def send_sample_digest(request: Request) -> Data[DigestStatus]:
        """At most three an hour. `last_delivery` tells how it fares."""
        return Data(await digests.send_sample(request.user_id))

    @post("/api/digest/confirmation", status_code=202)
    async def send_digest_confirmation(request: Request) -> Data[DigestStatus]:
        """Sends the link that confirms the address. At most three a day."""
        return Data(await digests.ask_again(request.user_id))

    return [get_digest, change_digest, send_sample_digest, send_digest_confirmation]
