"""Reading the members of a ZIP that anyone may have written. Its names are only ever keys."""

import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader
from typing import IO, NamedTuple, Self, TypeVar
from zipfile import BadZipFile, ZipFile

import msgspec

from leafpost.domain.errors import TooLargeError
from leafpost.domain.limits import EXPORT_ENTRY_BYTES, EXPORT_LINES, IMAGE_BYTES, KIB, in_words
from leafpost.formats.archive.model import FORMAT, MANIFEST, VERSION, Manifest
from leafpost.formats.exports.model import InvalidExportError
from leafpost.formats.images import image_type
from leafpost.formats.mail.model import download_type

T = TypeVar("T")


class Line(NamedTuple):
    member: str
    number: int
    data: bytes

    @property
    def place(self) -> str:
        return f"{self.member}, line {self.number}"

    def decoded(self, of: type[T]) -> T:
        if len(self.data) > EXPORT_ENTRY_BYTES:
            raise InvalidExportError(f"The entry is larger than {in_words(EXPORT_ENTRY_BYTES)}.")
        try:
            return msgspec.json.decode(self.data.removeprefix(BOM_UTF8), type=of)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InvalidExportError(f"The entry cannot be read: {str(error)[:200]}.") from error


class Archive:
    def __init__(self, zip_file: ZipFile, folder: str) -> None:
        self._zip = zip_file
        self._folder = folder

    @classmethod
    def within(cls, zip_file: ZipFile) -> Self | None:
        """None if the ZIP is not ours. One that was unpacked and packed again has its members in a folder."""
        manifests = [name for name in zip_file.namelist() if name.rpartition("/")[2] == MANIFEST]
        if not manifests:
            return None
        archive = cls(zip_file, min(manifests, key=len).removesuffix(MANIFEST))
        archive._check_manifest()
        return archive

    def _check_manifest(self) -> None:
        try:
            manifest = self.whole(MANIFEST).decoded(Manifest)
        except InvalidExportError as error:
            raise InvalidExportError(f"{MANIFEST}: {error.message}") from error
        if manifest.format != FORMAT:
            raise InvalidExportError(f"{MANIFEST} does not describe an export of Leafpost.")
        if manifest.version > VERSION:
            raise InvalidExportError(
                "A newer Leafpost made this export. Upgrade this one, and import it again."
            )

    def _has(self, name: str) -> bool:
        return self._folder + name in self._zip.NameToInfo

    def whole(self, name: str) -> Line:
        with self._opened(name) as stream:
            return Line(name, 1, stream.read(EXPORT_ENTRY_BYTES + 1))

    def lines(self, name: str) -> Iterator[Line]:
        """Those that are not blank. A missing member has none, and a line past the limit is cut there."""
        if not self._has(name):
            return
        with self._opened(name) as stream:
            read_line = partial(BufferedReader(stream, 256 * KIB).readline, EXPORT_ENTRY_BYTES + 1)  # type: ignore[type-var]
            for number, data in enumerate(iter(read_line, b""), 1):
                if number > EXPORT_LINES:
                    raise TooLargeError(f"{name} has more than {EXPORT_LINES:,} lines.")
                rest = data
                while rest and not rest.endswith(b"\n"):
                    rest = read_line()
                if not data.isspace():
                    yield Line(name, number, data)

    def kept_file(self, name: str) -> tuple[str, bytes]:
        """The type and the bytes of an image, a PDF or an attachment. The bytes decide the type."""
        data = self.whole(name).data
        if len(data) <= IMAGE_BYTES and (kind := image_type(data)):
            return kind, data
        kind = download_type(data)
        if len(data) <= EXPORT_ENTRY_BYTES and (kind == "application/pdf" or name.endswith(".octet-stream")):
            return kind, data
        raise InvalidExportError("It is no image, PDF or attachment, or is too large.")

    @contextmanager
    def _opened(self, name: str) -> Iterator[IO[bytes]]:
        if not self._has(name):
            raise InvalidExportError("The ZIP does not hold it.")
        try:
            with self._zip.open(self._folder + name) as stream:
                yield stream
        except (BadZipFile, EOFError, NotImplementedError, zlib.error) as error:
            raise InvalidExportError("The ZIP is damaged. Download it again.") from error
