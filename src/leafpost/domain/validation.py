"""msgspec's complaints, as errors that name the field."""

import re
from typing import Any

import msgspec

from leafpost.domain.errors import InvalidError

_PLACE = re.compile(r" - at (?:`key` in )?`\$\.?([^`]*)`$")
_NAMED_FIELD = re.compile(r"Object (contains unknown|missing required) field `(.*)`", re.DOTALL)


def field_error(error: msgspec.ValidationError, within: str = "") -> InvalidError:
    problem, path = str(error), [within]
    if place := _PLACE.search(problem):
        problem = problem[: place.start()]
        path.append(place[1])
    if named := _NAMED_FIELD.fullmatch(problem):
        problem = "This field is not known" if named[1] == "contains unknown" else "This field is required"
        path.append(named[2])
    field = ".".join(filter(None, path)) or "body"
    return InvalidError(fields={field: problem.replace("`", "") + "."})


def converted(value: Any, to: Any, field: str) -> Any:
    try:
        return msgspec.convert(value, to)
    except msgspec.ValidationError as error:
        raise field_error(error, field) from error
