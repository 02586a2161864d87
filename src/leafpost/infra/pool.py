"""Runs heavy, pure functions in other processes, which exist only while there is such work."""

import asyncio
import ctypes
import gc
import logging
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing import resource_tracker
from typing import TYPE_CHECKING, Any, TypeVar, cast

from leafpost.domain.errors import InvalidError, UnavailableError
from leafpost.domain.limits import MIB

if TYPE_CHECKING:
    from pebble import ProcessPool

T = TypeVar("T")

log = logging.getLogger(__name__)

_MOST_WORKERS = 4
_QUEUED_PER_WORKER = 4
_NICENESS = 5
_WATCH_SECONDS = 0.02
_BREAKDOWNS_PER_JOB = 3
_PR_SET_PDEATHSIG = 1
_M_TOP_PAD, _M_MMAP_THRESHOLD = -2, -3

# A process has one resource tracker, whatever the number of pools.
_TRACKER_LOCK = threading.Lock()


class WorkFailedError(InvalidError):
    code = "WORK_FAILED"
    message = "The process that was reading this stopped unexpectedly. It may have run out of memory."


class Pool:
    """A job is run again when another job's crash takes the workers down, so it must have no side effects.

    `on_idle` is called once the processes have gone.
    """

    def __init__(
        self,
        workers: int | None = None,
        idle_seconds: float = 0.75,
        on_idle: Callable[[], None] | None = None,
    ) -> None:
        self._size = workers or min(usable_cores(), _MOST_WORKERS)
        self._idle_seconds = idle_seconds
        self._on_idle = on_idle
        # Starting and stopping block, and must happen in order.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="pool")
        # A job is copied when it is queued, so the rest wait their turn as they are.
        self._turns = asyncio.Semaphore(self._size * _QUEUED_PER_WORKER)
        self._workers: _Workers | None = None
        self._stopped: asyncio.Future[None] | None = None
        self._idle_timer: asyncio.TimerHandle | None = None
        self._callers = 0
        self._is_closed = False

    async def run(self, function: Callable[..., T], *args: Any, timeout: float = 60) -> T:  # noqa: ASYNC109
        """`timeout` counts from when a worker takes the job."""
        self._callers += 1
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            async with self._turns:
                # pebble unpickles under a lock that all workers share, and that would import modules.
                return cast(T, await self._run(pickle.dumps((function, args)), timeout))
        finally:
            self._callers -= 1
            if not self._callers and not self._is_closed:
                self._idle_timer = asyncio.get_running_loop().call_later(self._idle_seconds, self._rest)

    async def close(self) -> None:
        """End the processes. Jobs that have not finished fail."""
        self._is_closed = True
        if self._idle_timer:
            self._idle_timer.cancel()
        self._retire(self._workers)
        if self._stopped:
            await asyncio.shield(self._stopped)
        self._thread.shutdown(wait=False)

    async def _run(self, job: bytes, seconds: float) -> object:
        breakdowns = 0
        while not self._is_closed:
            workers = self._workers = self._workers or _Workers(self._thread, self._size)
            try:
                return await workers.run(job, seconds)
            except _RetiredError:
                continue
            except TimeoutError:
                raise WorkFailedError(f"Reading this took more than {seconds:g} s and was stopped.") from None
            except MemoryError:
                raise WorkFailedError("Reading this needs more memory than the server has.") from None
            except _CrashError as crash:
                log.warning("pool process died", extra={"exit_code": crash.exit_code})
                # The child may have died holding the lock on the pipe that all of them share.
                self._retire(workers)
                raise WorkFailedError from None
            except BrokenExecutor as error:
                log.warning("pool broke down", extra={"cause": str(error)})
                self._retire(workers)
                breakdowns += 1
                if breakdowns == _BREAKDOWNS_PER_JOB:
                    raise UnavailableError(f"The server's worker processes cannot run: {error}") from error
        raise UnavailableError("The server is shutting down.")

    def _retire(self, workers: "_Workers | None") -> None:
        if workers and workers is self._workers:
            self._workers = None
            self._stopped = workers.stop()

    def _rest(self) -> None:
        self._retire(self._workers)
        if self._stopped:
            self._stopped.add_done_callback(self._report_idle)

    def _report_idle(self, _: object) -> None:
        if self._on_idle and not self._workers and not self._is_closed:
            self._on_idle()


def usable_cores() -> int:
    """A container may be confined to fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def trim_memory() -> None:
    """Give freed memory back to the system, which glibc otherwise keeps after a burst."""
    gc.collect()
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)


class _RetiredError(Exception):
    """The workers were stopped before the job had finished."""


class _CrashError(Exception):
    def __init__(self, exit_code: int) -> None:
        self.exit_code = exit_code


class _Workers:
    """One pebble pool, from its start to its stop."""

    def __init__(self, thread: ThreadPoolExecutor, size: int) -> None:
        self._loop = asyncio.get_running_loop()
        self._thread = thread
        self._starting = thread.submit(_start, size)
        self._started = asyncio.wrap_future(self._starting)
        self._answers: set[asyncio.Future[object]] = set()
        self._is_stopped = False

    async def run(self, job: bytes, seconds: float) -> object:
        pool = await asyncio.shield(self._started)
        from pebble import ProcessExpired

        if self._is_stopped:
            raise _RetiredError
        if not pool.active:
            raise BrokenExecutor("a process ended while it had no job.")
        # A caller that is cancelled leaves its job running: cancelling it would cost a process.
        answer = self._loop.create_future()
        self._answers.add(answer)
        try:
            outcome = pool.schedule(_do, (job,), timeout=seconds)
            outcome.add_done_callback(partial(self._pass_to_loop, answer))
            return await answer
        except ProcessExpired as error:
            raise _CrashError(error.exitcode) from None
        finally:
            self._answers.discard(answer)

    def stop(self) -> asyncio.Future[None]:
        self._is_stopped = True
        for answer in self._answers:
            if not answer.done():
                answer.set_exception(_RetiredError())
        return self._loop.run_in_executor(self._thread, _stop, self._starting)

    def _pass_to_loop(self, answer: asyncio.Future[object], outcome: Future[object]) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(_settle, answer, outcome)


def _settle(answer: asyncio.Future[object], outcome: Future[object]) -> None:
    if answer.done():
        return
    if (error := outcome.exception()) is None:
        answer.set_result(outcome.result())
    elif isinstance(error, Exception) and not isinstance(error, StopIteration):
        answer.set_exception(error)
    else:  # A future refuses StopIteration, and SystemExit would end the server.
        answer.set_exception(RuntimeError(f"A job raised {error!r}."))


def _start(size: int) -> "ProcessPool":
    import pebble

    # How soon pebble notices a stop, a time-out or a death. Results do not wait for it.
    pebble.CONSTS.sleep_unit = _WATCH_SECONDS
    pool = pebble.ProcessPool(size, initializer=_become_worker, context=multiprocessing.get_context("spawn"))
    with _TRACKER_LOCK:
        try:
            _ = pool.active  # Asking starts it.
        except (OSError, BrokenExecutor) as error:
            pool.stop()  # type: ignore[no-untyped-call]
            pool.join()
            raise BrokenExecutor(str(error.__cause__ or error)) from error
    return pool


def _stop(starting: Future["ProcessPool"]) -> None:
    with _TRACKER_LOCK:
        if not starting.exception():
            starting.result().stop()  # type: ignore[no-untyped-call]
            starting.result().join()
        if not multiprocessing.active_children():
            # Spawning starts this 7 MB process, and there is no public way to end it.
            resource_tracker._resource_tracker._stop()  # type: ignore[attr-defined]


def _become_worker() -> None:
    os.nice(_NICENESS)
    gc.set_threshold(10_000)  # A job makes many objects and few cycles.
    # Or glibc would give each job's memory back to the system, and fetch it again page by page.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_TOP_PAD, 16 * MIB)
        mallopt(_M_MMAP_THRESHOLD, 4 * MIB)
    # pebble ignores SIGINT for us, but its SIGTERM handler cannot run while a job is stuck in C code.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Nor can the watching thread, so Linux is asked to kill us as well.
    if prctl := getattr(ctypes.CDLL(None), "prctl", None):
        prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(job: bytes) -> object:
    function, args = pickle.loads(job)
    return function(*args)
