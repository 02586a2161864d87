"""The links in a newsletter's mail, and the gateway's health check.

A link only shows a button: mail scanners open every link, and must neither confirm nor unsubscribe anyone.
"""

from typing import Any

from litestar import Response, get, route

from leafpost.domain.errors import LeafpostError
from leafpost.features.accounts.tokens import SECRET_CHARACTERS
from leafpost.features.forms.sending import CONFIRM_PATH, UNSUBSCRIBE_PATH
from leafpost.features.forms.subscribers import LinkExpiredError, Subscribers
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.dialects.forms.pages import page
from leafpost.web.errors import status_of
from leafpost.web.request import Request
from leafpost.web.visit import Visit

_HEALTH = "/health"
_BOTH: dict[str, Any] = {"http_method": ["GET", "POST"], "status_code": 200, "include_in_schema": False}


class FormLinks(Dialect):
    prefixes = (f"{CONFIRM_PATH}/", f"{UNSUBSCRIBE_PATH}/", f"{_HEALTH}/")
    public = frozenset(
        {
            ("GET", _HEALTH),
            *((method, path) for method in ("GET", "POST") for path in (CONFIRM_PATH, UNSUBSCRIBE_PATH)),
        }
    )

    def __init__(self, subscribers: Subscribers) -> None:
        self._subscribers = subscribers

    def routes(self) -> Routes:
        @get(_HEALTH, include_in_schema=False)
        async def health() -> dict[str, str]:
            return {"status": "ok"}

        @route(CONFIRM_PATH, **_BOTH)
        async def confirm_subscription(request: Request) -> Response[str]:
            token = _token(request)
            if not request.visit.is_write:
                return page("Confirm your subscription", [], button="Confirm")
            await self._subscribers.confirm(token)
            return page("You are subscribed", ["Thank you."])

        @route(UNSUBSCRIBE_PATH, **_BOTH)
        async def leave_list(request: Request) -> Response[str]:
            token = _token(request)
            if not request.visit.is_write:
                return page("Leave this newsletter?", [], button="Unsubscribe")
            await self._subscribers.unsubscribe(token)
            return page("You are unsubscribed", ["Your address is no longer on the list."])

        return [health, confirm_subscription, leave_list]

    async def identify(self, visit: Visit) -> None:
        """The token in the link is all that it takes."""

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        return page("That did not work", [error.message], status=status_of(error))


def _token(request: Request) -> str:
    token = str(request.query_params.get("token", ""))
    # A link that a mail program has cut short must not look as if it had worked.
    if len(token) != SECRET_CHARACTERS or not token.isalnum():
        raise LinkExpiredError
    return token
