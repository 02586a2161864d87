"""A submission's fields, from JSON or from an HTML form."""

import io
from typing import Any
from urllib.parse import parse_qsl

import multipart

from leafpost.domain.errors import InvalidFieldError, MalformedError
from leafpost.domain.limits import FORM_BYTES
from leafpost.web.dialects.parameters import body_of
from leafpost.web.request import NOT_JSON, decode_json
from leafpost.web.visit import Visit

_HTML_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
_MOST_PARTS = 1_000


def wants_a_page(visit: Visit) -> bool:
    """Whether a browser posted a plain form and will show the answer, as opposed to a script."""
    is_a_script = "json" in visit.header(b"accept") or visit.header(b"sec-fetch-mode") not in ("", "navigate")
    return (
        visit.header(b"content-type").lower().startswith(_HTML_FORMS)
        and not is_a_script
        and not visit.header(b"x-requested-with")
    )


async def fields_of(visit: Visit) -> dict[str, Any]:
    body = await body_of(visit, FORM_BYTES)
    content_type, options = multipart.parse_options_header(visit.header(b"content-type"))
    # fetch() calls JSON text/plain, and curl calls it a form, unless they are told otherwise.
    if content_type not in _HTML_FORMS or body.lstrip().startswith(b"{"):
        try:
            return decode_json(body, dict[str, Any])
        except NOT_JSON as error:
            raise MalformedError("The body is not a JSON object.") from error
    try:
        pairs = (
            _parts(body, options.get("boundary", ""))
            if content_type == _HTML_FORMS[1]
            else _pairs(body, options.get("charset", "utf-8"))
        )
    except (ValueError, LookupError) as error:
        raise MalformedError(
            'The form cannot be read. Its page must be UTF-8, or it needs accept-charset="UTF-8".'
        ) from error
    fields: dict[str, list[str]] = {}
    for name, value in pairs:
        fields.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}


def _pairs(body: bytes, charset: str) -> list[tuple[str, str]]:
    return parse_qsl(body.decode(charset), encoding=charset, errors="strict", max_num_fields=_MOST_PARTS)


def _parts(body: bytes, boundary: str) -> list[tuple[str, str]]:
    parts = list(
        multipart.MultipartParser(io.BytesIO(body), boundary, part_limit=_MOST_PARTS, spool_limit=FORM_BYTES)
    )
    for part in parts:
        if part.filename:
            raise InvalidFieldError(
                part.name or "file", "This form takes no files. Send it without the attachment."
            )
    return [(part.name or "", part.value) for part in parts]
