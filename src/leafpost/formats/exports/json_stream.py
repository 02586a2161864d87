"""A JSON file as a stream of records, each of them bounded in size and depth."""

import re
from collections.abc import Iterator
from typing import IO, Any

import ijson

from leafpost.domain.errors import TooLargeError
from leafpost.domain.limits import EXPORT_ENTRY_BYTES, MARKUP_DEPTH
from leafpost.formats.exports.model import InvalidExportError
from leafpost.formats.exports.source import CHUNK, CutShortError, EntryTooLargeError, Source

_Events = Iterator[tuple[str, Any]]

# JavaScript leaves half of an emoji where it cuts a text, and the parser would stop there.
_HALF_PAIR = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_ESCAPE_LETTERS = "\\u0123456789abcdefABCDEF"


def records(source: Source) -> Iterator[tuple[str, Any]]:
    """The elements of the outer array under the key "", or those of an outer object's arrays under theirs."""
    with source.text() as text:
        feed = _Feed(text)
        try:
            for record in _outer(ijson.basic_parse(feed, buf_size=CHUNK)):
                feed.since_record = 0
                yield record
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            if feed.has_ended:
                raise CutShortError from error
            cause = str(error).partition("\n")[0].rstrip(".")
            raise InvalidExportError(f"The JSON can't be read past this point ({cause}).") from error


class _Feed:
    """Hands the parser UTF-8."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._held = ""
        self.since_record = 0
        self.has_ended = False

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        chunk = ""
        while not chunk:
            if self.since_record > EXPORT_ENTRY_BYTES:
                raise EntryTooLargeError
            more = self._text.read(size + len(self._held))
            self.since_record += len(more)
            if not more:
                chunk, self._held = self._held, ""
                break
            text = self._held + more
            chunk = text.rstrip(_ESCAPE_LETTERS)  # An escape must not be cut in two.
            self._held = text[len(chunk) :]
        self.has_ended = not chunk
        return (_HALF_PAIR.sub(r"\1", chunk) if "\\ud" in chunk or "\\uD" in chunk else chunk).encode()


def _outer(events: _Events) -> Iterator[tuple[str, Any]]:
    key = ""
    for event, value in events:
        if event == "map_key":
            key = value
        elif event == "start_array":
            yield from ((key, element) for element in _elements(events, 1))
        elif key and event != "end_map":
            yield key, _value(event, value, events, 1)


def _elements(events: _Events, depth: int) -> Iterator[Any]:
    for event, value in events:
        if event == "end_array":
            return
        yield _value(event, value, events, depth)


def _value(event: str, value: Any, events: _Events, depth: int) -> Any:
    # ijson's own builder has no limit on depth, and its paths take memory by the square of it.
    if depth > MARKUP_DEPTH:
        raise TooLargeError(f"The JSON is nested more than {MARKUP_DEPTH} deep.")
    if event == "start_array":
        return list(_elements(events, depth + 1))
    if event != "start_map":
        return value
    found = {}
    for event, key in events:
        if event == "end_map":
            break
        found[key] = _value(*next(events), events, depth + 1)
    return found
