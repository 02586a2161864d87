"""A chore that is done again and again, and survives its own failures."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from leafpost.domain.errors import UnavailableError
from leafpost.infra.tasks import log_failure

# After a wake-up, so that a burst of them is one round.
_GATHER_SECONDS = 0.1
_AFTER_AN_OUTAGE_SECONDS = 5


async def repeat(
    what: str,
    chore: Callable[[], Awaitable[None]],
    seconds: float,
    wake: asyncio.Event | None = None,
    gather: float = _GATHER_SECONDS,
) -> None:
    wake = wake or asyncio.Event()
    while True:
        wake.clear()
        pause = seconds
        try:
            await chore()
        except Exception as error:
            log_failure(what, error)
            if isinstance(error, UnavailableError):
                pause = min(seconds, _AFTER_AN_OUTAGE_SECONDS)
        with suppress(TimeoutError):
            async with asyncio.timeout(pause):
                await wake.wait()
            await asyncio.sleep(gather)
