"""How an article's HTML is stored: as a JSON string, which can go into an answer as it is, compressed."""

import hashlib
import threading

import msgspec
import zstandard


class _Codecs(threading.local):
    """Making a context costs more than unpacking a body, and a context serves one thread."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=1)
        self.decompressor = zstandard.ZstdDecompressor()


_codecs = _Codecs()
html_of = msgspec.json.Decoder(str).decode


def pack_body(html: str) -> tuple[bytes, bytes]:
    """Its hash, and its compressed bytes."""
    data = msgspec.json.encode(html)
    return _hash_of(data), _codecs.compressor.compress(data)


def intact_json(digest: bytes, packed: bytes) -> bytes | None:
    """None if it is damaged."""
    try:
        data = json_of(packed)
    except (zstandard.ZstdError, MemoryError):  # A damaged header may claim any size.
        return None
    return data if _hash_of(data) == digest else None


def unpack_body(packed: bytes) -> str:
    return html_of(json_of(packed))


def json_of(packed: bytes) -> bytes:
    return _codecs.decompressor.decompress(packed)


def _hash_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]
