from typing import Any

from litestar import Response

from leafpost.domain.errors import LeafpostError
from leafpost.features.accounts.sign_in import InvalidCredentialsError
from leafpost.features.catalogue import Features
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.dialects.wallabag.annotations import annotation_routes
from leafpost.web.dialects.wallabag.entries import entry_routes
from leafpost.web.dialects.wallabag.listing import listing_routes
from leafpost.web.dialects.wallabag.setup import PAGES, TOKEN, VIEW, setup_routes
from leafpost.web.dialects.wallabag.shapes import API, Entries
from leafpost.web.errors import headers_of, status_of
from leafpost.web.visit import Visit


class Wallabag(Dialect):
    prefixes = ("/wallabag/",)
    public = frozenset(
        {
            ("POST", TOKEN),
            *(
                ("GET", path)
                for path in (TOKEN, f"{API}/version", f"{API}/info", VIEW + "{entry_id}", *PAGES)
            ),
        }
    )
    # Any page may call it, as with wallabag itself. That is safe because no cookie counts here.
    headers = (
        (b"access-control-allow-origin", b"*"),
        (b"access-control-allow-headers", b"Authorization, Content-Type"),
        (b"access-control-allow-methods", b"GET, POST, PUT, PATCH, DELETE"),
    )

    def __init__(self, features: Features, pictures: Pictures) -> None:
        self._features = features
        self._entries = Entries(features, pictures)

    def routes(self) -> Routes:
        groups = (listing_routes, entry_routes, annotation_routes)
        return [
            *setup_routes(self._features),
            *(route for group in groups for route in group(self._features, self._entries)),
        ]

    def route_path(self, path: str) -> str:
        return path.removesuffix(".json")

    def is_public(self, visit: Visit) -> bool:
        is_view = visit.method == "GET" and visit.path.startswith(VIEW)
        return is_view or visit.method == "OPTIONS" or super().is_public(visit)

    async def identify(self, visit: Visit) -> None:
        if token := visit.bearer_token:
            visit.caller = await self._features.tokens.identify(token, "wallabag")

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        status, name, description = status_of(error), error.code.lower(), error.message
        if isinstance(error, InvalidCredentialsError):
            # Only on a 400 does the Android app fall back from its refresh token to the password.
            status, name, description = 400, "invalid_grant", "Invalid username and password combination"
        elif status == 401:
            name = "invalid_grant" if visit.bearer_token else "access_denied"
        elif status == 422:
            # Unlike ours, msgspec's complaints do not name what they are about.
            problems = (f"{field}: {text}" if "." in field else text for field, text in error.fields.items())
            status, description = 400, " ".join(problems) or description
        body = {"error": name, "error_description": description}
        return Response(body, status_code=status, headers=headers_of(error), media_type="application/json")
