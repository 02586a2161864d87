"""The description of `/api`."""

from functools import cache
from typing import Any

import msgspec
from litestar import Litestar, Request, Response, get
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, SecurityScheme

from leafpost import __version__
from leafpost.domain.events import ArticlesAdded, ArticlesMarked, ArticleUpdated
from leafpost.features.modules.configs import CONFIGS
from leafpost.web.api.cookies import SESSION
from leafpost.web.api.envelopes import Failure
from leafpost.web.dialect import Routes

OPENAPI = OpenAPIConfig(
    title="Leafpost",
    version=__version__,
    # Litestar's own documentation routes go under no dialect's prefix, so they are never served.
    path="/unserved",
    render_plugins=[],
    use_handler_docstrings=True,
    operation_id_creator=lambda handler, *_: handler.handler_name,
    components=Components(
        security_schemes={
            "bearer": SecurityScheme(type="http", scheme="bearer"),
            "session": SecurityScheme(
                type="apiKey",
                name=SESSION,
                security_scheme_in="cookie",
                description="A write also needs the X-CSRF-Token header, from GET /api/auth/csrf.",
            ),
        }
    ),
    security=[{"bearer": []}, {"session": []}],
)
_REFERENCE = "#/components/schemas/{name}"
_PREFER = {"name": "Prefer", "in": "header", "required": False, "schema": {"type": "string"}}

Public = frozenset[tuple[str, str]]


def document_of(app: Litestar, public: Public) -> bytes:
    document = app.openapi_schema.to_schema()
    # No route names these, but clients meet them: in errors, module configs and events.
    _, unrouted = msgspec.json.schema_components(
        [Failure, *CONFIGS.values(), ArticlesAdded, ArticlesMarked, ArticleUpdated], ref_template=_REFERENCE
    )
    schemas = document["components"]["schemas"] = unrouted | document["components"]["schemas"]
    for body in _body_types(app):
        if body.__struct_config__.forbid_unknown_fields:
            schemas[body.__name__]["additionalProperties"] = False
    failure = {"application/json": {"schema": {"$ref": _REFERENCE.format(name="Failure")}}}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            if (method.upper(), path) in public:
                operation["security"] = []
            if operation["responses"].keys() >= {"200", "202"}:
                operation.setdefault("parameters", []).append(_PREFER)
            operation["responses"].pop("400", None)  # Litestar's shape, which we never send.
            operation["responses"]["default"] = {"description": "An error", "content": failure}
    return msgspec.json.encode(document)


def _body_types(app: Litestar) -> list[Any]:
    return [
        handler.parsed_data_field.annotation
        for route in app.routes
        for handler in getattr(route, "route_handlers", ())
        if handler.parsed_data_field and handler.resolve_include_in_schema()
    ]


def openapi_routes(public: Public) -> Routes:
    described = cache(document_of)

    @get("/api/openapi.json", include_in_schema=False)
    async def describe(request: Request[Any, Any, Any]) -> Response[bytes]:
        return Response(described(request.app, public), media_type="application/json")

    return [describe]
