"""A submission's fields, from JSON or from an HTML form."""

import codecs
import io
import re
from typing import Any
from urllib.parse import parse_qsl

import multipart

from leafpost.domain.errors import InvalidFieldError, MalformedError
from leafpost.domain.limits import FORM_BYTES
from leafpost.web.dialects.parameters import body_of
from leafpost.web.request import NOT_JSON, decode_json
from leafpost.web.visit import Visit

_URL_ENCODED, _MULTIPART, _PLAIN = "application/x-www-form-urlencoded", "multipart/form-data", "text/plain"
_JSON = object()
# Python has codecs that are no character sets, and some of those take quadratic time.
_CHARSET = re.compile(r"utf-?8|(us-)?ascii|latin-?1|(iso-8859|windows)-\d+", re.IGNORECASE)


def wants_a_page(visit: Visit) -> bool:
    """Whether a browser posted a plain form and will show the answer, as opposed to a script."""
    accepted, content_type = visit.header(b"accept"), visit.header(b"content-type").lower()
    is_a_form = content_type.startswith((_URL_ENCODED, _MULTIPART)) or (
        content_type.startswith(_PLAIN) and "text/html" in accepted
    )
    is_a_script = (
        visit.parameters is _JSON
        or "json" in accepted
        or visit.header(b"sec-fetch-mode") not in ("", "navigate")
        or visit.header(b"x-requested-with").lower() == "xmlhttprequest"
    )
    return is_a_form and not is_a_script


async def look_for_json(visit: Visit) -> None:
    """curl calls JSON a form unless told otherwise. Its start gives it away, in time for any refusal."""
    if not wants_a_page(visit):
        return
    receive, unread = visit.receive, [await visit.receive()]

    async def from_the_start() -> Any:
        return unread.pop() if unread else await receive()

    visit.receive = from_the_start
    if _starts_as_json(unread[0].get("body", b"")):
        visit.parameters = _JSON


async def fields_of(visit: Visit) -> dict[str, Any]:
    body = await body_of(visit, FORM_BYTES)
    content_type, options = multipart.parse_options_header(visit.header(b"content-type"))
    if content_type in (_URL_ENCODED, _MULTIPART) and not _starts_as_json(body):
        return _form_fields(body, content_type, options)
    if wants_a_page(visit) and content_type == _PLAIN:
        raise MalformedError('The form cannot be read. Its page must leave out enctype="text/plain".')
    try:
        return decode_json(body, dict[str, Any])
    except NOT_JSON as error:
        raise MalformedError("The body is not a JSON object.") from error


def _starts_as_json(body: bytes) -> bool:
    """A form would have these characters percent-encoded."""
    return body.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"["))


def _form_fields(body: bytes, content_type: str, options: dict[str, str]) -> dict[str, Any]:
    try:
        pairs = _parts(body, options) if content_type == _MULTIPART else _pairs(body, options)
    except (UnicodeError, LookupError) as error:
        raise MalformedError(
            'The form cannot be read. Its page must be UTF-8, or it needs accept-charset="UTF-8".'
        ) from error
    except ValueError as error:
        raise MalformedError("The form cannot be read: its parts are damaged or cut short.") from error
    fields: dict[str, list[str]] = {}
    for name, value in pairs:
        if value:
            fields.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}


def _pairs(body: bytes, options: dict[str, str]) -> list[tuple[str, str]]:
    charset = _known(options.get("charset", ""))
    return parse_qsl(body.decode(charset), encoding=charset, errors="strict")


def _parts(body: bytes, options: dict[str, str]) -> list[tuple[str, str]]:
    parts = list(
        multipart.MultipartParser(
            io.BytesIO(body), options.get("boundary", ""), part_limit=FORM_BYTES, spool_limit=FORM_BYTES
        )
    )
    for part in parts:
        if part.filename:
            raise InvalidFieldError(
                part.name or "file", "This form takes no files. Send it without the attachment."
            )
    return [(part.name or "", part.raw.decode(_known(part.charset))) for part in parts]


def _known(charset: str) -> str:
    return charset if _CHARSET.fullmatch(charset) else "utf-8"
