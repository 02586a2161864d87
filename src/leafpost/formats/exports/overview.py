"""All that an import would take from a file, with each page once and without its stored text."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from leafpost.formats.exports.merging import merged
from leafpost.formats.exports.model import ImportedFeed, ImportedItem, Problem
from leafpost.formats.exports.reading import open_export
from leafpost.formats.urls import normalize_url


class Overview(Struct):
    format: str
    items: list[ImportedItem]
    feeds: list[ImportedFeed]
    problems: list[Problem]


def overview_of(path: Path) -> Overview:
    pages: dict[str, list[ImportedItem]] = {}
    feeds: dict[str, ImportedFeed] = {}
    problems = []
    with open_export(path) as export:
        for entry in export:
            if isinstance(entry, ImportedItem):
                pages.setdefault(normalize_url(entry.url), []).append(replace(entry, content=""))
            elif isinstance(entry, ImportedFeed):
                feeds.setdefault(entry.url, entry)
            elif isinstance(entry, Problem):
                problems.append(entry)
    return Overview(export.format, [merged(*same) for same in pages.values()], list(feeds.values()), problems)
