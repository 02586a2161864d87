import asyncio
import os
import signal
import sys
import time
from asyncio.subprocess import PIPE

import psutil
import pytest

from leafpost.domain.errors import InvalidFieldError, UnavailableError
from leafpost.infra.pool import Pool, WorkFailedError

pytestmark = pytest.mark.anyio

STUCK_IN_C = "sum(range(10**10))"
PROGRAM = """
import asyncio, psutil, sys
from leafpost.infra.pool import Pool, trim_memory

async def main():
    idle = asyncio.Event()
    pool = Pool(2, idle_seconds=0.01, on_idle=idle.set)
    print(len(psutil.Process().children()), "pebble" in sys.modules, flush=True)
    for job in sys.argv[1:]:
        idle.clear()
        await asyncio.gather(pool.run(exec, job), return_exceptions=True)
        await idle.wait()
        trim_memory()
        print(len(psutil.Process().children()), flush=True)
    await pool.close()

asyncio.run(main())
"""


@pytest.fixture
async def pool():
    pool = Pool(2, idle_seconds=60)
    yield pool
    await pool.close()


def start_program(*jobs):
    return asyncio.create_subprocess_exec(sys.executable, "-c", PROGRAM, *jobs, stdout=PIPE, stderr=PIPE)


async def gone(process):
    async with asyncio.timeout(30):
        try:
            while process.status() != psutil.STATUS_ZOMBIE:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        except psutil.NoSuchProcess:
            return


async def test_jobs_run_in_other_processes_at_lower_priority(pool):
    assert await asyncio.gather(*(pool.run(pow, n, 2) for n in range(50))) == [n * n for n in range(50)]
    assert await pool.run(os.getppid) == os.getpid()
    assert await pool.run(os.nice, 0) == min(os.nice(0) + 5, 19)
    assert await pool.run(signal.getsignal, signal.SIGINT) == signal.SIG_IGN
    assert await pool.run(bytes.upper, b"a" * 5_000_000) == b"A" * 5_000_000


async def test_errors_arrive_as_themselves(pool):
    job = "from leafpost.domain.errors import *; raise InvalidFieldError('url', 'No feed.')"
    with pytest.raises(InvalidFieldError) as caught:
        await pool.run(exec, job)
    assert (caught.value.message, caught.value.fields) == ("No feed.", {"url": "No feed."})

    with pytest.raises(ZeroDivisionError):
        await pool.run(divmod, 1, 0)
    with pytest.raises(RuntimeError, match="SystemExit"):
        await pool.run(sys.exit)
    with pytest.raises(WorkFailedError, match="more memory"):
        await pool.run(exec, "raise MemoryError")


async def test_stuck_jobs_are_stopped_and_the_rest_go_on(pool):
    stuck = [pool.run(exec, STUCK_IN_C, timeout=0.2) for _ in range(2)]

    *errors, result = await asyncio.gather(*stuck, pool.run(abs, -1), return_exceptions=True)

    assert [error.message for error in errors] == ["Reading this took more than 0.2 s and was stopped."] * 2
    assert result == 1


async def test_a_crash_fails_only_its_own_job(pool):
    jobs = [pool.run(time.sleep, 0.3), pool.run(signal.raise_signal, signal.SIGKILL)]
    jobs += [pool.run(abs, -n) for n in range(20)]

    slow, crashed, *rest = await asyncio.gather(*jobs, return_exceptions=True)

    assert (slow, type(crashed), rest) == (None, WorkFailedError, list(range(20)))


async def test_a_worker_that_dies_while_idle_fails_no_job():
    pool = Pool(1, idle_seconds=60)
    worker = psutil.Process(await pool.run(os.getpid))

    worker.kill()
    await gone(worker)

    assert await pool.run(abs, -1) == 1
    await pool.close()


async def test_a_cancelled_caller_harms_no_other(pool):
    await pool.run(abs, 0)
    jobs = [asyncio.create_task(pool.run(time.sleep, 0.01)) for _ in range(30)]
    await asyncio.sleep(0.01)

    for job in jobs[:-1]:
        job.cancel()

    assert await jobs[-1] is None


async def test_close_ends_unfinished_jobs(pool):
    worker = psutil.Process(await pool.run(os.getpid))
    jobs = asyncio.gather(*(pool.run(time.sleep, 60) for _ in range(20)), return_exceptions=True)
    await asyncio.sleep(0.01)

    await pool.close()

    assert {type(error) for error in await jobs} == {UnavailableError}
    assert not worker.is_running()


async def test_an_idle_pool_has_no_process_at_all():
    program = await start_program("pass", "import os; os._exit(3)", "pass")

    output, errors = await program.communicate()

    assert output == b"0 False\n0\n0\n0\n"
    # A process that is still starting when its pool is stopped may complain as well.
    assert errors.count(b"pool process died\n") == 1


async def test_workers_end_with_a_parent_that_is_killed():
    program = await start_program(f"print('busy', flush=True); {STUCK_IN_C}")
    await program.stdout.readuntil(b"busy")
    children = psutil.Process(program.pid).children()

    program.kill()

    assert len(children) >= 2
    await asyncio.gather(*map(gone, children), program.communicate())
