from typing import Any

from litestar import delete, post
from litestar.params import JSONBody

from leafpost.domain.clock import moment
from leafpost.features.catalogue import Features
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, Request

TOKENS = "/v1/tokens/authentication"


class TokenRequest(Body):
    email: str
    password: str


def token_routes(features: Features) -> Routes:
    @post(TOKENS, include_in_schema=False)
    async def create_token(request: Request, data: JSONBody[TokenRequest]) -> dict[str, Any]:
        issued = await features.sign_in.bearer(data.email, data.password, request.visit.device)
        return {"authentication_token": {"token": issued.secret, "expiry": moment(issued.expires_at)}}

    @delete(TOKENS, status_code=200, include_in_schema=False)
    async def delete_token(request: Request) -> dict[str, str]:
        await features.tokens.revoke(request.visit.bearer_token)
        return {"message": "successfully logged out"}

    return [create_token, delete_token]
