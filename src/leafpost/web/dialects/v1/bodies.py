"""JSON bodies, read whatever their content type says and refused in `/v1`'s own words."""

import re
from typing import TypeVar

import msgspec
from litestar.exceptions.http_exceptions import RequestEntityTooLarge

from leafpost.domain.errors import MalformedError
from leafpost.domain.limits import REQUEST_BYTES
from leafpost.web.request import NOT_JSON, Request, decode_json

T = TypeVar("T")

_UNKNOWN_KEY = re.compile(r"Object contains unknown field `([^`]*)`")
_PLACE = re.compile(r" - at `\$\.([^`]*)`$")


async def read_body(request: Request, of: type[T]) -> T:
    try:
        body = await request.body()
    except RequestEntityTooLarge as error:
        raise MalformedError(f"body must not be larger than {REQUEST_BYTES} bytes") from error
    if not body.strip():
        raise MalformedError("body must not be empty")
    try:
        return decode_json(body, of)
    except NOT_JSON as error:
        raise MalformedError(_complaint(error)) from error


def _complaint(error: Exception) -> str:
    problem = str(error)
    if not isinstance(error, msgspec.ValidationError):
        if "trailing characters" in problem:
            return "body must only contain a single JSON value"
        return "body contains badly-formed JSON"
    if unknown := _UNKNOWN_KEY.match(problem):
        return f'body contains unknown key "{unknown[1]}"'
    place = _PLACE.search(problem)
    return "body contains incorrect JSON type" + (f' for field "{place[1]}"' if place else "")
