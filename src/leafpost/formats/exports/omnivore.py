"""Omnivore's ZIP keeps each page's text and highlights in members named after its slug."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from leafpost.domain.errors import LeafpostError
from leafpost.formats.exports.json_files import json_entries
from leafpost.formats.exports.json_layouts import OMNIVORE
from leafpost.formats.exports.layout import Record
from leafpost.formats.exports.members import Members
from leafpost.formats.exports.model import Entry
from leafpost.formats.exports.values import UnreadableValueError, paragraphs, text

_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)


def omnivore_entries(members: Members, name: str) -> Iterator[Entry]:
    folder = name[: name.rfind("/") + 1]

    def member(record: Record, kind: str, ending: str) -> str | None:
        wanted = f"{folder}{kind}/{text(record.get('slug'))}.{ending}"
        return wanted if wanted in members else None

    def read(record: Record, kind: str, ending: str) -> str:
        found = member(record, kind, ending)
        try:
            return members.read(found).decode("utf-8-sig", "replace") if found else ""
        except LeafpostError as error:
            raise UnreadableValueError(f"{found}: {error.message}") from error

    def highlights(record: Record) -> list[Record]:
        record["note"], found = _note_and_highlights(read(record, "highlights", "md"))
        return found

    fields = {
        **OMNIVORE.fields,
        "content": lambda record: read(record, "content", "html"),
        "pdf_member": lambda record: member(record, "content", "pdf"),
        "highlights": highlights,
        "note": "note",
    }
    return json_entries(members.source(name), replace(OMNIVORE, fields=fields), "")


def _note_and_highlights(markdown: str) -> tuple[str, list[Record]]:
    """A quote owns the paragraphs after it; those before the first quote are about the whole page."""
    groups: list[list[Any]] = [[]]
    for block in filter(None, map(str.strip, markdown.replace("\r\n", "\n").split("\n\n"))):
        if block.startswith(">"):
            groups.append([])
        groups[-1].append(block)
    highlights = []
    for quote, *rest in groups[1:]:
        # A highlight has no labels here, so they close its note.
        note = [*rest[1:], rest[0]] if rest and rest[0].startswith("#") else rest
        highlights.append({"quote": _QUOTE_MARK.sub("", quote), "note": paragraphs(*note)})
    return paragraphs(*groups[0]), highlights
