"""Signing up, in and out."""

from litestar import delete, get, post
from litestar.params import JSONBody
from msgspec import Struct

from leafpost import __version__
from leafpost.features.accounts.sign_in import BrowserSession
from leafpost.features.accounts.tokens import SignedInDevice, User
from leafpost.features.catalogue import Features
from leafpost.web.api import cookies
from leafpost.web.api.envelopes import Data
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, PathId, Request


class Instance(Struct):
    version: str
    needs_setup: bool
    registration_enabled: bool
    has_summaries: bool
    user: User | None


class CsrfToken(Struct):
    csrf_token: str


class SignedIn(Struct):
    user: User
    csrf_token: str


class Login(Body):
    username: str
    password: str
    remember: bool = False


class Setup(Body):
    token: str
    username: str
    password: str


class Registration(Body):
    username: str
    password: str
    email: str | None = None


def auth_routes(features: Features) -> Routes:
    tokens, sign_up = features.tokens, features.sign_up

    async def signed_in(request: Request, opened: BrowserSession) -> Data[SignedIn]:
        await tokens.revoke(*cookies.presented(request.visit))
        cookies.start(request.visit, opened)
        return Data(SignedIn(opened.user, cookies.csrf_token(request.visit)))

    @get("/api/instance")
    async def get_instance(request: Request) -> Data[Instance]:
        """What a client needs before signing in, and the user if someone is."""
        user = request.visit.caller.user if request.visit.caller else None
        needs_setup = user is None and await sign_up.needs_setup()
        has_summaries = features.summaries.is_enabled
        return Data(Instance(__version__, needs_setup, sign_up.is_registration_open, has_summaries, user))

    @get("/api/auth/csrf")
    async def get_csrf_token(request: Request) -> Data[CsrfToken]:
        """The value for X-CSRF-Token. It changes with the session."""
        return Data(CsrfToken(cookies.csrf_token(request.visit)))

    @post("/api/auth/setup")
    async def set_up(request: Request, data: JSONBody[Setup]) -> Data[SignedIn]:
        """Create the first account, with the token of the link that the server printed."""
        return await signed_in(
            request, await sign_up.set_up(data.token, data.username, data.password, request.visit.device)
        )

    @post("/api/auth/register")
    async def register(request: Request, data: JSONBody[Registration]) -> Data[SignedIn]:
        return await signed_in(
            request, await sign_up.register(data.username, data.password, data.email, request.visit.device)
        )

    @post("/api/auth/login", status_code=200)
    async def log_in(request: Request, data: JSONBody[Login]) -> Data[SignedIn]:
        opened = await features.sign_in.browser(
            data.username, data.password, request.visit.device, data.remember
        )
        return await signed_in(request, opened)

    @post("/api/auth/logout", status_code=204)
    async def log_out(request: Request) -> None:
        await tokens.revoke(*cookies.presented(request.visit), request.visit.bearer_token)
        cookies.clear(request.visit)

    @post("/api/auth/logout-all", status_code=204)
    async def log_out_everywhere(request: Request) -> None:
        await tokens.revoke_everywhere(request.user_id)
        cookies.clear(request.visit)

    @get("/api/auth/me")
    async def get_me(request: Request) -> Data[User]:
        return Data(request.visit.signed_in().user)

    @get("/api/auth/sessions")
    async def list_sessions(request: Request) -> Data[list[SignedInDevice]]:
        return Data(await tokens.devices(request.visit.signed_in()))

    @delete("/api/auth/sessions/{session_id:int}")
    async def end_session(request: Request, session_id: PathId) -> None:
        await tokens.revoke_device(request.user_id, session_id)

    return [
        *(get_instance, get_csrf_token, set_up, register, log_in),
        *(log_out, log_out_everywhere, get_me, list_sessions, end_session),
    ]
