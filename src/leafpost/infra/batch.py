"""Write-behind: many small changes, merged by key, stored together."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from leafpost.infra.tasks import log_failure

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

log = logging.getLogger(__name__)

_LONGEST_RETRY_SECONDS = 30


class Batcher(Generic[K, V]):
    """Calls `flush` `interval` seconds after the first change, or as soon as `max_size` keys wait."""

    def __init__(
        self, flush: Callable[[dict[K, V]], Awaitable[None]], interval: float = 0.5, max_size: int = 1000
    ) -> None:
        self._store = flush
        self._interval = interval
        self._max_size = max_size
        self._waiting: dict[K, V] = {}
        self._storing: dict[K, V] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._task: asyncio.Task[None] | None = None
        self._retry_seconds = 0.0
        self._is_closed = False

    def add(self, key: K, value: V) -> None:
        if self._is_closed:
            raise RuntimeError("The batcher is closed.")
        self._waiting[key] = value
        self._schedule()

    def pending(self, key: K) -> V | None:
        """The newest value of `key` that is not yet known to be stored."""
        return self._waiting.get(key, self._storing.get(key))

    async def flush(self) -> None:
        """Try to store all that was added so far. A failure is logged and retried later, not raised."""
        if self._task:
            await asyncio.shield(self._task)
        self._start()
        if self._task:
            await asyncio.shield(self._task)

    async def close(self) -> None:
        self._is_closed = True
        await self.flush()
        if self._waiting:
            log.error("changes were not stored before closing", extra={"count": len(self._waiting)})

    def _schedule(self) -> None:
        if self._task or self._is_closed or not self._waiting:
            return
        if len(self._waiting) >= self._max_size and not self._retry_seconds:
            self._start()
        elif self._timer is None:
            delay = self._retry_seconds or self._interval
            self._timer = asyncio.get_running_loop().call_later(delay, self._start)

    def _start(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if self._waiting and not self._task:
            self._storing, self._waiting = self._waiting, {}
            self._task = asyncio.create_task(self._store_batch())

    async def _store_batch(self) -> None:
        try:
            await self._store(dict(self._storing))
        except Exception as error:
            log_failure("storing a batch", error)
            self._waiting = self._storing | self._waiting
            self._retry_seconds = min(self._retry_seconds * 2 or self._interval, _LONGEST_RETRY_SECONDS)
        else:
            self._retry_seconds = 0
        finally:
            self._storing, self._task = {}, None
        self._schedule()
