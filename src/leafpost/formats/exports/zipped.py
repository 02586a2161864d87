"""Other products' ZIPs: each member is known by its content, and highlights are joined to their links."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from leafpost.domain.errors import LeafpostError
from leafpost.domain.limits import EXPORT_ENTRY_BYTES
from leafpost.formats.exports.csv_layouts import READWISE_HIGHLIGHTS
from leafpost.formats.exports.json_layouts import OMNIVORE, POCKET_COLLECTION, POCKET_HIGHLIGHTS
from leafpost.formats.exports.members import Members
from leafpost.formats.exports.merging import merged
from leafpost.formats.exports.model import Entry, ImportedItem, Problem
from leafpost.formats.exports.omnivore import omnivore_entries
from leafpost.formats.exports.recognition import recognize, unknown_format
from leafpost.formats.exports.source import Reading
from leafpost.formats.exports.values import quoted
from leafpost.formats.text import without_controls

_NOT_EXPORTS = re.compile(
    r"(?:\A|/)(?:__MACOSX/|\._|content/[^/]+\.(?:html|pdf)\Z|highlights/[^/]+\.md\Z|\Z)"
)
_DATA_ENDINGS = (".csv", ".json", ".opml")
_EMPTY_LIST_BYTES = len("[ ]\r\n")
_ADDITIONS = (POCKET_HIGHLIGHTS.name, POCKET_COLLECTION.name, READWISE_HIGHLIGHTS.name)


def recognize_zip(members: Members) -> Reading:
    parts: dict[str, Reading] = {}
    problems = []
    failure: LeafpostError | None = None
    for name in sorted(members.sizes, key=_in_natural_order):
        if _NOT_EXPORTS.search(name) or members.sizes[name] <= _EMPTY_LIST_BYTES:
            continue
        try:
            if part := _recognize_member(members, name):
                parts[name] = part
            elif name.lower().endswith(_DATA_ENDINGS):
                problems.append(
                    Problem(without_controls(name), "This file holds no links or feeds that we can read.")
                )
        except LeafpostError as error:
            failure = failure or error
            problems.append(Problem(without_controls(name), error.message))
    if not parts:
        raise failure or unknown_format("This ZIP holds no export. If it is a spreadsheet, save it as CSV.")
    formats = (part.format for part in parts.values())
    main = min(formats, key=lambda name: (name in _ADDITIONS, name == "opml"))
    return Reading(main, partial(_entries, members, parts, problems))


def _recognize_member(members: Members, name: str) -> Reading | None:
    part = recognize(members.source(name))
    if part and part.format == OMNIVORE.name:
        return Reading(part.format, partial(omnivore_entries, members, name))
    return part


def _entries(members: Members, parts: dict[str, Reading], problems: list[Problem]) -> Iterator[Entry]:
    # Additions wait in memory for their links, by address or else by title. Those that would not fit
    # come as repeats of their links.
    waiting: dict[str, list[ImportedItem]] = {}
    room = EXPORT_ENTRY_BYTES
    others = []
    for name, part in parts.items():
        if part.format not in _ADDITIONS or members.sizes[name] > room:
            others.append(name)
            continue
        room -= members.sizes[name]
        for entry in _placed(name, part):
            if isinstance(entry, ImportedItem):
                waiting.setdefault(entry.url or entry.title.casefold(), []).append(entry)
            else:
                yield entry
    for name in sorted(others, key=lambda name: parts[name].format in _ADDITIONS):
        for entry in _placed(name, parts[name]):
            if isinstance(entry, ImportedItem):
                additions = waiting.pop(entry.url, []) + waiting.pop(entry.title.casefold(), [])
                yield _joined(entry, *additions)
            else:
                yield entry
    yield from (_joined(*additions) for additions in waiting.values())
    yield from problems


def _joined(item: ImportedItem, *additions: ImportedItem) -> Entry:
    if not item.url:
        return Problem(
            quoted(item.title), "No link in the ZIP has this title, so its highlights are left out."
        )
    return merged(item, *additions) if additions else item


def _placed(name: str, part: Reading) -> Iterator[Entry]:
    for entry in part.entries():
        yield (
            replace(entry, place=f"{without_controls(name)}, {entry.place}")
            if isinstance(entry, Problem)
            else entry
        )


def _in_natural_order(name: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name)
