"""A request's arguments, whether they come as JSON, as a form or in the query."""

from typing import Any

from leafpost.domain.errors import MalformedError
from leafpost.domain.limits import REQUEST_BYTES
from leafpost.domain.validation import converted
from leafpost.web.dialects.parameters import body_of, parameters_of, whole_number
from leafpost.web.request import NOT_JSON, decode_json
from leafpost.web.visit import Visit

_FLAGS = {"1": True, "true": True, "0": False, "false": False}
_MOST_TAGS = 100


class Arguments:
    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values

    def text(self, name: str) -> str:
        value = self.values.get(name)
        if isinstance(value, dict | list):
            raise MalformedError(f"{name} must be text.")
        return "" if value is None else str(value)

    def flag(self, name: str) -> bool | None:
        """None for anything else, such as the -1 that means "either"."""
        return _FLAGS.get(self.text(name).lower())

    def number(self, name: str) -> int | None:
        return whole_number(text, name) if (text := self.text(name)) else None

    def tags(self) -> list[str]:
        given = self.values.get("tags")
        typed = (
            converted(given, list[str], "tags") if isinstance(given, list) else self.text("tags").split(",")
        )
        names = [name.strip() for name in typed if name.strip()]
        if len(names) > _MOST_TAGS:
            raise MalformedError(f"A request may name at most {_MOST_TAGS} tags.")
        return names


async def arguments_of(visit: Visit, limit: int = REQUEST_BYTES) -> Arguments:
    given = await parameters_of(visit, limit)
    values: dict[str, Any] = {name: given.text(name) for name in given}
    if "json" in visit.header(b"content-type") and (body := (await body_of(visit, limit)).strip()):
        try:
            values |= decode_json(body, dict[str, Any])
        except NOT_JSON as error:
            raise MalformedError("The body is not a JSON object.") from error
    return Arguments(values)
