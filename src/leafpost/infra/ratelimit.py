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

    @property
    def most_owed(self) -> float:
        """A bucket that needs more seconds than this to fill has no whole token."""
        return (self.burst - 1) / self.per_second + _SLACK_SECONDS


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

    async def take(self, bucket: str, key: str, rate: Rate) -> None:
        if self._enabled:
            self._take_here(bucket, key, rate)

    async def refund(self, bucket: str, key: str, rate: Rate) -> None:
        """Give back one token that was taken."""
        full_at = self._buckets.get(bucket)
        if full_at and (slot := hash(key)) in full_at:
            full_at[slot] -= 1 / rate.per_second

    def _take_here(self, bucket: str, key: str, rate: Rate) -> float:
        """Returns the seconds that the bucket needed to fill, before this."""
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
        if owed and (wait := owed - rate.most_owed) > 0:
            raise RateLimitedError(math.ceil(wait))
        full_at[slot] = now + owed + 1 / rate.per_second
        return owed

    def _owe_at_least(self, bucket: str, key: str, seconds: float) -> None:
        full_at = self._buckets[bucket]
        full_at[hash(key)] = max(full_at.get(hash(key), 0.0), self._clock() + seconds)

    def _make_room(self, full_at: OrderedDict[int, float], now: float) -> None:
        while full_at and (len(full_at) >= self._max_keys or next(iter(full_at.values())) <= now):
            full_at.popitem(last=False)
