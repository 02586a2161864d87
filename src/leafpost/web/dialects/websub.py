"""The callback that WebSub hubs verify and push to."""

from typing import Any

from litestar import Response, get, post
from litestar.exceptions import HTTPException

from leafpost.domain.errors import LeafpostError, TooLargeError
from leafpost.domain.limits import FEED_BYTES, in_words
from leafpost.features.websub.callbacks import DeadCallbackError, HubCallbacks, NotAskedError
from leafpost.features.websub.records import CALLBACK_PATH
from leafpost.infra.fetch.headers import text_of
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.errors import headers_of, status_of
from leafpost.web.request import Request
from leafpost.web.visit import Visit

_CALLBACK = f"{CALLBACK_PATH}/{{token:str}}"


class WebSub(Dialect):
    prefixes = (f"{CALLBACK_PATH}/",)
    public = frozenset((method, f"{CALLBACK_PATH}/{{token}}") for method in ("GET", "POST"))
    # One hub speaks for thousands of feeds, from a few addresses.
    has_general_rate_limit = False

    def __init__(self, callbacks: HubCallbacks) -> None:
        self._callbacks = callbacks

    def routes(self) -> Routes:
        @get(_CALLBACK, include_in_schema=False)
        async def verify_intent(request: Request) -> Response[str]:
            token = _take_token(request)
            mode, topic, challenge, lease = (
                str(request.query_params.get(f"hub.{name}", ""))
                for name in ("mode", "topic", "challenge", "lease_seconds")
            )
            if mode != "denied" and not challenge:
                raise NotAskedError
            await self._callbacks.confirm(token, mode, topic, lease)
            return Response("" if mode == "denied" else challenge, media_type="text/plain")

        @post(_CALLBACK, include_in_schema=False, request_max_body_size=FEED_BYTES)
        async def receive_push(request: Request) -> Response[str]:
            header = request.visit.header
            await self._callbacks.receive(
                _take_token(request),
                header(b"x-hub-signature"),
                text_of(header(b"content-type")),
                lambda: _body(request),
            )
            return Response("", status_code=202, media_type="text/plain")

        return [verify_intent, receive_push]

    def is_public(self, visit: Visit) -> bool:
        return True

    async def identify(self, visit: Visit) -> None:
        """The token in the address is all that it takes."""

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        status = 410 if isinstance(error, DeadCallbackError) else status_of(error)
        return Response(error.message, status_code=status, headers=headers_of(error), media_type="text/plain")


def _take_token(request: Request) -> str:
    """Out of the path, which is logged."""
    request.visit.path = CALLBACK_PATH
    return str(request.path_params["token"])


async def _body(request: Request) -> bytes:
    try:
        return await request.body()
    except HTTPException as error:
        if error.status_code == 413:
            raise TooLargeError(f"A push may be at most {in_words(FEED_BYTES)}.") from error
        raise
