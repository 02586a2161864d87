import asyncio

import pytest

from leafpost.infra.batch import Batcher

pytestmark = pytest.mark.anyio

NEVER = 3600


class Store:
    """Each flush waits for the test to give its outcome."""

    def __init__(self):
        self.batches, self.outcomes = asyncio.Queue(), asyncio.Queue()

    async def __call__(self, batch):
        self.batches.put_nowait(batch)
        if error := await self.outcomes.get():
            raise error

    def finish(self, error=None):
        self.outcomes.put_nowait(error)


@pytest.fixture
def store():
    return Store()


@pytest.mark.parametrize(
    "options", [{"interval": 0.01}, {"interval": NEVER, "max_size": 2}], ids=["time", "size"]
)
async def test_the_last_values_are_stored_together(store, options):
    batcher = Batcher(store, **options)
    for key, value in [("a", 1), ("a", 2), ("b", 3)]:
        batcher.add(key, value)

    assert await store.batches.get() == {"a": 2, "b": 3}
    assert batcher.pending("a") == 2
    store.finish()
    await batcher.close()
    assert (batcher.pending("a"), store.batches.empty()) == (None, True)


async def test_a_failed_batch_is_retried_under_newer_values(store, caplog):
    batcher = Batcher(store, interval=0.01)
    batcher.add("a", 1)
    batcher.add("b", 1)
    await store.batches.get()

    batcher.add("a", 0)
    assert batcher.pending("a") == 0
    store.finish(OSError("disk full"))

    assert await store.batches.get() == {"a": 0, "b": 1}
    assert caplog.messages == ["storing a batch failed"]
    store.finish()
    await batcher.close()


async def test_flush_waits_for_the_one_under_way_and_then_stores_the_rest(store):
    batcher = Batcher(store, interval=NEVER, max_size=1)
    batcher.add("a", 1)
    await store.batches.get()
    batcher.add("b", 2)
    flushing = asyncio.create_task(batcher.flush())
    await asyncio.sleep(0.01)
    assert store.batches.empty()

    store.finish()
    assert await store.batches.get() == {"b": 2}
    assert not flushing.done()
    store.finish()
    await flushing

    assert batcher.pending("b") is None


async def test_a_cancelled_caller_does_not_interrupt_the_flush(store):
    batcher = Batcher(store, interval=NEVER)
    batcher.add("a", 1)
    flushing = asyncio.create_task(batcher.flush())
    await store.batches.get()

    flushing.cancel()
    store.finish()
    await batcher.close()

    assert store.outcomes.empty()
    assert store.batches.empty()


async def test_close_stores_what_waits_and_reports_a_loss(store, caplog):
    batcher = Batcher(store, interval=NEVER)
    batcher.add("a", 1)
    store.finish(OSError("disk full"))

    await batcher.close()

    assert store.batches.get_nowait() == {"a": 1}
    assert caplog.messages[-1] == "changes were not stored before closing"
    with pytest.raises(RuntimeError, match="closed"):
        batcher.add("a", 2)
