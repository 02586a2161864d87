"""What a client meets before it has a token."""

from typing import Any

from litestar import Response, get, route
from litestar.response import Redirect

from leafpost.domain.errors import MalformedError
from leafpost.features.accounts.tokens import WALLABAG_SECONDS
from leafpost.features.catalogue import Features
from leafpost.web.dialect import Routes
from leafpost.web.dialects.wallabag.arguments import arguments_of
from leafpost.web.dialects.wallabag.shapes import API, HIDDEN, Shape
from leafpost.web.request import PathId, Request

TOKEN, VIEW = "/wallabag/oauth/v2/token", "/wallabag/view/"
PAGES = ("/wallabag", "/wallabag/developer")
_VERSION = "2.6.14"

# The Android app's wizard and Wallabagger look for these exact pieces. Any client id and secret will do.
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Leafpost for wallabag apps</title></head><body>
<p>This is the address to give a wallabag app. <a href="/">Open Leafpost</a></p>
<div hidden><a href="/logout"></a><img alt="wallabag logo" /><ul>
<li><div class="collapsible-header">Android app - #1</div><div class="collapsible-body">
<strong><code>leafpost</code></strong> <strong><code>leafpost</code></strong> <strong><code>-</code></strong>
<strong><code>password</code></strong> <a href="/developer/client/delete/1"></a></div></li>
</ul></div></body></html>
"""


class UnsupportedGrantError(MalformedError):
    code = "unsupported_grant_type"
    message = "grant_type must be password or refresh_token."


def setup_routes(features: Features) -> Routes:
    sign_in = features.sign_in

    @route(TOKEN, http_method=["GET", "POST"], **HIDDEN)
    async def grant_token(request: Request) -> Shape:
        given, device = await arguments_of(request.visit), request.visit.device
        if given.text("grant_type") == "password":
            refresh = (
                await sign_in.app(given.text("username"), given.text("password"), "wallabag-refresh", device)
            ).secret
        elif given.text("grant_type") == "refresh_token":
            refresh = given.text("refresh_token")
        else:
            raise UnsupportedGrantError
        access = await sign_in.exchange(refresh, "wallabag-refresh", "wallabag", device)
        return {
            "access_token": access.secret,
            "expires_in": WALLABAG_SECONDS,
            "refresh_token": refresh,
            "token_type": "bearer",
            "scope": None,
        }

    @get(f"{API}/version", **HIDDEN)
    async def get_wallabag_version() -> Response[bytes]:
        return Response(f'"{_VERSION}"'.encode(), media_type="application/json")

    @get(f"{API}/info", **HIDDEN)
    async def get_wallabag_info() -> dict[str, Any]:
        return {"appname": "wallabag", "version": _VERSION, "allowed_registration": False}

    @get(list(PAGES), media_type="text/html", **HIDDEN)
    async def get_wallabag_page() -> str:
        return _PAGE

    @get(VIEW + "{entry_id:int}", include_in_schema=False)
    async def view_entry(entry_id: PathId) -> Redirect:
        return Redirect(f"/all/{entry_id}")

    return [grant_token, get_wallabag_version, get_wallabag_info, get_wallabag_page, view_entry]
