"""Valkey, if it is set, and the rate limiters that go with or without it."""

from contextlib import AsyncExitStack
from dataclasses import dataclass

from leafpost.config import Settings
from leafpost.infra.db import Database
from leafpost.infra.ratelimit import RateLimiter
from leafpost.infra.valkey.buckets import SharedRateLimiter
from leafpost.infra.valkey.link import ValkeyLink
from leafpost.infra.valkey.namespace import instance_signer


@dataclass(frozen=True)
class Shared:
    valkey: ValkeyLink | None
    limiter: RateLimiter
    form_limiter: RateLimiter
    """Each form has a limit of its own, which RATE_LIMITER_ENABLED does not lift."""


async def open_shared(settings: Settings, db: Database, closing: AsyncExitStack) -> Shared:
    valkey, limiter = None, RateLimiter()
    if settings.valkey_url:
        signer = await instance_signer(db)
        valkey = ValkeyLink(settings.valkey_url, signer.sign("namespace")[:12])
        closing.push_async_callback(valkey.close)
        await valkey.open()
        limiter = SharedRateLimiter(valkey, signer)
        closing.push_async_callback(limiter.close)
    return Shared(valkey, limiter if settings.rate_limiter_enabled else RateLimiter(enabled=False), limiter)
