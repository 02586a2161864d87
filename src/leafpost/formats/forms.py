"""What a website's form must hold. `validate` needs nothing else of Leafpost to be set up."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import msgspec
from msgspec import Struct

from leafpost.formats.addresses import email_address
from leafpost.formats.text import without_controls

FormType = Literal["contact", "feedback", "newsletter", "generic"]

MOST_FIELDS = 100
_DEEPEST = 32
_REQUIRED: dict[FormType, tuple[str, ...]] = {
    "contact": ("name", "email", "message"),
    "feedback": ("message",),
    "newsletter": ("email",),
    "generic": (),
}
# `_replyto` is what forms made for Formspree call it.
USUAL_NAMES = {name: name for name in ("name", "email", "message", "service")} | {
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
    if _is_too_deep(list(given.values())):
        return [FieldError("form", f"A value may be nested at most {_DEEPEST} deep.")]
    fields = as_fields(given)
    if form_type == "generic":
        return [] if fields else [FieldError("form", "Fill in at least one field.")]
    problems = {name: f"The {name} is required." for name in _REQUIRED[form_type] if name not in fields}
    if "email" in fields and not email_address(fields["email"]):
        problems["email"] = "The email must be one valid address."
    for name, longest in _LONGEST.items():
        if len(fields.get(name, "")) > longest:
            problems[name] = f"The {name} may have at most {longest} characters."
    for name, value in _named(given):
        if name in _REQUIRED[form_type] and not isinstance(value, str):
            problems[name] = f"The {name} must be text, and given once."
    return [FieldError(*problem) for problem in problems.items()]


def as_fields(given: Mapping[str, Any]) -> dict[str, str]:
    """As text, in order, without the empty ones."""
    fields: dict[str, str] = {}
    for name, value in _named(given):
        fields[name] = f"{fields[name]}, {_as_text(value)}" if name in fields else _as_text(value)
    return fields


def _as_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(filter(None, map(_as_text, value)))
    text = (value or "") if isinstance(value, str | None) else msgspec.json.encode(value).decode()
    return without_controls(text).replace("\r\n", "\n").replace("\r", "\n").strip()


def _is_too_deep(values: list[Any]) -> bool:
    for _ in range(_DEEPEST + 1):
        nests = [each for each in values if isinstance(each, dict | list)]
        if not nests:
            return False
        values = [inner for nest in nests for inner in (nest.values() if isinstance(nest, dict) else nest)]
    return True


def _named(given: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """The values that are filled in. Another spelling of a usual name counts as it, unless that is taken."""
    filled = [(" ".join(_as_text(name).split()), value) for name, value in given.items() if _as_text(value)]
    taken = {name for name, _ in filled}
    for name, value in filled:
        usual = USUAL_NAMES.get(name.lower(), name)
        yield name if usual in taken else usual, value
        taken.add(usual)
