import asyncio
from contextlib import AsyncExitStack

import pytest

from leafpost.domain.errors import RateLimitedError
from leafpost.infra.crypto import Signer
from leafpost.infra.ratelimit import Rate
from leafpost.infra.valkey.buckets import SharedRateLimiter
from leafpost.infra.valkey.link import ValkeyLink
from tests.support.client import eventually

pytestmark = pytest.mark.anyio

THREE = Rate(burst=3, per_second=1 / 1000)
ROOMY = Rate(burst=1000, per_second=1 / 1000)


@pytest.fixture
async def new_node(valkey):
    async with AsyncExitStack() as closing:

        async def start():
            link = ValkeyLink(valkey.url, "test")
            closing.push_async_callback(link.close)
            await link.open()
            limiter = SharedRateLimiter(link, Signer(b"key"))
            closing.push_async_callback(limiter.close)
            return limiter, link

        yield start


async def is_allowed(limiter, rate=THREE, key="192.0.2.7"):
    try:
        await limiter.take("sign-in", key, rate)
    except RateLimitedError:
        return False
    return True


def without_waiting(coroutine):
    with pytest.raises(StopIteration) as ended:
        coroutine.send(None)
    return ended.value.value


async def test_a_burst_is_shared_exactly(new_node):
    nodes = [(await new_node())[0] for _ in range(3)]

    allowed = await asyncio.gather(*(is_allowed(node, Rate(20, 1 / 1000)) for node in nodes * 15))

    assert allowed.count(True) == 20


async def test_a_refusal_costs_nothing_and_a_refund_reaches_the_others(new_node):
    (one, _), (other, _) = await new_node(), await new_node()
    assert [await is_allowed(one) for _ in range(3)] == [True] * 3
    for _ in range(5):
        with pytest.raises(RateLimitedError) as refused:
            await other.take("sign-in", "192.0.2.7", THREE)
    assert 900 < refused.value.retry_after <= 1000

    await one.refund("sign-in", "192.0.2.7", THREE)

    assert [await is_allowed(other) for _ in range(2)] == [True, False]


async def test_refunds_never_add_to_the_burst(new_node):
    (one, _), (other, _) = await new_node(), await new_node()
    for _ in range(3):
        await one.refund("sign-in", "192.0.2.7", THREE)

    assert [await is_allowed(node) for node in (one, other) * 2] == [True, True, True, False]


async def test_keys_expire_and_tell_nothing(new_node, valkey):
    limiter, _ = await new_node()

    await is_allowed(limiter)

    (key,) = valkey.client.keys("*rate*")
    assert "192.0.2.7" not in key
    assert 900 < valkey.client.ttl(key) <= 1000


async def test_a_roomy_bucket_is_reported_later_and_still_holds(new_node, valkey):
    (one, _), (other, _) = await new_node(), await new_node()

    assert all(without_waiting(is_allowed(one, ROOMY)) for _ in range(700))
    (key,) = await asyncio.to_thread(eventually, lambda: valkey.client.keys("*rate*"))
    assert without_waiting(is_allowed(other, ROOMY))
    await asyncio.to_thread(eventually, lambda: valkey.client.ttl(key) > 700_500)
    await asyncio.sleep(0.1)

    assert [await is_allowed(other, ROOMY) for _ in range(400)].count(True) == 299
    assert not without_waiting(is_allowed(other, ROOMY))


@pytest.mark.parametrize(
    ("fail", "mend", "error"),
    [
        pytest.param(lambda valkey: valkey.kill(), lambda valkey: valkey.start(), "onnect", id="killed"),
        pytest.param(lambda valkey: valkey.freeze(), lambda valkey: valkey.thaw(), "", id="hung"),
        pytest.param(
            lambda valkey: valkey.client.config_set("maxmemory", 1),
            lambda valkey: valkey.client.config_set("maxmemory", 0),
            "maxmemory",
            id="full",
        ),
    ],
)
async def test_each_node_counts_alone_until_valkey_is_back(new_node, valkey, fail, mend, error):
    early, early_link = await new_node()
    assert await is_allowed(early)
    fail(valkey)
    assert await is_allowed(early)
    late, late_link = await new_node()

    assert [without_waiting(is_allowed(early)) for _ in range(2)] == [True, False]
    assert [without_waiting(is_allowed(late)) for _ in range(4)] == [True, True, True, False]
    assert not late_link.status().is_connected
    assert error in late_link.status().last_error

    mend(valkey)
    await asyncio.to_thread(eventually, lambda: early_link.is_connected and late_link.is_connected)
    assert [await is_allowed(node, key="new") for node in (early, late) * 2] == [True, True, True, False]
