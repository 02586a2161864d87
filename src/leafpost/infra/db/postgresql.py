"""PostgreSQL: every call takes one hop to a thread, and each thread keeps one connection."""

import asyncio
import select
import threading
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import psycopg
from psycopg import errors
from psycopg.pq import TransactionStatus
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

from leafpost.infra.db.connection import Connection, Parameters
from leafpost.infra.db.database import Arguments, Database, T
from leafpost.infra.db.errors import DatabaseUnavailableError, DuplicateError, StorageFullError, VanishedError
from leafpost.infra.db.statements import Compiled, Compiler

_QUICK_THREADS, _SCAN_THREADS, _BULK_THREADS = 6, 3, 2
_ATTEMPTS = 4
Driver = psycopg.Connection[tuple[Any, ...]]


def connect(url: str) -> Driver:
    driver = psycopg.connect(url, autocommit=True, connect_timeout=2, client_encoding="utf8")
    # Compiling a query costs more than any of ours takes, and the indexes are mostly in memory.
    driver.execute("SET jit = off; SET random_page_cost = 1.1")
    return driver


class PostgresqlConnection(Connection):
    dialect = "postgresql"

    def __init__(self, driver: Driver, compiler: Compiler) -> None:
        super().__init__(compiler)
        self.driver = driver
        self._cursor = driver.cursor(binary=True)

    def is_usable(self) -> bool:
        """An idle connection has something to read only when the server has hung up."""
        if self.driver.closed:
            return False
        poll = select.poll()
        poll.register(self.driver.fileno(), select.POLLIN)
        return not poll.poll(0)

    def _fetch(self, compiled: Compiled, parameters: dict[str, Any]) -> Sequence[Sequence[Any]]:
        self._change(compiled, parameters)
        return self._cursor.fetchall()

    def _change(self, compiled: Compiled, parameters: dict[str, Any]) -> int:
        try:
            return self._cursor.execute(compiled.sql, compiled.literals | parameters).rowcount
        except errors.UniqueViolation as error:
            raise DuplicateError from error

    def _each(self, compiled: Compiled, rows: Sequence[Parameters]) -> Iterable[Sequence[Any]]:
        returning = " RETURNING " in compiled.sql
        try:
            self._cursor.executemany(compiled.sql, rows, returning=returning)
        except errors.UniqueViolation as error:
            raise DuplicateError from error
        return [row for result in self._cursor.results() for row in result.fetchall()] if returning else []


class PostgresqlDatabase(Database):
    dialect = "postgresql"

    def __init__(self, url: str) -> None:
        self._url = url
        self._compiler = Compiler(PGDialect_psycopg(paramstyle="pyformat"))  # type: ignore[no-untyped-call]
        self._loop = asyncio.get_running_loop()
        self._connections: dict[int, PostgresqlConnection] = {}
        # Apart, so that neither searches nor background work can starve ordinary requests.
        self._quick = ThreadPoolExecutor(_QUICK_THREADS, "postgresql")
        self._scans = ThreadPoolExecutor(_SCAN_THREADS, "postgresql-scan")
        self._bulk = ThreadPoolExecutor(_BULK_THREADS, "postgresql-bulk")

    def read(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        return self._loop.run_in_executor(self._quick, self._run, work, arguments)

    async def scan(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> T:
        running: list[PostgresqlConnection] = []
        guard = threading.Lock()

        def watched(connection: PostgresqlConnection) -> T:
            running.append(connection)
            try:
                return work(connection, *arguments)
            finally:
                with guard:
                    running.clear()

        def interrupt() -> None:
            with guard, suppress(psycopg.Error):
                for connection in running:
                    connection.driver.cancel_safe(timeout=2)

        try:
            return await self._loop.run_in_executor(self._scans, self._run, watched, ())
        except asyncio.CancelledError:
            self._loop.run_in_executor(None, interrupt)
            raise

    def write(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        return self._loop.run_in_executor(self._quick, self._run, self._transact, (work, arguments))

    def write_bulk(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        return self._loop.run_in_executor(self._bulk, self._run, self._transact, (work, arguments))

    async def tidy(self) -> None:
        """Autovacuum does this."""

    async def close(self) -> None:
        for threads in (self._bulk, self._scans, self._quick):
            await asyncio.to_thread(threads.shutdown)
        for connection in self._connections.values():
            connection.driver.close()

    def _run(self, work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        try:
            return work(self._own_connection(), *arguments)
        except errors.ForeignKeyViolation as error:
            raise VanishedError from error
        except errors.DiskFull as error:
            raise StorageFullError from error
        except psycopg.OperationalError as error:
            raise DatabaseUnavailableError from error

    def _own_connection(self) -> PostgresqlConnection:
        thread = threading.get_ident()
        connection = self._connections.get(thread)
        if connection is None or not connection.is_usable():
            if connection:
                connection.driver.close()
            connection = self._connections[thread] = PostgresqlConnection(connect(self._url), self._compiler)
        return connection

    def _transact(
        self, connection: PostgresqlConnection, work: Callable[..., T], arguments: tuple[Any, ...]
    ) -> T:
        attempts_left = _ATTEMPTS
        while True:
            connection.take_callbacks()
            try:
                with connection.driver.transaction():
                    result = work(connection, *arguments)
                    if connection.driver.pgconn.transaction_status == TransactionStatus.INERROR:
                        # COMMIT would roll back without a word.
                        raise RuntimeError("A write went on after one of its statements had failed.")
            except errors.DeadlockDetected:
                attempts_left -= 1
                if attempts_left:
                    continue
                raise
            for callback in connection.take_callbacks():
                self._loop.call_soon_threadsafe(callback)
            return result
