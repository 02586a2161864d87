"""The one thread that writes to SQLite. Writes that wait together share a commit, and so an fsync."""

import asyncio
import itertools
import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import apsw

from leafpost.infra.db.errors import DatabaseUnavailableError
from leafpost.infra.db.sqlite_connection import SqliteConnection, translated
from leafpost.infra.db.sqlite_turnstile import Turnstile

URGENT, BULK, _STOP = range(3)
_GROUP_SECONDS = 0.025


class _Write:
    __slots__ = ("arguments", "callbacks", "error", "future", "result", "work")

    def __init__(self, work: Callable[..., Any], arguments: tuple[Any, ...], future: asyncio.Future[Any]):
        self.work, self.arguments, self.future = work, arguments, future
        self.result: Any = None
        self.error: Exception | None = None
        self.callbacks: Sequence[Callable[[], None]] = ()


class Writer:
    def __init__(self, connection: SqliteConnection, turnstile: Turnstile) -> None:
        self._connection = connection
        self._turnstile = turnstile
        self._loop = asyncio.get_running_loop()
        self._queue: queue.PriorityQueue[tuple[int, int, _Write | None]] = queue.PriorityQueue()
        self._order = itertools.count()
        self._is_closed = False
        self._thread = threading.Thread(target=self._serve, name="sqlite-writer", daemon=True)
        self._thread.start()

    def submit(
        self, priority: int, work: Callable[..., Any], arguments: tuple[Any, ...]
    ) -> asyncio.Future[Any]:
        if self._is_closed:
            raise DatabaseUnavailableError
        write = _Write(work, arguments, self._loop.create_future())
        self._queue.put((priority, next(self._order), write))
        return write.future

    async def close(self) -> None:
        self._is_closed = True
        self._queue.put((_STOP, 0, None))
        await asyncio.to_thread(self._thread.join)

    def _serve(self) -> None:
        while True:
            priority, _, write = self._queue.get()
            if write is None:
                self._turnstile.close()
                return
            self._loop.call_soon_threadsafe(_answer, self._commit_group(priority, write))

    def _commit_group(self, priority: int, first: _Write) -> list[_Write]:
        driver, group = self._connection.driver, [first]
        try:
            self._turnstile.begin()
            deadline = time.monotonic() + _GROUP_SECONDS
            # It needs no savepoint, which would copy each page that it changes: all else comes after it.
            self._run(first)
            while time.monotonic() < deadline and not self._queue.empty():
                entry = self._queue.get()
                # A person's write never waits for bulk work that was queued behind it.
                if entry[2] is None or entry[0] > priority:
                    self._queue.put(entry)
                    break
                priority = entry[0]
                group.append(entry[2])
                self._attempt(entry[2])
            driver.execute("COMMIT")
        except Exception as error:
            with suppress(apsw.Error):  # SQLite may have rolled back already, and this thread must live.
                driver.execute("ROLLBACK")
            for write in group:
                write.error = write.error or (translated(error) if isinstance(error, apsw.Error) else error)
        return group

    def _attempt(self, write: _Write) -> None:
        driver = self._connection.driver
        driver.execute("SAVEPOINT write")
        try:
            self._run(write)
        except Exception as error:
            # A full disk can roll back the whole transaction, and with it the rest of the group.
            if not driver.in_transaction:
                raise
            write.error = error
            driver.execute("ROLLBACK TO write")
        driver.execute("RELEASE write")

    def _run(self, write: _Write) -> None:
        try:
            write.result = write.work(self._connection, *write.arguments)
        finally:
            write.callbacks = self._connection.take_callbacks()


def _answer(group: list[_Write]) -> None:
    for write in group:
        if write.future.cancelled():
            continue
        if write.error:
            write.future.set_exception(write.error)
        else:
            write.future.set_result(write.result)
    for write in group:
        if not write.error:
            for callback in write.callbacks:
                callback()
