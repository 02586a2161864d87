from typing import Any

from litestar import Response

from leafpost.domain.errors import ForbiddenError, LeafpostError, UnauthenticatedError
from leafpost.features.accounts.sign_in import InvalidCredentialsError
from leafpost.features.accounts.sign_up import RegistrationClosedError
from leafpost.features.catalogue import Features
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.dialects.v1.annotating import highlight_routes, label_routes
from leafpost.web.dialects.v1.health import HEALTHCHECK, READINESS, health_routes
from leafpost.web.dialects.v1.links import link_routes
from leafpost.web.dialects.v1.opml import opml_routes
from leafpost.web.dialects.v1.search import search_routes
from leafpost.web.dialects.v1.subscriptions import folder_routes, subscription_routes
from leafpost.web.dialects.v1.tokens import COOKIE, TOKENS, token_routes
from leafpost.web.dialects.v1.users import CONFIG, USERS, user_routes
from leafpost.web.errors import headers_of, status_of
from leafpost.web.settings import WebSettings
from leafpost.web.visit import Visit

_MESSAGES = {
    401: "invalid or missing authentication token",
    404: "the requested resource could not be found",
    405: "the {method} method is not supported for this resource",
    429: "rate limit exceeded",
    500: "the server encountered a problem and could not process your request",
}


class V1(Dialect):
    prefixes = ("/v1/",)
    public = frozenset(
        {
            *((method, path) for method in ("GET", "HEAD") for path in (HEALTHCHECK, READINESS)),
            ("GET", CONFIG),
            ("POST", USERS),
            ("POST", TOKENS),
            ("DELETE", TOKENS),
        }
    )

    def __init__(self, features: Features, pictures: Pictures, settings: WebSettings) -> None:
        self._pictures = pictures
        self._features = features
        self._settings = settings

    def routes(self) -> Routes:
        features, pictures = self._features, self._pictures
        plain = (token_routes, user_routes, folder_routes, opml_routes, label_routes, highlight_routes)
        return [
            *health_routes(features.db, self._settings.environment),
            *(route for group in plain for route in group(features)),
            *subscription_routes(features, pictures),
            *link_routes(features, pictures, "link"),
            *link_routes(features, pictures, "article"),
            *search_routes(features, pictures),
        ]

    async def identify(self, visit: Visit) -> None:
        """A bad header is refused even on a public route. A bad cookie only makes a stranger."""
        tokens = self._features.tokens
        if visit.header(b"authorization"):
            visit.caller = await tokens.identify(visit.bearer_token or "", "bearer", "api-token")
            if visit.caller is None:
                raise UnauthenticatedError
        elif secret := visit.cookies.get(COOKIE):
            visit.caller = await tokens.identify(secret, "bearer")
            if visit.caller and visit.caller.has_slid:
                visit.set_cookie(COOKIE, secret, tokens.idle_seconds)

    def check_forgery(self, visit: Visit) -> None:
        if visit.is_write and visit.caller and visit.bearer_token is None and visit.is_from_another_origin:
            raise ForbiddenError("a write that relies on the cookie must come from this site")

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        status = status_of(error)
        message = error.fields or _MESSAGES.get(status, "").format(method=visit.method) or error.message
        if isinstance(error, InvalidCredentialsError):
            message = "invalid authentication credentials"
        elif isinstance(error, RegistrationClosedError):
            message = "registrations are closed on this instance"
        return Response(
            {"error": message}, status_code=status, headers=headers_of(error), media_type="application/json"
        )
