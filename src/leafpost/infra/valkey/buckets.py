"""Rate buckets that hold across nodes. Each node counts too, and that holds while Valkey is away."""

import asyncio
import math
from collections import Counter
from contextlib import suppress
from itertools import islice

from leafpost.domain.errors import RateLimitedError
from leafpost.infra.crypto import Signer
from leafpost.infra.ratelimit import Rate, RateLimiter
from leafpost.infra.tasks import Tasks
from leafpost.infra.valkey.link import ValkeyAwayError, ValkeyLink

# With more tokens left than this, a request does not wait for Valkey: it is reported soon after.
_PLENTY = 200
_REPORT_SECONDS = 0.05
_KEYS_AT_ONCE = 500

# As in RateLimiter, a key holds the moment at which its bucket is full again; it expires then too.
# Each key has two arguments: the seconds to add, and the most that may be owed for that to be allowed
# (empty for no limit). The answer has the seconds that each key owed before.
_SPEND = """
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6
local answer = {}
for i, key in ipairs(KEYS) do
  local cost, most = tonumber(ARGV[2 * i - 1]), tonumber(ARGV[2 * i])
  local owed = math.max((tonumber(redis.call('GET', key)) or 0) - now, 0)
  answer[i] = string.format('%.6f', owed)
  if not most or owed <= most then
    owed = math.min(owed + cost, 1e10)
    if owed > 0 then
      redis.call('SET', key, string.format('%.6f', now + owed), 'PX', string.format('%d', owed * 1000 + 1))
    else
      redis.call('DEL', key)
    end
  end
end
return answer
"""


class SharedRateLimiter(RateLimiter):
    def __init__(self, valkey: ValkeyLink, signer: Signer) -> None:
        super().__init__()
        self._valkey = valkey
        self._signer = signer
        self._unreported: Counter[tuple[str, str, Rate]] = Counter()
        self._reports = Tasks("reporting rates")

    async def take(self, bucket: str, key: str, rate: Rate) -> None:
        # What this node alone knows to be too much costs Valkey nothing.
        owed = self._take_here(bucket, key, rate)
        if not self._valkey.is_connected:
            return
        if rate.burst - owed * rate.per_second > _PLENTY:
            if not self._unreported:
                self._reports.start(self._report())
            self._unreported[bucket, key, rate] += 1
            return
        cost = 1 / rate.per_second
        try:
            (answer,) = await self._valkey.run(_SPEND, [self._name(bucket, key)], [cost, rate.most_owed])
        except ValkeyAwayError:
            return
        if (wait := float(answer) - rate.most_owed) > 0:
            await super().refund(bucket, key, rate)
            if rate.burst > _PLENTY:  # Or this node would soon think that there is plenty again.
                self._owe_at_least(bucket, key, float(answer))
            raise RateLimitedError(math.ceil(wait))

    async def refund(self, bucket: str, key: str, rate: Rate) -> None:
        await super().refund(bucket, key, rate)
        with suppress(ValkeyAwayError):
            await self._valkey.run(_SPEND, [self._name(bucket, key)], [-1 / rate.per_second, ""])

    async def close(self) -> None:
        await self._reports.close()

    async def _report(self) -> None:
        """Tell what was taken here, and learn what was taken elsewhere. A bucket may go into debt."""
        await asyncio.sleep(_REPORT_SECONDS)
        taken, self._unreported = iter(self._unreported.items()), Counter()
        with suppress(ValkeyAwayError):
            while some := dict(islice(taken, _KEYS_AT_ONCE)):
                names = [self._name(bucket, key) for bucket, key, _ in some]
                costs = [count / rate.per_second for (_, _, rate), count in some.items()]
                answers = await self._valkey.run(_SPEND, names, [it for cost in costs for it in (cost, "")])
                for (bucket, key, _), cost, answer in zip(some, costs, answers, strict=True):
                    self._owe_at_least(bucket, key, float(answer) + cost)

    def _name(self, bucket: str, key: str) -> str:
        # Keyed, since all addresses and likely names could be tried against a plain hash.
        return f"{self._valkey.prefix}rate:{bucket}:{self._signer.sign(key)}"
