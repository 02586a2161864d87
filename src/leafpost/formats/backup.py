"""The backup file: a line that names it, then records. Later releases must go on reading this form.

A record is its size and a CRC-32 of all records so far, then MessagePack compressed by Zstandard.
The first is a Header and the last an End. Between them, each Table is followed by its Rows.
"""

import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import msgspec
import zstandard
from msgspec import Struct

from leafpost.domain.errors import InvalidError

_NAME, _FORM = b"Leafpost backup ", b"1\n"
_HEAD = struct.Struct(">II")
_ROWS_BYTES = 1 << 20
# Far above any row, so that a damaged size is not taken for a reason to fill the memory.
_LARGEST_RECORD = 1 << 28


class BadBackupError(InvalidError):
    code = "BAD_BACKUP"
    message = "This backup is damaged: its contents do not match their checksum."


class NewerBackupError(BadBackupError):
    message = "This backup was made by a newer Leafpost. Upgrade, and restore it then."


class Header(Struct, tag="header"):
    version: str
    revision: str
    created_at: int
    keyset: str | None
    proofs: list[bytes]
    """A keyset that opens these opens the secrets."""


class Table(Struct, tag="table"):
    name: str
    columns: list[str]
    last_id: int | None
    """The highest ever drawn, even if its row is gone."""


class Rows(Struct, tag="rows"):
    values: list[Any]


class End(Struct, tag="end"):
    pass


Record = Header | Table | Rows | End


class BackupWriter:
    def __init__(self, output: IO[bytes], header: Header) -> None:
        self._output = output
        self._compressor = zstandard.ZstdCompressor(level=1)
        self._checksum = 0
        output.write(_NAME + _FORM)
        self._write(header)

    def add(self, table: Table, rows: Iterable[Sequence[Any]]) -> int:
        """Gives the number of rows."""
        self._write(table)
        waiting, size, count = [], 0, 0
        for row in map(msgspec.msgpack.Encoder().encode, rows):
            waiting.append(msgspec.Raw(row))
            size, count = size + len(row), count + 1
            if size >= _ROWS_BYTES:
                self._write(Rows(waiting))
                waiting, size = [], 0
        if waiting:
            self._write(Rows(waiting))
        return count

    def finish(self) -> None:
        self._write(End())

    def _write(self, record: Record) -> None:
        data = self._compressor.compress(msgspec.msgpack.encode(record))
        self._checksum = zlib.crc32(data, self._checksum)
        self._output.write(_HEAD.pack(len(data), self._checksum))
        self._output.write(data)


class BackupReader:
    """No record is given out before it is checked."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source = source
        self._checksum = 0
        if source.read(len(_NAME)) != _NAME:
            raise BadBackupError(
                "This file was not made by `leafpost backup`. For one user's export, use `leafpost import`."
            )
        if self._take(len(_FORM)) != _FORM:
            raise NewerBackupError
        if not isinstance(header := self._read(), Header):
            raise BadBackupError
        self.header = header
        self._next = self._read()

    def tables(self) -> Iterator[tuple[Table, Iterator[list[Any]]]]:
        """Each one's rows must be read before the next is asked for."""
        while isinstance(table := self._next, Table):
            yield table, self._rows()
        if not isinstance(self._next, End):
            raise BadBackupError

    def _rows(self) -> Iterator[list[Any]]:
        while isinstance(record := self._read(), Rows):
            yield from record.values
        self._next = record

    def _read(self) -> Record:
        size, expected = _HEAD.unpack(self._take(_HEAD.size))
        data = self._take(size)
        self._checksum = zlib.crc32(data, self._checksum)
        if self._checksum != expected:
            raise BadBackupError
        try:
            record: Record = msgspec.msgpack.decode(zstandard.decompress(data), type=Record)
        except (zstandard.ZstdError, msgspec.DecodeError) as error:
            raise BadBackupError from error
        return record

    def _take(self, size: int) -> bytes:
        if size > _LARGEST_RECORD:
            raise BadBackupError
        if len(data := self._source.read(size)) < size:
            raise BadBackupError("This backup is cut short or damaged: it ends before its last part.")
        return data
