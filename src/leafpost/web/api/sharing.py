from litestar import delete, get, post, put
from litestar.params import JSONBody

from leafpost.features.catalogue import Features
from leafpost.features.sharing.shares import Share
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, PathId, Request

_SHARE = "/api/labels/{label_id:int}/share"


class ShareOptions(Body):
    shows_highlights: bool = False
    shows_notes: bool = False


def sharing_routes(features: Features) -> Routes:
    shares = features.shares

    async def current(request: Request, label_id: int) -> Data[Share]:
        return Data(await shares.get(request.user_id, label_id, request.visit.origin))

    @get("/api/shares")
    async def list_shares(request: Request) -> Data[list[Share]]:
        """The labels that are published or paused."""
        return Data(await shares.of_user(request.user_id, request.visit.origin))

    @get(_SHARE)
    async def get_share(request: Request, label_id: PathId) -> Data[Share]:
        """For a private label, it says what publishing would show and withhold."""
        return await current(request, label_id)

    @put(_SHARE)
    async def publish_label(request: Request, label_id: PathId, data: JSONBody[ShareOptions]) -> Data[Share]:
        """Publish the label, or change what it shows. An address that it has stays the same."""
        await shares.publish(
            request.user_id, label_id, shows_highlights=data.shows_highlights, shows_notes=data.shows_notes
        )
        return await current(request, label_id)

    @post(f"{_SHARE}/renew", status_code=200)
    async def renew_share(request: Request, label_id: PathId) -> Data[Share]:
        """Give it a new address. The old one stops working."""
        await shares.renew(request.user_id, label_id)
        return await current(request, label_id)

    @delete(_SHARE)
    async def revoke_share(request: Request, label_id: PathId) -> None:
        await shares.revoke(request.user_id, label_id)

    return [list_shares, get_share, publish_label, renew_share, revoke_share]
