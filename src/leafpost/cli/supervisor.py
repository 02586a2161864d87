"""Several processes that start, and end, as one."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import NamedTuple

import click

from leafpost.domain.errors import LeafpostError

log = logging.getLogger(__name__)

Work = Callable[[int, Callable[[], None] | None], None]
"""Is given its number. The very first process also gets a function to call once it is ready."""

_READY = signal.SIGUSR1
_STOPS = {signal.SIGINT, signal.SIGTERM}
_SIGNALS = {*_STOPS, _READY, signal.SIGCHLD}
_STOP_WITHIN_SECONDS = 14.5
_SHORTEST_PAUSE, _LONGEST_PAUSE, _STEADY_SECONDS = 0.25, 10, 30


class _Child(NamedTuple):
    process: BaseProcess
    started_at: float
    pause: float


class Supervisor:
    """It forks, so that the children share the imported code. No thread may have been started."""

    def __init__(self, count: int, work: Work) -> None:
        self._count = count
        self._work = work
        self._children: dict[int, _Child] = {}
        # Only we keep the writing end, so the children read its end however we die.
        self._lifeline, self._alive = os.pipe()

    def run(self) -> None:
        """Until told to stop. One child starts alone, so that a wrong setting is reported once."""
        signal.signal(signal.SIGCHLD, lambda *_: None)  # Some systems drop a signal that has no handler.
        signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
        parent, has_started = os.getpid(), False
        self._start(0, 0, lambda: os.kill(parent, _READY))
        while (received := signal.sigwait(_SIGNALS)) not in _STOPS:
            if received == _READY and not has_started:
                has_started = True
                for number in range(1, self._count):
                    self._start(number, 0)
            if has_started:
                self._replace_the_dead()
            elif not self._children[0].process.is_alive():
                sys.exit(1)

    def stop(self) -> bool:
        """Whether every child stopped cleanly."""
        processes = [child.process for child in self._children.values()]
        deadline = time.monotonic() + _STOP_WITHIN_SECONDS
        for process in processes:
            process.terminate()
        for process in processes:
            process.join(max(deadline - time.monotonic(), 0))
            process.kill()
        return all(process.exitcode in (0, -signal.SIGTERM, -signal.SIGINT) for process in processes)

    def _replace_the_dead(self) -> None:
        for number, (process, started_at, pause) in list(self._children.items()):
            if not process.is_alive():
                log.warning("replacing a process", extra={"pid": process.pid, "exit_code": process.exitcode})
                process.close()
                was_steady = time.monotonic() - started_at > _STEADY_SECONDS
                self._start(number, 0 if was_steady else min(2 * pause or _SHORTEST_PAUSE, _LONGEST_PAUSE))

    def _start(self, number: int, pause: float, on_ready: Callable[[], None] | None = None) -> None:
        process = multiprocessing.get_context("fork").Process(
            target=self._live, args=(number, pause, on_ready)
        )
        process.start()
        self._children[number] = _Child(process, time.monotonic(), pause)

    def _live(self, number: int, pause: float, on_ready: Callable[[], None] | None) -> None:
        os.close(self._alive)
        threading.Thread(target=self._end_with_parent, daemon=True).start()
        for each in _SIGNALS:
            signal.signal(each, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
        time.sleep(pause)
        try:
            self._work(number, on_ready)
        except LeafpostError as error:
            click.ClickException(error.message).show()
            sys.exit(1)

    def _end_with_parent(self) -> None:
        os.read(self._lifeline, 1)
        os.kill(os.getpid(), signal.SIGTERM)
