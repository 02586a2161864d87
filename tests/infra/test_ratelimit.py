import pytest

from leafpost.domain.errors import RateLimitedError
from leafpost.infra.ratelimit import Rate, RateLimiter

pytestmark = pytest.mark.anyio

RATE = Rate(burst=3, per_second=0.1)
ONCE = Rate(burst=1, per_second=0.1)


async def waited(limiter, key="ann", bucket="sign-in", rate=RATE):
    try:
        await limiter.take(bucket, key, rate)
    except RateLimitedError as error:
        return error.retry_after
    return 0


@pytest.mark.parametrize(
    ("moments", "waits"),
    [
        pytest.param([0, 0, 0, 0], [0, 0, 0, 10], id="burst"),
        pytest.param([0, 0, 0, 4, 9.5, 10, 10], [0, 0, 0, 6, 1, 0, 10], id="refusals-cost-nothing"),
        pytest.param([0, 999, 999, 999, 999], [0, 0, 0, 0, 10], id="rest-saves-one-burst"),
    ],
)
async def test_take(moments, waits):
    limiter = RateLimiter(clock=iter(moments).__next__)

    assert [await waited(limiter) for _ in moments] == waits


@pytest.mark.parametrize("now", [0.1, 1e8 + 0.1])
@pytest.mark.parametrize("rate", [Rate(1000, 300), Rate(7, 1 / 60)])
async def test_a_burst_is_exact_despite_rounding(now, rate):
    limiter = RateLimiter(clock=lambda: now)

    assert [await waited(limiter, rate=rate) for _ in range(rate.burst + 5)].count(0) == rate.burst


async def test_refunds_never_add_to_the_burst():
    limiter = RateLimiter(clock=lambda: 0)
    await limiter.refund("sign-in", "ann", RATE)
    for _ in range(10):
        await limiter.take("sign-in", "ann", RATE)
        await limiter.refund("sign-in", "ann", RATE)
        await limiter.refund("sign-in", "ann", RATE)

    assert [await waited(limiter) for _ in range(4)] == [0, 0, 0, 10]


async def test_the_least_recently_used_key_of_the_same_bucket_is_forgotten():
    limiter = RateLimiter(max_keys=2, clock=lambda: 0)
    await waited(limiter, "b", "other", ONCE)

    assert [await waited(limiter, key, rate=ONCE) for key in "abacab"] == [0, 0, 10, 0, 10, 0]
    assert await waited(limiter, "b", "other", ONCE) == 10


async def test_disabled():
    limiter = RateLimiter(enabled=False)

    assert {await waited(limiter) for _ in range(10)} == {0}
