"""Manners towards each host: few requests at once, and none while it has asked us to wait."""

import asyncio
import math
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import Protocol

from leafpost.infra.fetch.errors import held_error

Host = tuple[str, int]

REQUESTS_PER_HOST = 2
_MOST_HOLDS = 10_000


class Peers(Protocol):
    """The instance's other processes, which must keep the same manners with us."""

    def turn(self, host: Host) -> AbstractAsyncContextManager[None]:
        """Waits for one of the host's turns. Raises FetchError if the host is held."""

    async def hold(self, host: Host, seconds: int) -> None: ...


class _Queue:
    __slots__ = ("length", "turns")

    def __init__(self) -> None:
        self.turns = asyncio.Semaphore(REQUESTS_PER_HOST)
        self.length = 0


class Hosts:
    def __init__(self, clock: Callable[[], float] = time.monotonic, peers: Peers | None = None) -> None:
        self._clock = clock
        self._peers = peers
        self._queues: dict[Host, _Queue] = {}
        self._held_until: OrderedDict[Host, float] = OrderedDict()

    @asynccontextmanager
    async def turn(self, host: Host) -> AsyncIterator[None]:
        """First among this process's requests, so that few of them wait on the other processes."""
        await self.enter(host)
        try:
            async with self._peers.turn(host) if self._peers else nullcontext():
                yield
        finally:
            self.leave(host)

    async def hold_everywhere(self, host: Host, seconds: int) -> None:
        self.hold(host, seconds)
        if self._peers:
            await self._peers.hold(host, seconds)

    async def enter(self, host: Host) -> None:
        """Wait for the host's turn. Unless this raises, `leave` must follow."""
        self.check_hold(host)
        queue = self._queues.get(host)
        if queue is None:
            queue = self._queues[host] = _Queue()
        queue.length += 1
        try:
            await queue.turns.acquire()
        except asyncio.CancelledError:
            self._shorten(host)
            raise

    def leave(self, host: Host) -> None:
        self._queues[host].turns.release()
        self._shorten(host)

    def hold(self, host: Host, seconds: int) -> None:
        self._held_until[host] = max(self._held_until.pop(host, 0), self._clock() + seconds)
        if len(self._held_until) > _MOST_HOLDS:
            self._held_until.popitem(last=False)

    def check_hold(self, host: Host) -> None:
        if host in self._held_until:
            if (seconds := self._held_until[host] - self._clock()) > 0:
                raise held_error(math.ceil(seconds))
            del self._held_until[host]

    def _shorten(self, host: Host) -> None:
        queue = self._queues[host]
        queue.length -= 1
        if not queue.length:
            del self._queues[host]
