"""Single values as exports, spreadsheets and people write them. Each takes whatever JSON can hold."""

import ast
import json
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from typing import Any

from leafpost.domain.errors import InvalidError
from leafpost.domain.limits import NAME_CHARACTERS, PAGE_BYTES, in_words
from leafpost.formats.dates import parse_date
from leafpost.formats.text import one_line, without_controls

_TITLE_CHARACTERS = 1_000
_LIST_CHARACTERS = 50_000
_TRUE = "true 1 1.0 yes y x ✓ vrai wahr verdadero verdadeiro vero waar sant sand tosi prawda истина oui ja sí"
_FALSE = "false 0 0.0 no n faux falsch falso onwaar falskt falsk usann epätosi fałsz ложь non nein"
_FLAGS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(["", *_FALSE.split()], False)
_NUMBER = re.compile(r"[0-9]{1,20}(?:[.,][0-9]{1,20})?(?:e[+-]?[0-9]{1,2})?")
_GROUPED = re.compile(r"([0-9]{1,3}(?:[,.'’\s][0-9]{3}){2,6})(?:[.,][0-9]{1,2})?")
# Spreadsheets count days from the end of 1899. These are the years 1982 to 2118.
_SERIAL_DAYS = range(30_000, 80_000)
_SERIAL_EPOCH = 25_569


class UnreadableValueError(InvalidError):
    """The link goes in without this value."""


def at(value: Any, *path: str | int) -> Any:
    """What lies at the end of a path, or None where the shape is another."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def text(value: Any) -> str:
    if isinstance(value, str):
        return (value if value.isprintable() else without_controls(value)).strip()
    return str(value) if type(value) in (int, Decimal) else ""


def title(value: Any) -> str:
    return _line(value, _TITLE_CHARACTERS)


def name(value: Any) -> str:
    return _line(value, NAME_CHARACTERS)


def quoted(value: Any) -> str:
    return f"“{one_line(text(value), 80)}”"


def keyword(value: Any) -> str:
    return unicodedata.normalize("NFKC", name(value)).casefold().rstrip(".")


def paragraphs(*parts: Any) -> str:
    return "\n\n".join(filter(None, map(text, parts)))


def content(value: Any) -> str:
    html = text(value)
    if len(html) > PAGE_BYTES:
        raise UnreadableValueError(f"The stored text is larger than {in_words(PAGE_BYTES)}.")
    return html


def flag(value: Any) -> bool:
    found = value if isinstance(value, bool) else _FLAGS.get(keyword(value))
    if found is None:
        raise UnreadableValueError(f"{quoted(value)} is neither true nor false.")
    return found


def number(value: Any) -> float | None:
    written = keyword(value)
    if grouped := _GROUPED.fullmatch(written):
        written = re.sub(r"\D", "", grouped[1])
    return float(written.replace(",", ".")) if _NUMBER.fullmatch(written) else None


def percentage(value: Any) -> float:
    return min((number(value) or 0) / 100, 1)


def moment(value: Any) -> int | None:
    """Unix seconds, from a date in words, a spreadsheet's day number, or an epoch time in any unit."""
    count = number(value)
    if count == 0 or not text(value):
        return None
    if count and int(count) in _SERIAL_DAYS:
        return round((count - _SERIAL_EPOCH) * 86_400)
    if count and 1e8 <= count < 1e20:
        seconds = int(count)
        while seconds >= 1e11:
            seconds //= 1000
        return seconds
    if (found := parse_date(text(value))) is None:
        raise UnreadableValueError(f"{quoted(value)} is not a date. Write it as 2024-03-01.")
    return found


def split(value: Any, separators: str = ",") -> list[Any]:
    """The names in a list, in a list written as JSON or Python, or between separators."""
    if isinstance(value, list):
        return value
    written = text(value)[:_LIST_CHARACTERS]
    if written.startswith("["):
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(found := read(written), list):
                    return found
    return re.split(f"[{separators}]", written)


def labels(names: Iterable[Any]) -> list[str]:
    distinct: dict[str, str] = {}
    for label in filter(None, map(name, names)):
        distinct.setdefault(label.casefold(), label)
    return list(distinct.values())


def _line(value: Any, limit: int) -> str:
    line = one_line(text(value), limit)
    return line if line.isascii() else unicodedata.normalize("NFC", line)[:limit]
