"""The one place where objects are built and wired. They are closed in the reverse order."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from leafpost.app.features import wire_features
from leafpost.app.plumbing import open_plumbing
from leafpost.config import Settings
from leafpost.domain.clock import Clock, system_clock
from leafpost.features.catalogue import Features


@asynccontextmanager
async def open_features(settings: Settings, clock: Clock = system_clock) -> AsyncIterator[Features]:
    async with AsyncExitStack() as closing:
        plumbing = await open_plumbing(settings, clock, closing)
        yield await wire_features(plumbing, settings, clock, closing)
