"""How an article's HTML is stored."""

import hashlib
import threading

import zstandard


class _Codecs(threading.local):
    """Making a context costs more than unpacking a body, and a context serves one thread."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=3)
        self.decompressor = zstandard.ZstdDecompressor()


_codecs = _Codecs()


def pack_body(html: str) -> tuple[bytes, bytes]:
    """Its hash, and its compressed bytes."""
    data = html.encode()
    return hashlib.sha256(data).digest()[:16], _codecs.compressor.compress(data)


def unpack_body(packed: bytes) -> str:
    return _codecs.decompressor.decompress(packed).decode()
