"""A ZIP within its limits. Its names are only ever keys: nothing is unpacked to disk."""

from functools import partial
from io import BufferedReader
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from leafpost.domain.errors import TooLargeError
from leafpost.domain.limits import EXPORT_BYTES, EXPORT_ENTRY_BYTES, EXPORT_MEMBERS, in_words
from leafpost.formats.exports.model import InvalidExportError
from leafpost.formats.exports.source import EntryTooLargeError, Source

_ENCRYPTED = 0x1


class _TooManyMembersError(TooLargeError):
    message = f"The ZIP holds more than {EXPORT_MEMBERS:,} files."


class _UnpacksTooLargeError(TooLargeError):
    message = f"The ZIP unpacks to more than {in_words(EXPORT_BYTES)}."


class GuardedFile(BufferedReader):
    """ZipFile loads its whole directory in one read, before the members can be counted."""

    is_opening = True

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > 2 * EXPORT_ENTRY_BYTES and self.is_opening:
            raise _TooManyMembersError
        return super().read(size)


class Members:
    def __init__(self, file: GuardedFile) -> None:
        try:
            self.zip_file = ZipFile(file)
        except (BadZipFile, NotImplementedError, ValueError) as error:
            raise InvalidExportError("The ZIP is damaged or cut short. Download it again.") from error
        file.is_opening = False
        self._check()
        self._unpacked = 0
        self.sizes = {info.filename: info.file_size for info in self.zip_file.infolist()}

    def __contains__(self, name: str) -> bool:
        return name in self.sizes

    def source(self, name: str) -> Source:
        return Source(partial(self.zip_file.open, name))

    def read(self, name: str) -> bytes:
        if name not in self:
            raise InvalidExportError(f"The ZIP does not hold {name}.")
        if self.sizes[name] > EXPORT_ENTRY_BYTES:
            raise EntryTooLargeError
        # Many entries may name one member. The margin is for going through an export more than once.
        self._unpacked += self.sizes[name]
        if self._unpacked > 4 * EXPORT_BYTES:
            raise _UnpacksTooLargeError
        return self.source(name).read(self.sizes[name])

    def _check(self) -> None:
        infos = self.zip_file.infolist()
        if len(infos) > EXPORT_MEMBERS:
            raise _TooManyMembersError
        # ZipFile counts what it unpacks and stops at the size declared, so a false size gains nothing.
        if sum(info.file_size for info in infos) > EXPORT_BYTES:
            raise _UnpacksTooLargeError
        if any(info.flag_bits & _ENCRYPTED for info in infos):
            raise InvalidExportError("The ZIP has a password. Unpack it, and import what it holds.")
        if any(info.header_offset < 0 for info in infos):
            raise InvalidExportError("The ZIP is damaged. Download it again.")
        # It unpacks the other methods without a bound on memory.
        if any(info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for info in infos):
            raise InvalidExportError(
                "The ZIP's compression is not Deflate. Unpack it, and import what it holds."
            )
