"""Work that outlives the call that started it, and ends with the process."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

from leafpost.domain.errors import LeafpostError
from leafpost.infra.db.errors import OutageError

log = logging.getLogger(__name__)

T = TypeVar("T")

_STARTS_AT_ONCE = 4


def log_failure(what: str, error: BaseException) -> None:
    if isinstance(error, LeafpostError):
        level = logging.DEBUG if isinstance(error, OutageError) else logging.WARNING
        log.log(level, "%s failed", what, extra={"error": error.message})
    else:
        log.error("%s failed", what, exc_info=error)


class Tasks:
    def __init__(self, what: str) -> None:
        self._what = what
        self._running: set[asyncio.Task[Any]] = set()

    def __len__(self) -> int:
        return len(self._running)

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._ended)
        return task

    async def wait(self) -> None:
        while self._running:
            await asyncio.wait(self._running)

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await self.wait()

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_failure(self._what, error)


async def in_lanes(
    items: Iterable[T],
    work: Callable[[T], Awaitable[None]],
    *,
    lane_of: Callable[[T], str],
    per_lane: int,
    slots: asyncio.Semaphore,
) -> None:
    """Work through the items side by side. Those that wait in a slow lane take up none of the slots."""
    lanes: dict[str, list[T]] = {}
    for item in items:
        lanes.setdefault(lane_of(item), []).append(item)

    starting = asyncio.Semaphore(_STARTS_AT_ONCE)

    async def drain(waiting: Iterable[T]) -> None:
        for item in waiting:
            async with slots:
                async with starting:  # A few in each turn of the event loop, so that requests get in between.
                    await asyncio.sleep(0)
                await work(item)

    try:
        async with asyncio.TaskGroup() as group:
            for lane in lanes.values():
                waiting = iter(lane)
                for _ in range(min(per_lane, len(lane))):
                    group.create_task(drain(waiting))
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
