from typing import Any

from litestar import Response, route
from litestar.handlers import HTTPRouteHandler

from leafpost.domain import errors
from leafpost.domain.errors import LeafpostError
from leafpost.features.forms.intake import Intake
from leafpost.features.forms.settings import Form
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.dialects.forms.bodies import fields_of, look_for_json, wants_a_page
from leafpost.web.dialects.forms.pages import page
from leafpost.web.errors import headers_of, status_of
from leafpost.web.request import Request
from leafpost.web.visit import Visit

_NAMES = {
    400: "invalid_json",
    403: "origin_not_allowed",
    405: "method_not_allowed",
    413: "too_large",
    422: "validation",
    429: "rate_limited",
}
_NOT_STORED = "Your message could not be stored. Please try again in a while."
_PREFLIGHT = {"Access-Control-Allow-Methods": "POST, OPTIONS", "Access-Control-Max-Age": "86400"}


class Forms(Dialect):
    """It has whole paths from the settings in place of prefixes, and a rate limit for each."""

    prefixes = ()
    public = frozenset()
    has_general_rate_limit = False

    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self.paths = frozenset(form.path for form in intake.forms)

    def routes(self) -> Routes:
        return [self._route(form) for form in self._intake.forms]

    def is_public(self, visit: Visit) -> bool:
        return True

    async def identify(self, visit: Visit) -> None:
        """Visitors have no account."""

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        name = _NAMES.get(status_of(error), "storage_failed")
        status = {"validation": 400, "storage_failed": 500}.get(name) or status_of(error)
        message = _NOT_STORED if status == 500 else error.message
        response: Response[Any]
        if wants_a_page(visit):
            advice = "Go back in your browser: what you wrote should still be there."
            response = page(
                "That was not sent", [*(error.fields.values() or [message]), advice], status=status
            )
        elif isinstance(error, errors.InvalidError):
            details = [{"field": field, "message": problem} for field, problem in error.fields.items()]
            response = Response(
                {"error": name, "details": details}, status_code=status, media_type="application/json"
            )
        else:
            body = {"error": name} if status == 403 else {"error": name, "message": message}
            response = Response(body, status_code=status, media_type="application/json")
        response.headers.update(headers_of(error))
        return response

    def _route(self, form: Form) -> HTTPRouteHandler:
        @route(form.path, http_method=["POST", "OPTIONS"], status_code=200, include_in_schema=False)
        async def submit_form(request: Request) -> Response[Any]:
            visit, origin = request.visit, request.visit.header(b"origin")
            visit.more_headers = ((b"vary", b"Origin"),)
            await look_for_json(visit)
            self._intake.check_origin(form, origin)
            if origin:  # On refusals too, or the page's script could not read them.
                visit.more_headers += (
                    (b"access-control-allow-origin", origin.encode("latin-1")),
                    (b"access-control-expose-headers", b"Retry-After"),
                )
            if visit.method == "OPTIONS":
                asked = visit.header(b"access-control-request-headers") or "Content-Type"
                return Response(
                    None, status_code=204, headers=_PREFLIGHT | {"Access-Control-Allow-Headers": asked}
                )
            await self._intake.check_rate(form, visit.address)
            await self._intake.submit(form, await fields_of(visit))
            if not wants_a_page(visit):
                return Response({"ok": True}, media_type="application/json")
            if form.redirect:
                return Response(
                    b"", status_code=303, headers={"Location": form.redirect}, media_type="text/plain"
                )
            return page("Thank you", [_thanks(form)], back_to=origin)

        return submit_form


def _thanks(form: Form) -> str:
    if form.confirm:
        return "Please look for our e-mail, and follow its link to confirm your subscription."
    return "You are subscribed." if form.type == "newsletter" else "Your message has been received."
