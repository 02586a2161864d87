"""Netscape bookmark files and Pocket's HTML. Their tags are never closed, so they are read as tokens."""

import re
from collections.abc import Iterator
from functools import partial

from leafpost.domain.errors import LeafpostError, TooLargeError
from leafpost.domain.limits import EXPORT_ENTRY_BYTES, MARKUP_DEPTH
from leafpost.formats.exports.layout import Layout, Record
from leafpost.formats.exports.model import ARCHIVED_TAG, Entry, Problem
from leafpost.formats.exports.source import CHUNK, CutShortError, EntryTooLargeError, Reading, Source
from leafpost.formats.exports.values import keyword, name, paragraphs, split
from leafpost.formats.feeds.markup import decode_references, html_to_text

_IS_POCKET = re.compile(r"<title>\s*Pocket Export|<a\s[^<>]*\btime_added=", re.IGNORECASE)
_IS_NETSCAPE = re.compile(
    r"<!DOCTYPE\s+NETSCAPE-Bookmark|<DT>\s*<A\s[^<>]*\bADD_DATE|<DT><A\sHREF", re.IGNORECASE
)
_TAG = re.compile(r'<(/?(?:a|d[dlt]|h[13]|ul))(?=[\s>])((?:"[^"]*+"|[^<>"]++)*+)>', re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([^\s=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_TAGS_WITH_COMMA = re.compile(r'\sTAGS="[^",]*+,', re.IGNORECASE)
_NOTES_MARK = re.compile(r"\[/?linkding-notes\]")
_BUILT_IN_FOLDERS = frozenset({"personal_toolbar_folder", "unfiled_bookmarks_folder"})

_POCKET = Layout(
    "pocket-html",
    "",
    {
        "url": "href",
        "title": "text",
        "labels": "tags",
        "saved_at": "time_added",
        "is_archived": lambda record: "archive" in keyword(record["heading"]),
    },
)


def recognize_bookmarks(source: Source) -> Reading | None:
    head = source.head()
    if _IS_POCKET.search(head):
        layout = _POCKET
    elif _IS_NETSCAPE.search(head):
        layout = _netscape(has_commas=bool(_TAGS_WITH_COMMA.search(head)))
    else:
        return None
    return Reading(layout.name, partial(_entries, source, layout))


def _netscape(has_commas: bool) -> Layout:
    def tags(record: Record) -> list[str]:
        # Only Delicious and its heirs, which write PRIVATE, ever parted tags by spaces.
        by_spaces = not has_commas and "private" in record and "," not in record.get("tags", "")
        return split(record.get("tags"), r"\s" if by_spaces else ",")

    return Layout(
        "netscape",
        "",
        {
            "url": "href",
            "title": "text",
            "labels": lambda record: [
                *(tag for tag in tags(record) if tag != ARCHIVED_TAG),
                *record["folders"],
            ],
            "saved_at": "add_date",
            "is_archived": lambda record: ARCHIVED_TAG in record.get("tags", ""),
            "note": lambda record: paragraphs(record.get("description"), *_NOTES_MARK.split(record["note"])),
        },
    )


def _entries(source: Source, layout: Layout) -> Iterator[Entry]:
    reader = _Reader(source)
    try:
        for record in reader.records():
            yield from layout.entries(record, f"line {record['line']}")
    except LeafpostError as error:
        yield Problem(f"line {reader.line}", error.message)


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.line = 1
        self._heading = ""
        self._folders: list[str] = []
        self._next_folder = ""

    def records(self) -> Iterator[Record]:
        link: Record | None = None
        in_note = is_open = False
        for tag, attributes, text in self._tokens():
            if in_note and tag.lstrip("/") in ("a", "h1", "h3", "ul"):  # A note's own markup.
                if link:
                    link["parts"].append(text)
                continue
            in_note = tag == "dd"
            is_open = tag in ("a", "dt")
            if link and tag not in ("/a", "dd", "/dt"):
                yield _finished(link)
                link = None
            if tag == "a":
                link = (
                    _attributes(attributes) | self._surroundings() | {"text": _unescaped(text), "parts": []}
                )
            elif in_note and link:
                link["parts"].append(text)
            else:
                self._follow(tag, attributes, text)
        if link and not is_open:
            yield _finished(link)
        if is_open or self._folders:
            raise CutShortError

    def _surroundings(self) -> Record:
        return {"line": self.line, "heading": self._heading, "folders": list(self._folders)}

    def _follow(self, tag: str, attributes: str, text: str) -> None:
        if tag == "h1":
            self._heading = name(text)
        elif tag == "h3":
            is_own = _BUILT_IN_FOLDERS.isdisjoint(_attributes(attributes)) and text != "Unlabeled"
            self._next_folder = name(_unescaped(text)) if is_own else ""
        elif tag in ("dl", "ul"):
            self._folders.append(self._next_folder)
            self._next_folder = ""
            if len(self._folders) > MARKUP_DEPTH:
                raise TooLargeError(f"The folders are nested more than {MARKUP_DEPTH} deep.")
        elif tag in ("/dl", "/ul"):
            del self._folders[-1:]

    def _tokens(self) -> Iterator[tuple[str, str, str]]:
        """Each tag that matters, with its attributes and all that follows it up to the next."""
        tag = attributes = rest = ""
        with self._source.text() as stream:
            while chunk := stream.read(max(CHUNK, len(rest))):
                *parts, rest = _TAG.split(rest + chunk)
                for text, next_tag, next_attributes in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
                    yield tag, attributes, text
                    self.line += attributes.count("\n") + text.count("\n")
                    tag, attributes = next_tag.lower(), next_attributes
                if len(rest) > EXPORT_ENTRY_BYTES:
                    raise EntryTooLargeError
        yield tag, attributes, rest


def _finished(link: Record) -> Record:
    return link | {"note": html_to_text("".join(link["parts"]))}


def _attributes(source: str) -> Record:
    return {key.lower(): _unescaped("".join(value)) for key, *value in _ATTRIBUTE.findall(source)}


def _unescaped(html: str) -> str:
    """Once, and only whole references: an address may hold a bare `&copy=2`."""
    return "&".join(map(decode_references, html.split("&amp;"))) if "&" in html else html
