"""What features ask of parts whose make they should not know."""

from collections.abc import Callable
from typing import Any, Protocol

from leafpost.domain.events import Event, StoredEvent


class Packer(Protocol):
    """Seals secrets. The context binds a sealed value to its place, so it opens nowhere else."""

    def pack(self, plaintext: bytes, context: str) -> bytes: ...

    def unpack(self, sealed: bytes, context: str) -> bytes: ...


class Publisher(Protocol):
    def publish(self, connection: Any, user_id: int, event: Event) -> None:
        """Record the event in the caller's transaction. Receivers hear of it after the commit."""

    def subscribe(self, receiver: Callable[[StoredEvent], None]) -> None:
        """Hear every event, also those of other processes, on the event loop, in no promised order."""
