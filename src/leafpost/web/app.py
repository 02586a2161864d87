"""The dialects, their routes and the web app, as one ASGI application."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from litestar import Litestar, Response
from litestar.exceptions import HTTPException, MethodNotAllowedException

from leafpost.domain.errors import SetupError
from leafpost.domain.limits import REQUEST_BYTES
from leafpost.features.catalogue import Features
from leafpost.features.forms.settings import Form
from leafpost.web.api.dialect import Api
from leafpost.web.api.openapi import OPENAPI
from leafpost.web.dialect import Dialect
from leafpost.web.dialects.digests import DigestLinks
from leafpost.web.dialects.fever.dialect import Fever
from leafpost.web.dialects.forms.dialect import Forms
from leafpost.web.dialects.forms.links import FormLinks
from leafpost.web.dialects.greader.dialect import GoogleReader
from leafpost.web.dialects.metrics import Prometheus
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.dialects.shared.dialect import SharedLabels
from leafpost.web.dialects.v1.dialect import V1
from leafpost.web.dialects.wallabag.dialect import Wallabag
from leafpost.web.dialects.websub import WebSub
from leafpost.web.errors import as_expected
from leafpost.web.middleware.gate import Gate
from leafpost.web.request import Request
from leafpost.web.settings import WebSettings
from leafpost.web.web_app import WebApp


def create_web(features: Features, settings: WebSettings) -> Gate:
    pictures = Pictures(features, settings)
    dialects = [
        Api(features),
        V1(features, pictures, settings),
        pictures,
        GoogleReader(features, pictures),
        Fever(features, pictures),
        Wallabag(features, pictures),
        WebSub(features.hub_callbacks),
        SharedLabels(features.public_shares),
        DigestLinks(features.digests),
        Prometheus(features.metrics, settings.metrics_token),
    ]
    dialects.append(FormLinks(features.subscribers))
    if features.intake.forms:
        _check_paths(features.intake.forms, dialects)
        dialects.append(Forms(features.intake))
    meter = features.meter if settings.metrics_token else None
    return Gate(dialects, route_table(dialects), _send_error, WebApp(), features.limiter, meter, settings)


def route_table(dialects: Sequence[Dialect]) -> Litestar:
    return Litestar(
        [route for dialect in dialects for route in dialect.routes()],
        request_class=Request,
        request_max_body_size=REQUEST_BYTES,
        exception_handlers={Exception: _render_error},
        openapi_config=OPENAPI,
        logging_config=None,
    )


def _check_paths(forms: Sequence[Form], dialects: Sequence[Dialect]) -> None:
    routes = route_table(dialects)
    for number, form in enumerate(forms):
        is_above_ours = any(route.path.startswith(f"{form.path}/") for route in routes.routes)
        spellings = {dialect.route_path(form.path) for dialect in dialects}
        is_ours = any(method for path in spellings for method in _allowed_methods(routes, path))
        if is_ours or is_above_ours or f"{form.path}/".startswith("/assets/"):
            raise SetupError(
                f"forms[{number}].path is {form.path}, which Leafpost itself uses. Choose another."
            )


def _render_error(request: Any, error: Exception) -> Response[Any]:
    dialect: Dialect = request.scope["dialect"]
    response = dialect.render_error(as_expected(error), request.visit)
    if isinstance(error, MethodNotAllowedException):
        response.set_header("Allow", ", ".join(_allowed_methods(request.app, request.visit.path)))
    return response


def _allowed_methods(routes: Litestar, path: str) -> Iterator[str]:
    for method in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"):
        with suppress(HTTPException):
            routes.asgi_router.handle_routing(path.rstrip("/"), method)
            yield method


async def _send_error(error: Exception, scope: Any, receive: Any, send: Any) -> None:
    request = Request(scope, receive, send)
    await _render_error(request, error).to_asgi_response(None, request)(scope, receive, send)
