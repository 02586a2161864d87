"""The one thread that writes to SQLite. Writes that wait together share a commit, and so an fsync."""

import asyncio
import itertools
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import apsw

from leafpost.infra.db.connection import Parameters
from leafpost.infra.db.errors import DatabaseUnavailableError
from leafpost.infra.db.sqlite_connection import SqliteConnection, translated
from leafpost.infra.db.sqlite_turnstile import Turnstile
from leafpost.infra.db.statements import Compiler, Statement

URGENT, BULK, _STOP = range(3)
_GROUP_SECONDS = 0.025
_PATIENCE_SECONDS = 0.1
# Whoever joins the transaction last must wait for these.
_MOST_ROWS_FOR_LATER = 250
_PAUSE_SECONDS = 0.02
# Pages in the write-ahead log. Bulk work rewrites the same ones, and a longer log copies each less often.
_FOLDED_IN_A_PAUSE, _FOLDED_AT_LATEST = 1_000, 4_000

_Later = tuple[Statement, Sequence[Parameters]]


class WritingConnection(SqliteConnection):
    def __init__(self, driver: apsw.Connection, compiler: Compiler) -> None:
        super().__init__(driver, compiler)
        self.later: list[_Later] = []

    def run_each_later(self, statement: Statement, rows: Sequence[Parameters]) -> None:
        self.later.append((statement, rows))


@dataclass(slots=True)
class _Write:
    work: Callable[..., Any]
    arguments: tuple[Any, ...]
    future: asyncio.Future[Any]
    is_patient: bool
    result: Any = None
    error: Exception | None = None
    callbacks: Sequence[Callable[[], None]] = ()
    later: Sequence[_Later] = ()


class Writer:
    def __init__(self, connection: WritingConnection, turnstile: Turnstile) -> None:
        self._connection = connection
        self._turnstile = turnstile
        self._loop = asyncio.get_running_loop()
        self._queue: queue.PriorityQueue[tuple[int, int, _Write | None]] = queue.PriorityQueue()
        self._order = itertools.count()
        self._expected = 0
        self._log_pages = 0
        connection.driver.set_wal_hook(self._note_log)
        self._is_closed = False
        self._thread = threading.Thread(target=self._serve, name="sqlite-writer", daemon=True)
        self._thread.start()

    def submit(
        self, priority: int, work: Callable[..., Any], arguments: tuple[Any, ...], *, is_patient: bool = False
    ) -> asyncio.Future[Any]:
        if self._is_closed:
            raise DatabaseUnavailableError
        write = _Write(work, arguments, self._loop.create_future(), is_patient)
        self._enqueue(priority, write)
        return write.future

    @contextmanager
    def expecting_more(self) -> Iterator[None]:
        self._expected += 1
        try:
            yield
        finally:
            self._expected -= 1

    @property
    def expects_more(self) -> bool:
        return self._expected > 0

    async def close(self) -> None:
        self._is_closed = True
        self._queue.put((_STOP, 0, None))
        await asyncio.to_thread(self._thread.join)

    def _enqueue(self, priority: int, write: _Write) -> None:
        self._queue.put((priority, next(self._order), write))

    def _serve(self) -> None:
        while True:
            try:
                wait = _PAUSE_SECONDS if self._log_pages >= _FOLDED_IN_A_PAUSE else None
                priority, _, write = self._queue.get(timeout=wait)
            except queue.Empty:
                self._fold_log()
                continue
            if write is None:
                self._turnstile.close()
                return
            self._loop.call_soon_threadsafe(_answer, self._commit_group(priority, write))
            if self._log_pages >= _FOLDED_AT_LATEST:
                self._fold_log()

    def _note_log(self, _: apsw.Connection, __: str, pages: int) -> int:
        self._log_pages = pages
        return apsw.SQLITE_OK

    def _fold_log(self) -> None:
        """SQLite would do this within a commit, whose callers would have to wait for it."""
        self._log_pages = 0
        with suppress(apsw.Error):  # The log keeps it all, and the next commit brings another try.
            self._connection.driver.wal_checkpoint()

    def _commit_group(self, priority: int, first: _Write) -> list[_Write]:
        driver, group = self._connection.driver, [first]
        try:
            self._turnstile.begin()
            began = time.monotonic()
            # It needs no savepoint, which would copy each page that it changes: all else comes after it.
            self._run(first)
            for write in self._company(priority, first.is_patient, began):
                group.append(write)
                # Nor does one that seldom fails. If it does, all are done again, with them.
                (self._run if write.is_patient else self._attempt)(write)
                if sum(len(rows) for each in group for _, rows in each.later) >= _MOST_ROWS_FOR_LATER:
                    break
            for write in group:
                for statement, rows in () if write.error else write.later:
                    self._connection.run_each(statement, rows)
            driver.execute("COMMIT")
        except Exception as error:
            with suppress(apsw.Error):  # SQLite may have rolled back already, and this thread must live.
                driver.execute("ROLLBACK")
            if len(group) > 1 and group[-1].is_patient and group[-1].error:
                # The failed one too: its error may speak of rows that have just been rolled back.
                for write in group:
                    self._enqueue(priority, replace(write, is_patient=False, error=None))
                return []
            for write in group:
                write.error = write.error or (translated(error) if isinstance(error, apsw.Error) else error)
        return group

    def _company(self, priority: int, is_patient: bool, began: float) -> Iterator[_Write]:
        """The writes that join a transaction. It waits for more only while all that it holds are patient."""
        while (left := began + (_PATIENCE_SECONDS if is_patient else _GROUP_SECONDS) - time.monotonic()) > 0:
            waits = is_patient and self.expects_more
            if not waits and self._queue.empty():
                return
            try:
                entry = self._queue.get(timeout=left)
            except queue.Empty:
                return
            # A person's write never waits for bulk work that was queued behind it.
            if entry[2] is None or entry[0] > priority:
                self._queue.put(entry)
                return
            priority, is_patient = entry[0], is_patient and entry[2].is_patient
            yield entry[2]

    def _attempt(self, write: _Write) -> None:
        driver = self._connection.driver
        driver.execute("SAVEPOINT write")
        try:
            self._run(write)
        except Exception:
            # A full disk can roll back the whole transaction, and with it the rest of the group.
            if not driver.in_transaction:
                raise
            driver.execute("ROLLBACK TO write")
        driver.execute("RELEASE write")

    def _run(self, write: _Write) -> None:
        write.later = self._connection.later = []
        try:
            write.result = write.work(self._connection, *write.arguments)
        except Exception as error:
            write.error = translated(error) if isinstance(error, apsw.Error) else error
            raise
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
