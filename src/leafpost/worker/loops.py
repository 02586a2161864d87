"""A chore that is done again and again, and survives its own failures."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from leafpost.domain.errors import UnavailableError
from leafpost.infra.tasks import log_failure

# After a wake-up, so that a burst of them is one round.
_GATHER_SECONDS = 0.1
_AFTER_AN_OUTAGE_SECONDS = 5


class Chore(NamedTuple):
    what: str
    run: Callable[[], Awaitable[None]]
    seconds: float
    wake: asyncio.Event | None = None
    gather: float = _GATHER_SECONDS


async def repeat(chore: Chore) -> None:
    wake = chore.wake or asyncio.Event()
    while True:
        wake.clear()
        pause = chore.seconds
        try:
            await chore.run()
        except Exception as error:
            log_failure(chore.what, error)
            if isinstance(error, UnavailableError):
                pause = min(chore.seconds, _AFTER_AN_OUTAGE_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(pause):
                await wake.wait()
            await asyncio.sleep(chore.gather)
