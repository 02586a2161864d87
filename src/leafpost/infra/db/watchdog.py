"""Tells a silent database server from a slow query, so that no call queues behind a time-out."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

from leafpost.infra.db.errors import OutageError
from leafpost.infra.db.threads import Threads

T = TypeVar("T")

log = logging.getLogger(__name__)

# Time is counted in ticks of the event loop, so that a pause of our own is not held against the server.
_TICK_SECONDS = 0.25
_SLOW_TICKS, _SILENT_TICKS, _RETURN_TICKS = 2, 7, 16
_REPORT_SECONDS = 10


class Watchdog:
    """A slow call sets off a probe. While that goes unanswered, every call fails at once.

    A server that refuses connections needs none of this: its calls fail quickly by themselves.
    """

    def __init__(self, probe: Callable[[], asyncio.Future[None]], hang_up: Callable[[], None]) -> None:
        self._probe = probe
        self._hang_up = hang_up
        self._loop = asyncio.get_running_loop()
        self._calls: dict[asyncio.Future[Any], None] = {}
        self._watching: asyncio.Task[None] | None = None
        self._answers = 0
        self._is_silent = False
        self._is_reported_down = False
        self._report_after = 0.0

    def run(self, threads: Threads, work: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        if self._is_silent:
            raise OutageError
        call = threads.run(work, *arguments)
        self._calls[call] = None
        call.add_done_callback(self._settle)
        if self._watching is None or self._watching.done():
            self._watching = self._loop.create_task(self._watch())
        return call

    def close(self) -> None:
        if self._watching:
            self._watching.cancel()

    def _settle(self, call: asyncio.Future[Any]) -> None:
        del self._calls[call]
        if call.cancelled():
            return
        error = call.exception()
        if isinstance(error, OutageError):
            self._report_down(str(error.__cause__).partition("\n")[0])
        else:
            self._answers += 1
            if self._is_reported_down:
                self._is_reported_down = False
                log.info("the database is back")

    def _report_down(self, cause: str) -> None:
        if not self._is_reported_down and time.monotonic() >= self._report_after:
            self._is_reported_down, self._report_after = True, time.monotonic() + _REPORT_SECONDS
            log.error("the database is unavailable", extra={"cause": cause})

    async def _watch(self) -> None:
        while oldest := next(iter(self._calls), None):
            await asyncio.sleep(_SLOW_TICKS * _TICK_SECONDS)
            if oldest in self._calls:
                answers = self._answers
                if not await self._is_answered(_SILENT_TICKS) and answers == self._answers:
                    await self._sit_out_silence()

    async def _sit_out_silence(self) -> None:
        self._is_silent = True
        self._report_down("it does not answer")
        for call in self._calls:
            if not call.done():
                call.set_exception(OutageError())
        self._hang_up()
        while self._is_silent:
            self._is_silent = not await self._is_answered(_RETURN_TICKS)
            self._hang_up()  # Also on what was still connecting, whose caller has long given up.

    async def _is_answered(self, ticks: int) -> bool:
        probe = self._probe()
        try:
            for _ in range(ticks):
                await asyncio.wait([probe], timeout=_TICK_SECONDS)
                if probe.done():
                    return not isinstance(probe.exception(), TimeoutError)
            return False
        finally:
            probe.cancel()
