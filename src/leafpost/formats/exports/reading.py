"""Opening any export, known by its content."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from io import FileIO
from pathlib import Path
from typing import Self

from leafpost.domain.errors import TooLargeError
from leafpost.domain.limits import EXPORT_BYTES, in_words
from leafpost.formats.archive.members import Archive
from leafpost.formats.archive.reading import entries_of
from leafpost.formats.exports.csv_layouts import READWISE_HIGHLIGHTS
from leafpost.formats.exports.members import GuardedFile, Members
from leafpost.formats.exports.model import Entry, InvalidExportError
from leafpost.formats.exports.recognition import recognize, unknown_format
from leafpost.formats.exports.source import Reading, Source
from leafpost.formats.exports.zipped import recognize_zip

_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")


class Export:
    """Each iteration reads the file afresh, and gives the same entries in the same order."""

    def __init__(self, reading: Reading, members: Members | None, resources: ExitStack) -> None:
        self.format = reading.format
        self._reading = reading
        self._members = members
        self._resources = resources

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def __iter__(self) -> Iterator[Entry]:
        return self._reading.entries()

    def read_member(self, name: str) -> bytes:
        if self._members is None:
            raise InvalidExportError("The file is not a ZIP.")
        return self._members.read(name)


def open_export(path: Path) -> Export:
    if path.stat().st_size > EXPORT_BYTES:
        raise TooLargeError(f"The file is larger than {in_words(EXPORT_BYTES)}.")
    source = Source(lambda: path.open("rb"))
    with ExitStack() as resources:
        members = None
        if source.read(4) in _ZIP_STARTS:
            members = Members(resources.enter_context(GuardedFile(FileIO(path))))
        reading = _zip(members) if members else _single(source)
        if reading.format == READWISE_HIGHLIGHTS.name:
            raise InvalidExportError(
                "Readwise's highlights have no addresses. Import a ZIP of this and the documents' CSV."
            )
        return Export(reading, members, resources.pop_all())


def _single(source: Source) -> Reading:
    if reading := recognize(source):
        return reading
    is_empty = "".join(source.head().split()) in ("", "[]", "{}")
    raise unknown_format("The file is empty." if is_empty else "This file is not in a format that we know.")


def _zip(members: Members) -> Reading:
    if archive := Archive.within(members.zip_file):
        return Reading("leafpost", partial(entries_of, archive))
    return recognize_zip(members)
