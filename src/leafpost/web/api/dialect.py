import hmac
from typing import Any

from litestar import Response

from leafpost.domain.errors import ForbiddenError, LeafpostError, UnauthenticatedError
from leafpost.features.catalogue import Features
from leafpost.web.api import cookies
from leafpost.web.api.admin import admin_routes
from leafpost.web.api.articles import article_routes
from leafpost.web.api.auth import auth_routes
from leafpost.web.api.categories import category_routes
from leafpost.web.api.digests import digest_routes
from leafpost.web.api.envelopes import Failure, Problem
from leafpost.web.api.events import LiveEvents, event_routes
from leafpost.web.api.exports import export_routes
from leafpost.web.api.extension import extension_routes
from leafpost.web.api.feeds import feed_routes
from leafpost.web.api.forms import form_routes
from leafpost.web.api.highlights import highlight_routes
from leafpost.web.api.images import image_routes
from leafpost.web.api.imports import import_routes
from leafpost.web.api.keys import key_routes
from leafpost.web.api.labels import label_routes
from leafpost.web.api.marks import mark_routes
from leafpost.web.api.newsletters import newsletter_routes
from leafpost.web.api.notifications import notification_routes
from leafpost.web.api.openapi import openapi_routes
from leafpost.web.api.refreshing import refresh_routes
from leafpost.web.api.rules import rule_routes
from leafpost.web.api.saving import saving_routes
from leafpost.web.api.searches import search_routes
from leafpost.web.api.settings import settings_routes
from leafpost.web.api.sharing import sharing_routes
from leafpost.web.api.suggestions import suggestion_routes
from leafpost.web.api.summaries import summary_routes
from leafpost.web.api.transfer import transfer_routes
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.errors import headers_of, status_of
from leafpost.web.visit import Visit

# A password that is given must win, and signing out must not bring back what it ends.
_NEVER_REOPENED = {"/api/auth/login", "/api/auth/logout", "/api/auth/setup", "/api/auth/register"}


class CsrfError(ForbiddenError):
    code = "CSRF_TOKEN_INVALID"
    message = "The X-CSRF-Token header is missing or out of date. Get a new one from /api/auth/csrf."


class Api(Dialect):
    prefixes = ("/api/",)
    public = frozenset(
        {
            ("GET", "/api/instance"),
            ("GET", "/api/openapi.json"),
            ("GET", "/api/auth/csrf"),
            *(("POST", path) for path in _NEVER_REOPENED),
        }
    )

    def __init__(self, features: Features) -> None:
        self._features = features
        self._live = LiveEvents(features.bus, features.tokens, features.counters)

    def routes(self) -> Routes:
        groups = (
            *(auth_routes, settings_routes, key_routes, admin_routes, form_routes),
            *(category_routes, feed_routes, refresh_routes, newsletter_routes),
            *(article_routes, mark_routes, image_routes, saving_routes, label_routes, highlight_routes),
            *(suggestion_routes, rule_routes, search_routes, summary_routes),
            *(digest_routes, notification_routes, sharing_routes),
            *(transfer_routes, import_routes, export_routes),
        )
        routes = [route for group in groups for route in group(self._features)]
        return [*routes, *event_routes(self._live), *extension_routes(), *openapi_routes(self.public)]

    async def identify(self, visit: Visit) -> None:
        tokens = self._features.tokens
        if (bearer := visit.bearer_token) is not None:
            visit.caller = await tokens.identify(bearer, "bearer", "api-token")
            if visit.caller is None:
                raise UnauthenticatedError("This token is wrong, revoked or expired.")
            return
        if session := visit.cookies.get(cookies.SESSION):
            visit.caller = await tokens.identify(session, "session")
        remembered = visit.cookies.get(cookies.REMEMBER)
        may_reopen = visit.caller is None and visit.path.rstrip("/") not in _NEVER_REOPENED
        if remembered and may_reopen:
            visit.caller, reopened = await tokens.reopen_session(remembered, visit.device)
            if reopened:
                cookies.set_session(visit, reopened.secret)
                cookies.set_remembered(visit, remembered)

    def check_forgery(self, visit: Visit) -> None:
        if visit.is_write and visit.bearer_token is None:
            given = visit.header(b"x-csrf-token").encode()
            # A cross-site post comes without the cookie, and must not be handed a new one in its place.
            if not visit.cookies.get(cookies.SESSION) or not hmac.compare_digest(
                given, cookies.csrf_token(visit).encode()
            ):
                raise CsrfError

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        body = Failure(Problem(error.code, error.message, error.fields))
        return Response(
            body, status_code=status_of(error), headers=headers_of(error), media_type="application/json"
        )

    def close(self) -> None:
        self._live.close()
