"""A ZIP that is handed over piece by piece, as it is written."""

import threading
from io import SEEK_SET, BytesIO, UnsupportedOperation
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

_LEVEL = 3
_READABLE_BY_ALL = 0o100644 << 16


class _Window(BytesIO):
    """The end of a file, whose start has been taken away."""

    def __init__(self, is_seekable: bool) -> None:
        super().__init__()
        self._is_seekable = is_seekable
        self._taken = 0

    def tell(self) -> int:
        return self._taken + super().tell()

    def seek(self, position: int, whence: int = SEEK_SET, /) -> int:
        if not self._is_seekable:
            raise UnsupportedOperation
        return self._taken + super().seek(position - self._taken, whence)

    def take(self) -> bytes:
        data = self.getvalue()
        self._taken += len(data)
        super().seek(0)
        self.truncate()
        return data


class ZipStream:
    """Each call returns the bytes that are ready. Members bear no date, so equal content gives equal bytes.

    With `has_long_members`, sizes follow the data, which lets a member be written in parts.
    """

    def __init__(self, *, has_long_members: bool) -> None:
        self._window = _Window(is_seekable=not has_long_members)
        self._zip = ZipFile(self._window, "w", ZIP_DEFLATED, compresslevel=_LEVEL)
        self._member: IO[bytes] | None = None
        self._name = ""
        self._has_long_members = has_long_members
        # A download that is given up closes the stream while a thread may still be writing.
        self._lock = threading.Lock()

    def add(self, name: str, data: bytes, *, compress: bool = True) -> bytes:
        info = ZipInfo(name)
        info.external_attr = _READABLE_BY_ALL
        # Readers of a stream find the end of a member only if it is deflated, if only at level 0.
        method = ZIP_DEFLATED if compress or self._has_long_members else ZIP_STORED
        with self._lock:
            self._end_member()
            self._zip.writestr(info, data, method, _LEVEL if compress else 0)
            return self._window.take()

    def append(self, name: str, data: bytes) -> bytes:
        """Write the first or the next part of a long member."""
        with self._lock:
            if self._member is None or name != self._name:
                self._end_member()
                self._member, self._name = self._zip.open(name, "w", force_zip64=True), name
            self._member.write(data)
            return self._window.take()

    def close(self) -> bytes:
        with self._lock:
            self._end_member()
            self._zip.close()
            return self._window.take()

    def _end_member(self) -> None:
        if self._member:
            self._member.close()
            self._member = None
