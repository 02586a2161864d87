"""A file or a ZIP's member, which can be read again from its start."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from io import TextIOWrapper
from typing import IO
from zipfile import BadZipFile

from msgspec import Struct

from leafpost.domain.errors import TooLargeError
from leafpost.domain.limits import EXPORT_ENTRY_BYTES, KIB, in_words
from leafpost.formats.exports.model import Entry, InvalidExportError
from leafpost.formats.text import decode

CHUNK = 256 * KIB
_NOT_ASCII = bytes(range(128, 256))


class EntryTooLargeError(TooLargeError):
    message = f"An entry is larger than {in_words(EXPORT_ENTRY_BYTES)}."


class CutShortError(InvalidExportError):
    message = "The file is cut short here. Export it again to get the rest."


class Reading(Struct):
    """A file whose format is known."""

    format: str
    entries: Callable[[], Iterator[Entry]]


class Source:
    def __init__(self, opener: Callable[[], IO[bytes]]) -> None:
        self._opener = opener

    def read(self, size: int) -> bytes:
        with self._bytes() as stream:
            return stream.read(size)

    def head(self) -> str:
        with self.text() as stream:
            return stream.read(CHUNK)

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        encoding = self._encoding
        with self._bytes() as stream:
            if (mark := "\ufeff".encode(encoding, "ignore")) != stream.read(len(mark)):
                stream.seek(0)
            with TextIOWrapper(stream, encoding, errors="replace") as text:
                yield text

    @cached_property
    def _encoding(self) -> str:
        with self._bytes() as stream:
            chunks = iter(partial(stream.read, CHUNK), b"")
            sample = head = next(chunks, b"")
            if head.isascii():
                sample += next((chunk for chunk in chunks if not chunk.isascii()), b"")
            sample += stream.read(KIB)
        if not head.lstrip().startswith(b"<"):
            sample = sample.replace(b"<", b" ")  # A stored page's declaration is not the file's.
        # The sample may end within a character.
        return decode(sample.rstrip(_NOT_ASCII) or sample)[0]

    @contextmanager
    def _bytes(self) -> Iterator[IO[bytes]]:
        try:
            with self._opener() as stream:
                yield stream
        except (BadZipFile, EOFError, NotImplementedError, zlib.error) as error:
            raise InvalidExportError("The ZIP is damaged. Download it again.") from error
