"""Exports in CSV, as products write them and as spreadsheets save them again."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from leafpost.domain.errors import LeafpostError
from leafpost.formats.exports.csv_header import Header, find_header
from leafpost.formats.exports.csv_layouts import GENERIC, LEAFPOST, WALLABAG
from leafpost.formats.exports.csv_rows import rows
from leafpost.formats.exports.layout import Record
from leafpost.formats.exports.model import Entry, Problem
from leafpost.formats.exports.source import CutShortError, Reading, Source
from leafpost.formats.exports.values import UnreadableValueError, quoted, text

# With dots, the day always comes first.
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})[/-]([0-9]{1,2})[/-]([0-9]{4}|[0-9]{2})(?![0-9])(.*)")
_FORMULA_GUARD = re.compile(r"\A'(?=[=+\-@\t\r\n])")
_OPEN_ENDED = ("url", "title", "labels", "note", "excerpt")
_WALLABAG_ADVICE = "wallabag's CSV holds no states or highlights. Import its JSON export to get them."


def recognize_csv(source: Source) -> Reading | None:
    header = find_header(source.head())
    return None if header is None else Reading(header.layout.name, _Table(source, header).entries)


class _Table:
    def __init__(self, source: Source, header: Header) -> None:
        self._source = source
        self._header = header

    def entries(self) -> Iterator[Entry]:
        layout = self._header.layout
        if layout is WALLABAG:
            yield Problem(f"line {self._header.line}", _WALLABAG_ADVICE, is_kept=True)
        if "saved_at" in layout.fields:
            layout = replace(layout, fields={**layout.fields, "saved_at": self._date})
        line = self._header.line
        try:
            for line, found in self._records():
                if isinstance(found, str):
                    yield Problem(f"line {line}", found)
                else:
                    yield from layout.entries(found, f"line {line}")
        except LeafpostError as error:
            yield Problem(f"after line {line}", error.message)

    def _records(self) -> Iterator[tuple[int, Record | str]]:
        """Each row's line, with its record or with what is wrong."""
        header = self._header
        are_rows_full = header.layout is not GENERIC
        with self._source.text() as stream:
            for row in rows(stream, header.separator):
                if row.line <= header.line:
                    continue
                if row.cells is None:
                    yield (
                        row.line,
                        "A quotation mark is not closed." if row.is_ended else CutShortError.message,
                    )
                elif "".join(row.cells).strip():
                    is_short = len(row.cells) <= max(header.columns.values())
                    is_cut = is_short and are_rows_full and not row.is_ended
                    yield row.line, CutShortError.message if is_cut else self._record(row.cells)
                    are_rows_full &= not is_short

    def _record(self, cells: list[str]) -> Record | str:
        header = self._header
        if "".join(cells[header.width :]).strip():
            # A person who types a list leaves commas in its last column unquoted.
            last = header.width - 1
            if header.layout is not GENERIC or last not in map(header.columns.get, _OPEN_ENDED):
                return f"The row has more cells than the header. Quote text that holds “{header.separator}”."
            space = "" if header.columns["url"] == last else " "
            cells = [*cells[:last], f"{header.separator}{space}".join(cells[last:])]
        if header.layout is LEAFPOST:
            cells = [_FORMULA_GUARD.sub("", cell) for cell in cells]
        return {name: cells[index] for name, index in header.columns.items() if index < len(cells)}

    def _date(self, record: Record) -> str:
        written = text(record.get("saved_at"))
        found = _NUMERIC_DATE.fullmatch(written)
        if not found or max(int(found[1]), int(found[2])) > 12 or int(found[1]) == int(found[2]):
            return written
        if self._is_day_first is None:
            raise UnreadableValueError(
                f"The date {quoted(written)} may have its day or its month first. Write it as 2024-03-01."
            )
        first, second, year, rest = found.groups()
        return f"{first}.{second}.{year}{rest}" if self._is_day_first else f"{second}.{first}.{year}{rest}"

    @cached_property
    def _is_day_first(self) -> bool | None:
        """What the whole column shows; None if it shows neither order, or both."""
        orders = {True} if self._header.layout is WALLABAG else set()
        with suppress(LeafpostError):  # The pass that reads the entries reports it.
            for _, record in self._records():
                found = isinstance(record, dict) and _NUMERIC_DATE.fullmatch(text(record.get("saved_at")))
                if found and (int(found[1]) > 12) != (int(found[2]) > 12):
                    orders.add(int(found[1]) > 12)
        return orders.pop() if len(orders) == 1 else None
