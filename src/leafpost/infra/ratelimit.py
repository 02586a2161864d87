"""Token buckets, kept in this process."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable

from msgspec import Struct

from leafpost.domain.errors import RateLimitedError

# Sums of floats drift; without this a bucket could refuse the last token of its burst.
_SLACK_SECONDS = 1e-6


class Rate(Struct, frozen=True):
    burst: int
    per_second: float


class RateLimiter:
    """A key's whole state is the moment at which its bucket will be full again.

    Each bucket keeps `max_keys` keys and forgets the least recently used, so a flood of keys in one
    bucket resets nobody's count in another.
    """

    def __init__(
        self, enabled: bool = True, max_keys: int = 100_000, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._enabled = enabled
        self._max_keys = max_keys
        self._clock = clock
        self._buckets: dict[str, OrderedDict[int, float]] = {}

    def take(self, bucket: str, key: str, rate: Rate) -> None:
        if not self._enabled:
            return
        full_at = self._buckets.get(bucket)
        if full_at is None:
            full_at = self._buckets[bucket] = OrderedDict()
        now = self._clock()
        slot = hash(key)  # A client may choose its key, but not how much memory that takes.
        if slot in full_at:
            full_at.move_to_end(slot)
            owed = max(full_at[slot] - now, 0.0)
        else:
            self._make_room(full_at, now)
            owed = 0.0
        wait = owed - (rate.burst - 1) / rate.per_second - _SLACK_SECONDS
        if wait > 0:
            raise RateLimitedError(math.ceil(wait))
        full_at[slot] = now + owed + 1 / rate.per_second

    def refund(self, bucket: str, key: str, rate: Rate) -> None:
        """Give back one token that was taken."""
        full_at = self._buckets.get(bucket)
        if full_at and (slot := hash(key)) in full_at:
            full_at[slot] -= 1 / rate.per_second

    def _make_room(self, full_at: OrderedDict[int, float], now: float) -> None:
        while full_at and (len(full_at) >= self._max_keys or next(iter(full_at.values())) <= now):
            full_at.popitem(last=False)
