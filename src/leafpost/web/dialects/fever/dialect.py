import time
from typing import Any

from litestar import Response, route

from leafpost.domain.errors import LeafpostError
from leafpost.features.catalogue import Features
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.dialects.fever.marking import mark
from leafpost.web.dialects.fever.parts import Parts
from leafpost.web.dialects.parameters import parameters_of
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.errors import headers_of, status_of
from leafpost.web.request import Request
from leafpost.web.visit import Visit


class Fever(Dialect):
    prefixes = ("/fever/", "/api/fever.php/")
    public = frozenset()

    def __init__(self, features: Features, pictures: Pictures) -> None:
        self._features = features
        self._pictures = pictures

    def routes(self) -> Routes:
        @route(
            ["/fever", "/api/fever.php"],
            http_method=["GET", "POST"],
            status_code=200,
            include_in_schema=False,
        )
        async def fever(request: Request) -> dict[str, Any]:
            given = await parameters_of(request.visit)
            changed = await mark(self._features, request.user_id, given)
            parts = await Parts(self._features, self._pictures, request.visit, given).asked_for(also=changed)
            return _head(is_signed_in=True) | parts

        return [fever]

    async def identify(self, visit: Visit) -> None:
        if key := (await parameters_of(visit)).text("api_key").strip().lower():
            visit.caller = await self._features.tokens.identify(key, "fever")

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        """Fever knows no status but 200. A passing failure keeps its own, so that the app tries again."""
        status = status_of(error)
        if status == 401:
            return Response(_head(is_signed_in=False), status_code=200, media_type="application/json")
        body = _head(visit.caller is not None) | {"error": error.message}
        if status != 429 and status < 500:
            status = 200
        elif visit.caller is None:
            del body["auth"]  # The key was never looked at, and a 0 makes apps ask for the password.
        return Response(body, status_code=status, headers=headers_of(error), media_type="application/json")


def _head(is_signed_in: bool) -> dict[str, Any]:
    head = {"api_version": 3, "auth": int(is_signed_in)}
    return head | {"last_refreshed_on_time": int(time.time())} if is_signed_in else head
