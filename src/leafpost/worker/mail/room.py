"""What all the senders together may take up."""

from asyncio import Transport

from leafpost.domain.limits import MAIL_BYTES

MOST_CONNECTIONS, MOST_OF_ONE_PEER = 100, 20
_MOST_BYTES = 4 * MAIL_BYTES


class Room:
    def __init__(self) -> None:
        self._peers: dict[Transport, str] = {}
        self._bytes: dict[Transport, int] = {}

    def admit(self, connection: Transport) -> bool:
        peer = (connection.get_extra_info("peername") or [""])[0]
        if len(self._peers) >= MOST_CONNECTIONS or list(self._peers.values()).count(peer) >= MOST_OF_ONE_PEER:
            return False
        self._peers[connection] = peer
        return True

    def hold(self, connection: Transport, size: int) -> bool:
        """Whether the connection may now have this many bytes in memory. If not, it has none."""
        self._bytes.pop(connection, None)
        if size and sum(self._bytes.values()) + size <= _MOST_BYTES:
            self._bytes[connection] = size
        return connection in self._bytes

    def leave(self, connection: Transport) -> None:
        self._peers.pop(connection, None)

    def clear(self) -> None:
        """Senders try again whatever was not acknowledged."""
        for connection in list(self._peers):
            connection.abort()
