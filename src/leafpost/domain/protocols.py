"""What features ask of parts whose make they should not know."""

from collections.abc import Callable
from typing import Any, Protocol

from leafpost.domain.events import Event, StoredEvent


class Packer(Protocol):
    """Seals a secret for one row of a `sealed` column, named by its primary key. It opens nowhere else."""

    def pack(self, connection: Any, column: Any, row: int | str, secret: bytes) -> bytes:
        """Store the result in this same transaction, which a rotation of the keys waits for."""

    def unpack(self, column: Any, row: int | str, sealed: bytes) -> bytes: ...


class Publisher(Protocol):
    def publish(self, connection: Any, user_id: int, event: Event) -> None:
        """Record the event in the caller's transaction. Receivers hear of it after the commit."""

    def subscribe(self, receiver: Callable[[StoredEvent], None]) -> None:
        """Hear every event, also those of other processes, on the event loop, in no promised order."""
