"""Collects a body as it arrives, without ever holding more than its limit."""

import zlib

from leafpost.domain.limits import in_words
from leafpost.infra.fetch.errors import FetchError

OFFERED_CODINGS = "gzip"

_INFLATED = (["gzip"], ["x-gzip"], ["deflate"])
# Any other label ("identity", "none", "UTF-8") means no compression, as it does to a browser.
_COMPRESSIONS = frozenset({"gzip", "x-gzip", "deflate", "br", "zstd", "compress", "x-compress"})
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_BARE_DEFLATE = -zlib.MAX_WBITS
# Each gzip member costs a copy of the rest of its chunk.
_MOST_MEMBERS = 1000


class Body:
    def __init__(self, content_encoding: str, content_length: int | None, limit: int) -> None:
        labels = content_encoding.lower().replace(",", " ").split()
        codings = [label for label in labels if label in _COMPRESSIONS]
        if codings and codings not in _INFLATED:
            raise FetchError("bad-encoding", "The site compressed its answer in a way that was not offered.")
        self._inflater = _Inflater(may_be_bare=codings == ["deflate"]) if codings else None
        self._limit = limit
        # Compression makes incompressible bytes slightly longer.
        self._wire_limit = limit + limit // 100 + 1024 if codings else limit
        self._received = 0
        self._size = 0
        self._parts: list[bytes] = []
        if (content_length or 0) > self._wire_limit:
            raise too_large_error(self._limit)

    def add(self, chunk: bytes) -> None:
        self._received += len(chunk)
        if self._inflater:
            chunk = self._inflater.inflate(chunk, most=self._limit - self._size + 1)
        self._size += len(chunk)
        if self._size > self._limit or self._received > self._wire_limit:
            self._parts.clear()  # The error's traceback keeps this object alive.
            del chunk
            raise too_large_error(self._limit)
        self._parts.append(chunk)

    def whole(self) -> bytes:
        if self._inflater and self._received and not self._inflater.is_complete:
            raise cut_short_error()
        return b"".join(self._parts)


def too_large_error(limit: int) -> FetchError:
    return FetchError("too-large", f"The answer is larger than the limit of {in_words(limit)}.")


def cut_short_error() -> FetchError:
    return FetchError("cut-short", "The site's answer was cut short.")


class _Inflater:
    """Reads gzip in one or more members, zlib and bare deflate, and ignores what trails them."""

    def __init__(self, *, may_be_bare: bool) -> None:
        self._may_be_bare = may_be_bare
        self._stream: zlib._Decompress | None = None
        self._members = 0
        self._unread = b""
        self._is_trailing = False

    @property
    def is_complete(self) -> bool:
        return self._members > 0 and self._stream is None

    def inflate(self, chunk: bytes, most: int) -> bytes:
        self._unread += chunk
        parts = []
        while most > 0 and (stream := self._stream or self._next_member()):
            try:
                parts.append(stream.decompress(self._unread, most))
            except zlib.error:
                raise FetchError("bad-encoding", "The site's compressed answer is damaged.") from None
            most -= len(parts[-1])
            self._unread = stream.unused_data
            self._stream = None if stream.eof else stream
            if not stream.eof:
                break
        return b"".join(parts)

    def _next_member(self) -> "zlib._Decompress | None":
        start = self._unread[:2]
        if len(start) < 2:
            return None
        if self._is_trailing or (self._members and start != _GZIP_MAGIC):
            self._is_trailing, self._unread = True, b""
            return None
        self._members += 1
        if self._members > _MOST_MEMBERS:
            raise FetchError("bad-encoding", "The site's compressed answer is in too many pieces.")
        has_header = start == _GZIP_MAGIC or (
            start[0] & 15 == zlib.DEFLATED and int.from_bytes(start) % 31 == 0
        )
        return zlib.decompressobj(_BARE_DEFLATE if self._may_be_bare and not has_header else _GZIP_OR_ZLIB)
