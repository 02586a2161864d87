"""Knowing one file by its content."""

import re
from collections.abc import Iterator
from functools import partial

from leafpost.domain.limits import OPML_BYTES
from leafpost.formats.exports.bookmarks import recognize_bookmarks
from leafpost.formats.exports.csv_files import recognize_csv
from leafpost.formats.exports.json_files import recognize_json
from leafpost.formats.exports.model import (
    Entry,
    ImportedFeed,
    InvalidExportError,
    Problem,
    UnknownFormatError,
)
from leafpost.formats.exports.source import Reading, Source
from leafpost.formats.opml import InvalidOpmlError, Opml, parse_opml

_WHAT_WE_READ = (
    "Leafpost reads its own ZIP and CSV; exports from Pocket, Instapaper, Omnivore, wallabag, "
    "Readwise Reader, Raindrop, Pinboard, Karakeep, Readability and Delicious; starred items from "
    "FreshRSS, Inoreader, Feedly, Feedbin and Miniflux; bookmarks as Netscape HTML or as Firefox's or "
    "Chrome's JSON; YouTube subscriptions; OPML; and any CSV with a URL column."
)
_JSON = re.compile(r'\[\s*+(?:[\[\]{"]|null|[0-9]++\s*+,)|\{\s*+["}]')
_OPML = re.compile(r"<opml\b", re.IGNORECASE)


def unknown_format(cause: str) -> UnknownFormatError:
    return UnknownFormatError(f"{cause} {_WHAT_WE_READ}")


def recognize(source: Source) -> Reading | None:
    head = source.head().lstrip()
    if _JSON.match(head):
        return recognize_json(source)
    if not head.startswith("<"):
        return recognize_csv(source)
    if _OPML.search(head):
        _opml(source)
        return Reading("opml", partial(_feeds, source))
    return recognize_bookmarks(source)


def _opml(source: Source) -> Opml:
    try:
        return parse_opml(source.read(OPML_BYTES + 1))
    except InvalidOpmlError as error:
        raise InvalidExportError(error.message) from error


def _feeds(source: Source) -> Iterator[Entry]:
    opml = _opml(source)
    yield from (ImportedFeed(feed.url, feed.title, feed.folder) for feed in opml.feeds)
    yield from (Problem(skipped.url, skipped.reason) for skipped in opml.skipped)
