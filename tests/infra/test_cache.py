import asyncio

import pytest

from leafpost.infra.cache import Cache

pytestmark = pytest.mark.anyio


class Source:
    """A clock, and a loader whose every call waits for the test to settle it."""

    def __init__(self):
        self.now = 0
        self.calls = []

    def load(self):
        self.calls.append(asyncio.get_running_loop().create_future())
        return self.calls[-1]


@pytest.fixture
def source():
    return Source()


@pytest.fixture
async def cache(source):
    cache = Cache(100, ttl=60, stale=30, clock=lambda: source.now)
    yield cache
    cache.close()


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


@pytest.fixture
def ask(cache, source):
    async def ask():
        task = asyncio.create_task(cache.get_or_load("key", source.load))
        await settle()
        return task

    return ask


@pytest.mark.parametrize("value", ["value", None])
async def test_callers_share_one_load_even_if_the_first_leaves(ask, source, value):
    first, second = await ask(), await ask()

    first.cancel()
    await settle()
    source.calls[0].set_result(value)

    assert (await second, await (await ask()), len(source.calls)) == (value, value, 1)


async def test_a_thousand_concurrent_misses_make_one_load(cache, source):
    callers = asyncio.gather(*(cache.get_or_load("key", source.load) for _ in range(1_000)))
    await settle()

    source.calls[0].set_result("value")

    assert len(source.calls) == 1
    assert await callers == ["value"] * 1_000


async def test_an_error_reaches_every_caller_and_is_not_kept(ask, source):
    callers = [await ask(), await ask()]
    source.calls[0].set_exception(error := ValueError())
    assert await asyncio.gather(*callers, return_exceptions=True) == [error, error]

    again = await ask()
    source.calls[1].set_result("value")

    assert await again == "value"


async def test_a_stale_value_is_served_while_one_refresh_runs(cache, ask, source):
    cache.set("key", "old")
    source.now = 60

    assert (await (await ask()), await (await ask()), len(source.calls)) == ("old", "old", 1)
    source.calls[0].set_result("new")
    await settle()
    assert (await (await ask()), len(source.calls)) == ("new", 1)


async def test_a_failed_refresh_keeps_the_value_until_the_window_ends(cache, ask, source, caplog):
    cache.set("key", "old")
    source.now = 89
    await ask()
    source.calls[0].set_exception(ValueError())
    await settle()
    assert (await (await ask()), caplog.messages) == ("old", ["cache refresh failed"])

    source.now = 90
    late = await ask()
    source.calls[1].set_result("new")

    assert await late == "new"


async def test_a_load_begun_before_an_invalidation_is_not_kept(cache, ask, source):
    before = await ask()
    cache.invalidate("key")
    after = await ask()

    source.calls[1].set_result("new")
    await settle()
    source.calls[0].set_result("old")

    assert (await before, await after, await (await ask())) == ("old", "new", "new")


async def test_a_load_does_not_overwrite_what_was_set_meanwhile(cache, ask, source):
    before = await ask()
    cache.set("key", "new")
    source.calls[0].set_result("old")
    await before

    assert await (await ask()) == "new"


async def test_invalidate_drops_a_stored_value(cache, ask, source):
    cache.set("key", "old")
    cache.invalidate("key")

    caller = await ask()
    source.calls[0].set_result("new")

    assert await caller == "new"


async def test_size_is_bounded(cache):
    class Value:
        alive = 0

        def __init__(self):
            Value.alive += 1

        def __del__(self):
            Value.alive -= 1

    for key in range(5000):
        cache.set(key, Value())

    assert 0 < Value.alive < 200


async def test_close_ends_loads(cache, ask, source):
    await ask()

    cache.close()
    await settle()

    assert source.calls[0].cancelled()
