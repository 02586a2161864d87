"""What features ask of parts whose make they should not know."""

from typing import Protocol


class Packer(Protocol):
    """Seals secrets. The context binds a sealed value to its place, so it opens nowhere else."""

    def pack(self, plaintext: bytes, context: str) -> bytes: ...

    def unpack(self, sealed: bytes, context: str) -> bytes: ...
