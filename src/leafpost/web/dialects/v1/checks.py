"""Refusals in `/v1`'s own words."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from leafpost.domain.errors import InvalidError, LeafpostError, MalformedError
from leafpost.web.request import LARGEST_ID, Request

HIDDEN: dict[str, Any] = {"include_in_schema": False}
Shape = dict[str, Any]

_FLAGS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}
_SHORTEST_PASSWORD = 8
_PAGE_SIZE, _LARGEST_PAGE, _MOST_SKIPPED = 20, 100, 10_000


def require(*rules: tuple[str, object, str]) -> None:
    """Each rule is a field, what must be true, and the complaint. A field gets its first complaint."""
    problems: dict[str, str] = {}
    for field, holds, complaint in rules:
        if not holds:
            problems.setdefault(field, complaint)
    if problems:
        raise InvalidError(fields=problems)


def password_is_long_enough(password: str) -> tuple[str, bool, str]:
    holds = len(password.encode()) >= _SHORTEST_PASSWORD
    return "password", holds, f"must be at least {_SHORTEST_PASSWORD} bytes long"


@contextmanager
def reworded(field: str, complaints: Mapping[type[LeafpostError], str]) -> Iterator[None]:
    """Turn a feature's error into a 422 on a field. The first kind that fits decides."""
    try:
        yield
    except tuple(complaints) as error:
        complaint = next(text for kind, text in complaints.items() if isinstance(error, kind))
        raise InvalidError(fields={field: complaint}) from error


class Query:
    def __init__(self, request: Request) -> None:
        self._values = request.query_params

    def text(self, name: str) -> str:
        return str(self._values.get(name, ""))

    def flag(self, name: str) -> bool | None:
        text = self.text(name).lower()
        if text and text not in _FLAGS:
            raise _invalid(name, "must be true or false")
        return _FLAGS.get(text)

    def number(self, name: str, most: int = LARGEST_ID) -> int | None:
        text = self.text(name)
        if text and not (text.isascii() and text.isdigit() and len(text) < 20 and 0 < int(text) <= most):
            raise _invalid(
                name, "must be a positive integer" if most == LARGEST_ID else f"must be between 1 and {most}"
            )
        return int(text) if text else None

    def time(self, name: str) -> int | None:
        if not (text := self.text(name)):
            return None
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = None
        if moment is None or moment.tzinfo is None:
            raise _invalid(name, "must be an RFC3339 timestamp")
        return int(moment.timestamp())

    def page(self) -> tuple[int, int]:
        page, size = self.number("page") or 1, self.number("page_size", _LARGEST_PAGE) or _PAGE_SIZE
        if (page - 1) * size > _MOST_SKIPPED:
            raise _invalid(
                "page",
                f"must not skip more than {_MOST_SKIPPED} records; narrow the query or raise page_size",
            )
        return page, size


def _invalid(name: str, complaint: str) -> MalformedError:
    return MalformedError(f"invalid {name} parameter: {complaint}")
