import re
from typing import Any

from litestar import Response, get, route

from leafpost.domain.errors import LeafpostError
from leafpost.features.accounts.sign_in import InvalidCredentialsError
from leafpost.features.catalogue import Features
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.dialects.greader.items import item_routes
from leafpost.web.dialects.greader.marking import marking_routes
from leafpost.web.dialects.greader.names import MOUNTS, paths
from leafpost.web.dialects.greader.subscriptions import subscription_routes
from leafpost.web.dialects.greader.tags import tag_routes
from leafpost.web.dialects.parameters import parameters_of
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.errors import headers_of, status_of
from leafpost.web.request import Request
from leafpost.web.visit import Visit

_LOGINS = [f"{mount}/accounts/ClientLogin" for mount in MOUNTS]
# Miniflux's spelling, which Capy Reader reads, and FreshRSS's.
_BAD_TOKEN = {"X-Reader-Google-Bad-Token": "true", "Google-Bad-Token": "true"}
_SLASHES_AFTER_MOUNT = re.compile(rf"^{re.escape(MOUNTS[1])}//+")


class GoogleReader(Dialect):
    prefixes = ("/reader/", "/accounts/", "/api/greader.php/")
    public = frozenset(
        {("GET", MOUNTS[1]), *((method, path) for method in ("GET", "POST") for path in _LOGINS)}
    )

    def __init__(self, features: Features, pictures: Pictures) -> None:
        self._features = features
        self._pictures = pictures

    def routes(self) -> Routes:
        features, pictures = self._features, self._pictures
        return [
            *_account_routes(features),
            *item_routes(features, pictures),
            *marking_routes(features),
            *subscription_routes(features, pictures),
            *tag_routes(features),
        ]

    def route_path(self, path: str) -> str:
        """People end the address with a slash, and apps add their own."""
        return _SLASHES_AFTER_MOUNT.sub(f"{MOUNTS[1]}/", path)

    async def identify(self, visit: Visit) -> None:
        """With a good header T is ignored: FeedMe sends it empty, and Reeder sends "x"."""
        if token := await _token_of(visit):
            visit.caller = await self._features.tokens.identify(token, "reader")

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        status, text, headers = status_of(error), error.message, headers_of(error)
        if isinstance(error, InvalidCredentialsError):
            text, headers = "Error=BadAuthentication", {}
        elif status == 401:
            text, headers = "Unauthorized", _BAD_TOKEN
        elif status in (409, 422, 502):
            status = 400
        return Response(text, status_code=status, headers=headers, media_type="text/plain")


async def _token_of(visit: Visit) -> str:
    scheme, _, token = visit.header(b"authorization").partition("=")
    if scheme.lower().split() == ["googlelogin", "auth"]:
        return token.strip(' "')
    return (await parameters_of(visit)).text("T") if visit.is_write else ""


def _account_routes(features: Features) -> Routes:
    @get(MOUNTS[1], include_in_schema=False)
    async def greet_reader() -> str:
        return "OK"

    @route(_LOGINS, http_method=["GET", "POST"], status_code=200, include_in_schema=False)
    async def client_login(request: Request) -> Response[Any]:
        given = await parameters_of(request.visit)
        issued = await features.sign_in.app(
            given.text("Email"), given.text("Passwd"), "reader", request.visit.device
        )
        fields = dict.fromkeys(("SID", "LSID", "Auth"), issued.secret)
        if given.text("output") == "json":
            return Response(fields, media_type="application/json")
        return Response(
            "".join(f"{name}={value}\n" for name, value in fields.items()), media_type="text/plain"
        )

    @route(paths("token"), http_method=["GET", "POST"], status_code=200, include_in_schema=False)
    async def get_write_token(request: Request) -> str:
        return await _token_of(request.visit)

    @get(paths("user-info"), include_in_schema=False)
    async def get_user_info(request: Request) -> dict[str, str]:
        user = request.visit.signed_in().user
        return {
            "userId": str(user.id),
            "userName": user.username,
            "userProfileId": str(user.id),
            "userEmail": user.email or "",
        }

    return [greet_reader, client_login, get_write_token, get_user_info]
