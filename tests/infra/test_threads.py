import asyncio
import threading

import pytest

from leafpost.infra.db.errors import DatabaseUnavailableError
from leafpost.infra.db.threads import Threads

pytestmark = pytest.mark.anyio


async def test_calls_start_in_order_and_a_cancelled_one_never_does():
    threads, go, started = Threads(1, "test"), threading.Event(), []
    first = threads.run(go.wait, 30)
    calls = [threads.run(started.append, name) for name in "abc"]

    calls[1].cancel()
    go.set()
    await threads.close()

    assert (first.result(), started) == (True, ["a", "c"])
    with pytest.raises(DatabaseUnavailableError):
        threads.run(started.append, "late")


async def test_a_failure_reaches_its_caller_and_the_thread_goes_on():
    threads = Threads(1, "test")

    with pytest.raises(ZeroDivisionError):
        await threads.run(lambda: 1 / 0)
    with pytest.raises(RuntimeError, match="StopIteration"):
        await threads.run(next, iter(()))

    assert await threads.run(len, "abc") == 3
    await threads.close()


async def test_calls_run_side_by_side_and_a_lone_one_reuses_the_last_thread():
    threads, all_three = Threads(3, "test"), threading.Barrier(3)
    await asyncio.gather(*(threads.run(all_three.wait, 30) for _ in range(3)))

    assert len({await threads.run(threading.get_ident) for _ in range(10)}) == 1
    await threads.close()
