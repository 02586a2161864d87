"""A read-through cache with one loader per key and a stale window."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Hashable
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    import theine

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

log = logging.getLogger(__name__)


class Cache(Generic[K, V]):
    """Holds `size` values. Each is fresh for `ttl` seconds, then served for `stale` more while it reloads."""

    def __init__(
        self, size: int, ttl: float, stale: float = 0, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._size = size
        self._ttl = ttl
        self._lifetime = ttl + stale
        self._clock = clock
        self._store: theine.Cache[K, tuple[V, float]] | None = None
        self._loads: dict[K, asyncio.Task[V]] = {}
        # The loop holds tasks weakly, and a load that was invalidated may still have callers.
        self._tasks: set[asyncio.Task[V]] = set()

    async def get_or_load(self, key: K, loader: Callable[[], Awaitable[V]]) -> V:
        entry = None if self._store is None else self._store.get(key)[0]
        if entry is not None:
            value, stored_at = entry
            age = self._clock() - stored_at
            if age < self._lifetime:
                if age >= self._ttl and key not in self._loads:
                    self._start(key, loader, is_refresh=True)
                return value
        return await asyncio.shield(self._loads.get(key) or self._start(key, loader, is_refresh=False))

    def peek(self, key: K) -> V | None:
        """The value if it is fresh, without loading it."""
        entry = None if self._store is None else self._store.get(key)[0]
        return entry[0] if entry and self._clock() - entry[1] < self._ttl else None

    def set(self, key: K, value: V) -> None:
        self._loads.pop(key, None)
        if self._store is None:
            import theine  # Importing it starts a thread, which wakes once a second for each cache.

            self._store = theine.Cache(self._size)
        self._store.set(key, (value, self._clock()), timedelta(seconds=max(self._lifetime, 1)))

    def invalidate(self, key: K) -> None:
        """A load under way still answers those who were waiting for it, and nobody else."""
        self._loads.pop(key, None)
        if self._store is not None:
            self._store.delete(key)

    def close(self) -> None:
        self._loads.clear()
        for task in self._tasks:
            task.cancel()
        if self._store is not None:
            self._store.close()
            self._store = None

    def _start(self, key: K, loader: Callable[[], Awaitable[V]], *, is_refresh: bool) -> asyncio.Task[V]:
        task = self._loads[key] = asyncio.create_task(self._load(key, loader))
        self._tasks.add(task)
        task.add_done_callback(partial(self._forget, is_refresh))
        return task

    async def _load(self, key: K, loader: Callable[[], Awaitable[V]]) -> V:
        try:
            value = await loader()
        finally:
            is_wanted = self._loads.get(key) is asyncio.current_task()
            if is_wanted:
                del self._loads[key]
        if is_wanted:
            self.set(key, value)
        return value

    def _forget(self, is_refresh: bool, task: asyncio.Task[V]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and is_refresh:
            log.warning("cache refresh failed", exc_info=error)
