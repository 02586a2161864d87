"""Listening for HTTP, and stopping gracefully."""

import asyncio
import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from leafpost.domain.errors import SetupError
from leafpost.web.middleware.gate import Gate

# Leaves the rest of the 15 seconds that a stop may take to jobs and batches.
_FINISH_REQUESTS_SECONDS = 8
# Longer than the usual proxies keep theirs, so that we never close one that they are about to use.
_KEEP_ALIVE_SECONDS = 125


def listen(host: str, port: int) -> socket.socket:
    is_ipv6 = ":" in host
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET, dualstack_ipv6=host == "::"
        )
    except OSError as error:
        causes = {
            errno.EADDRINUSE: f"Port {port} is already in use. Choose another with --port.",
            errno.EACCES: f"Port {port} needs more rights. Choose one above 1023 with --port.",
        }
        elsewhere = f"Cannot listen on {host}: it is not an address of this machine. Check --host."
        raise SetupError(causes.get(error.errno or 0, elsewhere)) from error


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
        http="httptools",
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
