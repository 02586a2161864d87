"""App passwords, for other people's apps, and API tokens, for `/api` and `/v1`."""

from litestar import delete, get, post
from litestar.params import JSONBody

from leafpost.features.accounts.keys import Key, KeyKind, NewKey
from leafpost.features.catalogue import Features
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, PathId, Request


class KeyRequest(Body):
    kind: KeyKind
    name: str


def key_routes(features: Features) -> Routes:
    keys = features.keys

    @get("/api/keys")
    async def list_keys(request: Request) -> Data[list[Key]]:
        return Data(await keys.of_user(request.user_id))

    @post("/api/keys")
    async def create_key(request: Request, data: JSONBody[KeyRequest]) -> Data[NewKey]:
        """The secret is in this answer only."""
        return Data(await keys.create(request.visit.signed_in(), data.kind, data.name, request.visit.device))

    @delete("/api/keys/{key_id:int}")
    async def revoke_key(request: Request, key_id: PathId) -> None:
        await keys.revoke(request.user_id, key_id)

    return [list_keys, create_key, revoke_key]
