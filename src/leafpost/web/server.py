"""Listening for HTTP, and stopping gracefully."""

import asyncio
import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from leafpost.domain.errors import SetupError
from leafpost.domain.limits import KIB, in_words
from leafpost.web.middleware.gate import Gate
from leafpost.web.middleware.headers import UNLESS_SET

# Leaves the rest of the 15 seconds that a stop may take to jobs and batches.
_FINISH_REQUESTS_SECONDS = 8
# Longer than the usual proxies keep theirs, so that we never close one that they are about to use.
_KEEP_ALIVE_SECONDS = 125
_HEADER_BYTES = 64 * KIB


def listen(host: str, port: int) -> socket.socket:
    is_ipv6 = ":" in host
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET, dualstack_ipv6=host == "::"
        )
    except OSError as error:
        causes = {
            errno.EADDRINUSE: f"Port {port} is already in use. Choose another with --port or PORT.",
            errno.EACCES: f"Port {port} needs more rights. Choose one above 1023 with --port or PORT.",
        }
        elsewhere = (
            f"Cannot listen on {host}: it is not an address of this machine. Check --host or LISTEN_HOST."
        )
        raise SetupError(causes.get(error.errno or 0, elsewhere)) from error


class _Joining:
    """uvicorn writes an answer's head and body apart, which costs a packet and wakes the client twice."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head = b""

    def __getattr__(self, name: str) -> object:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if self._head or not data.startswith(b"HTTP/"):
            self._send(data)
        else:
            self._head = data
            asyncio.get_running_loop().call_soon(self._send)  # It may have no body.

    def close(self) -> None:
        self._send()
        self._transport.close()

    def _send(self, body: bytes = b"") -> None:
        head, self._head = self._head, b""
        if (head or body) and not self._transport.is_closing():
            self._transport.writelines((head, body))


class _Protocol(HttpToolsProtocol):
    """httptools alone would gather headers without end."""

    _gathered = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.transport = cast(asyncio.Transport, _Joining(transport))

    def data_received(self, data: bytes) -> None:
        self._gathered += len(data)
        super().data_received(data)
        if self._gathered > _HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"A request's headers may be at most {in_words(_HEADER_BYTES)}.")

    def on_headers_complete(self) -> None:
        self._gathered = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._gathered = 0
        super().on_body(body)

    def send_400_response(self, msg: str) -> None:
        headers = UNLESS_SET | {b"content-type": b"text/plain", b"connection": b"close"}
        lines = b"".join(b"%s: %s\r\n" % header for header in headers.items())
        self.transport.write(b"HTTP/1.1 400 Bad Request\r\n%s\r\n%s" % (lines, msg.encode()))
        self.transport.close()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command handles signals: it has more than the server to stop."""
        yield

    def __init__(self, config: uvicorn.Config, gate: Gate, stop: asyncio.Event) -> None:
        super().__init__(config)
        self._gate = gate
        self._stop = stop

    async def main_loop(self) -> None:
        # uvicorn's own wakes ten times a second; once is enough to keep the Date header right.
        while not self._stop.is_set():
            await self.on_tick(0)
            await asyncio.wait([waiting := asyncio.create_task(self._stop.wait())], timeout=1)
            waiting.cancel()
        for dialect in self._gate.dialects:
            dialect.close()


async def serve_until(stop: asyncio.Event, gate: Gate, listener: socket.socket) -> None:
    config = uvicorn.Config(
        gate,
        http=_Protocol,
        ws="none",
        lifespan="off",
        interface="asgi3",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_FINISH_REQUESTS_SECONDS,
    )
    await _Server(config, gate, stop).serve([listener])
