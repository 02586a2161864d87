from typing import Any

from litestar import delete, post

from leafpost.domain.clock import moment
from leafpost.features.catalogue import Features
from leafpost.web.dialect import Routes
from leafpost.web.dialects.v1.bodies import read_body
from leafpost.web.dialects.v1.checks import password_is_long_enough, require
from leafpost.web.request import Body, Request

TOKENS = "/v1/tokens/authentication"
COOKIE = "auth_token"


class TokenRequest(Body):
    email: str | None = None
    password: str | None = None

    def checked(self) -> tuple[str, str]:
        email, password = self.email or "", self.password or ""
        require(
            ("email", email, "must be provided"),
            ("password", password, "must be provided"),
            password_is_long_enough(password),
        )
        return email, password


def token_routes(features: Features) -> Routes:
    @post(TOKENS, include_in_schema=False)
    async def create_token(request: Request) -> dict[str, Any]:
        email, password = (await read_body(request, TokenRequest)).checked()
        issued = await features.sign_in.bearer(email, password, request.visit.device)
        # Another site must not be able to sign the browser in to an account of its own.
        if not request.visit.is_from_another_origin:
            request.visit.set_cookie(COOKIE, issued.secret, features.tokens.idle_seconds)
        return {"authentication_token": {"token": issued.secret, "expiry": moment(issued.expires_at)}}

    @delete(TOKENS, status_code=200, include_in_schema=False)
    async def delete_token(request: Request) -> dict[str, str]:
        await features.tokens.revoke(request.visit.bearer_token or request.visit.cookies.get(COOKIE))
        request.visit.set_cookie(COOKIE, "")
        return {"message": "successfully logged out"}

    return [create_token, delete_token]
