"""What a website's form must hold. `validate` needs nothing else of Leafpost to be set up."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec
from msgspec import Struct

from leafpost.formats.addresses import email_address
from leafpost.formats.text import without_controls

FormType = Literal["contact", "feedback", "newsletter", "generic"]

MOST_FIELDS = 100
_REQUIRED: dict[FormType, tuple[str, ...]] = {
    "contact": ("name", "email", "message"),
    "feedback": ("message",),
    "newsletter": ("email",),
    "generic": (),
}
# `_replyto` is what forms made for Formspree call it.
_KNOWN = {name: name for name in ("name", "email", "message", "service")} | {
    "e-mail": "email",
    "_replyto": "email",
}
_LONGEST = {"name": 200, "service": 100}


class FieldError(Struct):
    field: str
    message: str


def validate(given: Mapping[str, Any], form_type: FormType) -> list[FieldError]:
    """Every problem with a submission, or an empty list."""
    if len(given) > MOST_FIELDS:
        return [FieldError("form", f"A form may have at most {MOST_FIELDS} fields.")]
    fields = as_fields(given)
    if form_type == "generic":
        return [] if fields else [FieldError("form", "Fill in at least one field.")]
    problems = {name: f"The {name} is required." for name in _REQUIRED[form_type] if name not in fields}
    if "email" in fields and not email_address(fields["email"]):
        problems["email"] = "The email must be one valid address."
    for name, longest in _LONGEST.items():
        if len(fields.get(name, "")) > longest:
            problems[name] = f"The {name} may have at most {longest} characters."
    for name in _REQUIRED[form_type]:
        if not isinstance(given.get(name), str | None):
            problems[name] = f"The {name} must be text."
    return [FieldError(*problem) for problem in problems.items()]


def as_fields(given: Mapping[str, Any]) -> dict[str, str]:
    """As text, in order, without the empty ones. The usual names are known in any letter case."""
    fields: dict[str, str] = {}
    for typed, value in given.items():
        name = " ".join(without_controls(typed).split())
        known = _KNOWN.get(name.lower(), name)
        name = name if known != name and (known in given or known in fields) else known
        if text := without_controls(_as_text(value).replace("\r\n", "\n")).strip():
            fields[name] = f"{fields[name]}, {text}" if name in fields else text
    return fields


def _as_text(value: Any) -> str:
    if isinstance(value, str | None):
        return value or ""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(filter(None, value))
    return msgspec.json.encode(value).decode()
