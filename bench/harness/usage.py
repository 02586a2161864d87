"""The memory and processor time of a process with all its children. For Linux."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil


def megabytes(pid: int) -> float:
    """Pages that the processes share are counted once."""
    total = 0
    for member in _family(pid):
        with suppress(psutil.Error):
            total += member.memory_full_info().pss
    return total / 1e6


def processor_seconds(pid: int) -> float:
    """With that of children that have ended."""
    total = 0.0
    for member in _family(pid):
        with suppress(psutil.Error, OSError):
            times = member.cpu_times()
            total += own_seconds(member.pid) + times.children_user + times.children_system
    return total


def own_seconds(pid: int) -> float:
    # Linux's clock of a process, which is finer than the ticks in /proc.
    return time.clock_gettime(~pid << 3 | 2)


@contextmanager
def sampling_memory(pid: int) -> Iterator[list[float]]:
    """A list that grows by ten samples a second."""
    samples, stop = [megabytes(pid)], threading.Event()

    def sample() -> None:
        while not stop.wait(0.1) and (size := megabytes(pid)):
            samples.append(size)

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        stop.set()
        thread.join()


def _family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    return []
