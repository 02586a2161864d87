from typing import Any

from litestar import Response

from leafpost.domain.errors import LeafpostError, UnauthenticatedError
from leafpost.features.accounts.sign_in import InvalidCredentialsError
from leafpost.features.catalogue import Features
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.dialects.v1.health import health_routes
from leafpost.web.dialects.v1.tokens import TOKENS, token_routes
from leafpost.web.errors import headers_of, status_of
from leafpost.web.settings import WebSettings
from leafpost.web.visit import Visit

_MESSAGES = {
    401: "invalid or missing authentication token",
    404: "the requested resource could not be found",
    429: "rate limit exceeded",
    500: "the server encountered a problem and could not process your request",
}


class V1(Dialect):
    prefixes = ("/v1/",)
    public = frozenset(
        {("GET", "/v1/healthcheck"), ("GET", "/v1/readiness"), ("POST", TOKENS), ("DELETE", TOKENS)}
    )

    def __init__(self, features: Features, settings: WebSettings) -> None:
        self._features = features
        self._settings = settings

    def routes(self) -> Routes:
        return [*health_routes(self._features.db, self._settings.environment), *token_routes(self._features)]

    async def identify(self, visit: Visit) -> None:
        if (bearer := visit.bearer_token) is not None:
            visit.caller = await self._features.tokens.identify(bearer, "bearer")
            if visit.caller is None:
                raise UnauthenticatedError

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        status = status_of(error)
        message = error.fields or _MESSAGES.get(status, error.message)
        if isinstance(error, InvalidCredentialsError):
            message = "invalid authentication credentials"
        return Response(
            {"error": message}, status_code=status, headers=headers_of(error), media_type="application/json"
        )
