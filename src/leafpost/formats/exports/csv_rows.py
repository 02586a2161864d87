"""The rows of a CSV with their line numbers. A quote that is never closed costs only its own row."""

import csv
from collections.abc import Iterator
from functools import partial
from typing import IO

from msgspec import Struct

from leafpost.domain.limits import EXPORT_ENTRY_BYTES
from leafpost.formats.exports.source import EntryTooLargeError


class Row(Struct):
    line: int
    cells: list[str] | None
    """None where a quote is left open."""
    is_ended: bool
    """By a line break, which the last row of a file that is cut short lacks."""


def rows(text: IO[str], separator: str) -> Iterator[Row]:
    csv.field_size_limit(2 * EXPORT_ENTRY_BYTES)
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    lines = _Lines(text)
    number = 1

    def is_whole(taken: list[str]) -> bool:
        try:
            list(parse(taken, strict=True))
        except csv.Error:
            return False
        return True

    for cells in parse(lines):
        taken, has_run_out = lines.take()
        if (len(taken) == 1 and not has_run_out) or is_whole(taken):
            yield Row(number, cells, taken[-1].endswith("\n"))
        else:
            for offset, line in enumerate(taken):
                yield Row(
                    number + offset, next(parse([line])) if is_whole([line]) else None, line.endswith("\n")
                )
        number += len(taken)


class _Lines:
    """Remembers the lines of the row being read, and cuts off a row that outgrows the limit."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._taken: list[str] = []
        self._size = 0
        self._has_run_out = False

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._text.readline(EXPORT_ENTRY_BYTES) if self._size < EXPORT_ENTRY_BYTES else ""
        if len(line) == EXPORT_ENTRY_BYTES:
            raise EntryTooLargeError
        if not line:
            self._has_run_out = True
            raise StopIteration
        self._taken.append(line)
        self._size += len(line) + 64  # A short line weighs more than its characters.
        return line

    def take(self) -> tuple[list[str], bool]:
        taken = self._taken, self._has_run_out
        self._taken, self._size, self._has_run_out = [], 0, False
        return taken
