"""Exports in JSON: knowing them by their keys, and finding their records."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from leafpost.domain.errors import LeafpostError
from leafpost.formats.exports import json_layouts
from leafpost.formats.exports.json_stream import records
from leafpost.formats.exports.layout import Layout, Record
from leafpost.formats.exports.model import Entry, Problem
from leafpost.formats.exports.source import Reading, Source
from leafpost.formats.exports.values import at, listed, name, text

_RECORDS_TRIED = 1_000


def recognize_json(source: Source) -> Reading | None:
    for key, record in islice(records(source), _RECORDS_TRIED):
        for layout in json_layouts.LAYOUTS.get(key, ()):
            if layout.fits(record):
                return Reading(layout.name, partial(json_entries, source, layout, key))
    return None


def json_entries(source: Source, layout: Layout, key: str) -> Iterator[Entry]:
    find = _FINDERS.get(layout.name, _under)
    count = 0
    try:
        for count, record in enumerate(find(source, key), start=1):
            yield from layout.entries(record, f"entry {count}")
    except LeafpostError as error:
        yield Problem(f"entry {count + 1}", error.message)


def _under(source: Source, key: str) -> Iterator[Any]:
    return (record for found, record in records(source) if found == key)


def _filed(record: Any, folders: list[Any]) -> Any:
    return record | {"folders": folders} if isinstance(record, dict) else record


def _karakeep(source: Source, key: str) -> Iterator[Any]:
    names = {}
    with suppress(LeafpostError):  # The second pass reports it, after the bookmarks that are whole.
        for each in _under(source, "lists"):
            names[text(at(each, "id"))] = name(at(each, "name"))
    for record in _under(source, key):
        yield _filed(record, [names.get(text(each)) for each in listed(at(record, "lists"))])


def _pocket_collection(source: Source, key: str) -> Iterator[Any]:
    title = name(next(_under(source, "title"), None))
    return (_filed(record, [title]) for record in _under(source, key))


def _firefox(source: Source, key: str) -> Iterator[Record]:
    for root in _under(source, key):
        yield from _bookmarks(listed(at(root, "children")) if at(root, "root") else [root], [])


def _chrome(source: Source, key: str) -> Iterator[Record]:
    for roots in _under(source, key):
        for root in roots.values() if isinstance(roots, dict) else ():
            yield from _bookmarks(listed(at(root, "children")), [])


def _bookmarks(nodes: Iterable[Any], folders: list[Any]) -> Iterator[Record]:
    for node in nodes:
        if at(node, "uri") or at(node, "url"):
            yield _filed(node, folders)
        else:
            yield from _bookmarks(
                listed(at(node, "children")), [*folders, name(at(node, "title") or at(node, "name"))]
            )


_FINDERS: dict[str, Callable[[Source, str], Iterator[Any]]] = {
    json_layouts.KARAKEEP.name: _karakeep,
    json_layouts.POCKET_COLLECTION.name: _pocket_collection,
    json_layouts.FIREFOX.name: _firefox,
    json_layouts.CHROME.name: _chrome,
}
