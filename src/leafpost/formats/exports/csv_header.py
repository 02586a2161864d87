"""Finding a CSV's separator, its header and its product."""

import re
from collections.abc import Iterator
from io import StringIO
from itertools import islice

from msgspec import Struct

from leafpost.formats.exports.csv_layouts import COLUMNS, GENERIC, LAYOUTS, YOUTUBE
from leafpost.formats.exports.csv_rows import Row, rows
from leafpost.formats.exports.layout import Layout
from leafpost.formats.exports.values import keyword
from leafpost.formats.exports.youtube import CHANNEL_ID

_SEPARATORS = ",;\t|"
_ROWS_READ = 1_000
_ROWS_TRIED = 30
_MOST_COLUMNS = 200
_NOT_LETTERS = re.compile(r"[\W_]+")
_ADDRESS = re.compile(r"\s*https?://\S+\s*", re.IGNORECASE)


class Header(Struct):
    layout: Layout
    separator: str
    line: int
    """The rows start after it."""
    columns: dict[str, int]
    width: int


def find_header(head: str) -> Header | None:
    """The row that names the most columns we know, under the separator that shows the most."""
    found: list[Header] = []
    for separator in _SEPARATORS:
        filled = (
            row
            for row in islice(rows(StringIO(head), separator), _ROWS_READ)
            if "".join(row.cells or ()).strip()
        )
        found += _candidates(list(islice(filled, _ROWS_TRIED)), separator)
    return max(found, key=lambda header: (len(header.columns), header.line > 0), default=None)


def _candidates(first_rows: list[Row], separator: str) -> Iterator[Header]:
    for row in first_rows:
        cells = (row.cells or [])[:_MOST_COLUMNS]
        names = {
            _NOT_LETTERS.sub("", keyword(cell)): index for index, cell in reversed(list(enumerate(cells)))
        }
        if layout := next((each for each in LAYOUTS if each.fits(_with_url(names))), None):
            yield Header(layout, separator, row.line, _columns(names), len(cells))
        elif columns := _channel_columns(cells):
            yield Header(YOUTUBE, separator, row.line - 1, columns, len(cells))
            return
    if first_rows and all(_ADDRESS.fullmatch(separator.join(row.cells or ())) for row in first_rows):
        yield Header(GENERIC, separator, 0, {"url": 0}, 1)


def _with_url(names: dict[str, int]) -> dict[str, int]:
    return names | {"url": 0} if "url" in _columns(names) else names


def _columns(names: dict[str, int]) -> dict[str, int]:
    return {
        column: names[spelling]
        for column, spellings in COLUMNS.items()
        for spelling in reversed(spellings.split())
        if spelling in names
    }


def _channel_columns(cells: list[str]) -> dict[str, int]:
    """Takeout translates its header, so the first channel shows which column is which."""
    columns: dict[str, int] = {}
    for index, cell in enumerate(cells):
        if CHANNEL_ID.fullmatch(cell.strip()):
            columns.setdefault("channel", index)
        else:
            columns.setdefault("page" if "youtube.com/channel/" in cell else "title", index)
    return columns if {"channel", "page"} <= columns.keys() else {}
