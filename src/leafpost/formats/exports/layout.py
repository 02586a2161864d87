"""A layout says where a format keeps each field. The same rules then make an entry of any record."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from leafpost.domain.errors import InvalidError
from leafpost.formats.exports import values
from leafpost.formats.exports.model import Entry, ImportedFeed, ImportedHighlight, ImportedItem, Problem
from leafpost.formats.feeds.values import language
from leafpost.formats.urls import origin_of, resolve

Record = dict[str, Any]
Field = str | Callable[[Record], Any]
"""A record's key, or a function of the record."""

_NO_TITLE = "No title found"


class SkippedError(InvalidError):
    """A field's function found that the record is not one to import."""


class Layout(Struct):
    name: str
    marks: str
    """The keys, parted by spaces, by which its records are known."""
    fields: Mapping[str, Field]
    is_feed: bool = False

    def fits(self, record: object) -> bool:
        return isinstance(record, dict) and all(mark in record for mark in self.marks.split())

    def entries(self, record: object, place: str) -> Iterator[Entry]:
        if not isinstance(record, dict):
            yield Problem(place, "This entry is not a link.")
            return
        found: Record = {}
        problems = []
        for name, field in self.fields.items():
            try:
                value = record.get(field) if isinstance(field, str) else field(record)
                if value or name == "url":
                    found[name] = _RULES[name](value)
            except values.UnreadableValueError as error:
                problems.append(Problem(place, error.message, is_kept=True))
            except SkippedError as error:
                yield Problem(place, error.message)
                return
        # Products write these where they know no title.
        if found.get("title") in (found.setdefault("url", ""), _NO_TITLE):
            del found["title"]
        yield ImportedFeed(**found) if self.is_feed else ImportedItem(**found)
        yield from problems


def _address(value: Any) -> str:
    written = values.text(value)
    if not written:
        raise SkippedError("This entry has no address.")
    url = resolve(written)
    if not url or not origin_of(url):
        raise SkippedError(f"{values.quoted(written)} is not a web address.")
    return url


def _highlights(records: Any) -> list[ImportedHighlight]:
    return [
        ImportedHighlight(
            quote,
            note=values.text(record.get("note") or record.get("text")),
            created_at=_moment_if_any(record.get("created_at")),
        )
        for record in values.listed(records)
        if (quote := values.text(values.at(record, "quote")))
    ]


def _moment_if_any(value: Any) -> int | None:
    """For dates that are not the user's own, and not worth a line in the report."""
    try:
        return values.moment(value)
    except values.UnreadableValueError:
        return None


_RULES: dict[str, Callable[[Any], Any]] = {
    "url": _address,
    "title": values.title,
    "labels": lambda value: values.labels(values.split(value)),
    "saved_at": values.moment,
    "is_archived": values.flag,
    "is_favorite": values.flag,
    "highlights": _highlights,
    "note": values.text,
    "excerpt": values.text,
    "content": values.content,
    "pdf_member": str,
    "author": lambda value: values.name(", ".join(values.labels(values.listed(value) or [value]))) or None,
    "published_at": _moment_if_any,
    "language": lambda value: language(values.text(value)),
    "image_url": lambda value: resolve(values.text(value)),
    "position": values.percentage,
}
