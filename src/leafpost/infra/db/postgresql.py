"""PostgreSQL: every call takes one hop to a thread, and each thread keeps one connection."""

import asyncio
import os
import select
import socket
import threading
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import TransactionStatus
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

from leafpost.infra.db.connection import Connection, Parameters
from leafpost.infra.db.database import Arguments, Database, T
from leafpost.infra.db.errors import DuplicateError, OutageError, StorageFullError, VanishedError
from leafpost.infra.db.statements import Compiled, Compiler
from leafpost.infra.db.watchdog import Watchdog

_ATTEMPTS = 4
# Unless the address says otherwise. The kernel alone would wait hours on a connection whose path is gone.
_TIME_OUTS = {
    "connect_timeout": 2,
    "keepalives_idle": 10,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 15_000,
}
# Less than a lease lasts, so that a frozen node's rows are free by the time that its work moves on.
_STALL_SECONDS = 10
_JOIN = """
    SELECT set_config('application_name', 'leafpost', false),
    set_config('idle_in_transaction_session_timeout', %s, false)
"""
# That time-out misses a node that froze within a statement or a batch of them. Whoever waits ends those.
_END_STALLED = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND application_name = 'leafpost'
    AND backend_xid IS NOT NULL AND wait_event_type = 'Client' AND state_change < now() - %s::interval
"""
_LOST = (psycopg.OperationalError, errors.IdleInTransactionSessionTimeout, errors.IdleSessionTimeout)
Driver = psycopg.Connection[tuple[Any, ...]]


def connect(url: str) -> Driver:
    address = make_conninfo(**_TIME_OUTS | conninfo_to_dict(url))  # type: ignore[arg-type]
    driver = psycopg.connect(address, autocommit=True, client_encoding="utf8")
    # Compiling a query costs more than any of ours takes, and the indexes are mostly in memory.
    driver.execute("SET jit = off; SET random_page_cost = 1.1")
    return driver


class PostgresqlConnection(Connection):
    dialect = "postgresql"

    def __init__(self, driver: Driver, compiler: Compiler) -> None:
        super().__init__(compiler)
        self.driver = driver
        self._cursor = driver.cursor(binary=True)
        # A descriptor of our own: libpq may close its one at any moment, and the number be used again.
        self._socket = socket.socket(fileno=os.dup(driver.fileno()))

    def hang_up(self) -> None:
        """From any thread. Whatever waits on this connection fails."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.driver.close()
        self._socket.close()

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

    def __init__(self, url: str, connections: int, stall_seconds: float = _STALL_SECONDS) -> None:
        self._stall = f"{round(stall_seconds * 1_000)}ms"
        self._url = url
        self._compiler = Compiler(PGDialect_psycopg(paramstyle="pyformat"))  # type: ignore[no-untyped-call]
        self._loop = asyncio.get_running_loop()
        self._connections: dict[int, PostgresqlConnection] = {}
        # Apart, so that neither searches nor background work can starve ordinary requests.
        scans, bulk = max(connections // 4, 1), max(connections // 6, 1)
        self._quick = ThreadPoolExecutor(connections - scans - bulk - 1, "postgresql")
        self._scans = ThreadPoolExecutor(scans, "postgresql-scan")
        self._bulk = ThreadPoolExecutor(bulk, "postgresql-bulk")
        self._session = ThreadPoolExecutor(1, "postgresql-session")
        self._watchdog = Watchdog(lambda: self._session.submit(self._probe), self._hang_up)

    def read(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        return self._watchdog.run(self._quick, self._run, work, arguments)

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
            return await self._watchdog.run(self._scans, self._run, watched, ())
        except asyncio.CancelledError:
            self._loop.run_in_executor(None, interrupt)
            raise

    def write(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        return self._watchdog.run(self._quick, self._run, self._transact, (work, arguments))

    def write_bulk(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        return self._watchdog.run(self._bulk, self._run, self._transact, (work, arguments))

    def in_session(self, work: Callable[[Driver], T]) -> asyncio.Future[T]:
        """In order and on one connection, for what belongs to a session. It must never wait for a lock."""
        return self._watchdog.run(self._session, self._run, lambda connection: work(connection.driver), ())

    async def tidy(self) -> None:
        """Autovacuum does this."""

    async def close(self) -> None:
        for threads in (self._bulk, self._scans, self._quick):
            await asyncio.to_thread(threads.shutdown)
        self._watchdog.close()
        self._hang_up()
        await asyncio.to_thread(self._session.shutdown)
        for connection in self._connections.values():
            connection.close()

    def _probe(self) -> None:
        try:
            self._own_connection().driver.execute(_END_STALLED, [self._stall])
        except errors.ConnectionTimeout as error:
            raise TimeoutError from error

    def _hang_up(self) -> None:
        for connection in list(self._connections.values()):
            connection.hang_up()

    def _run(self, work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        try:
            return work(self._own_connection(), *arguments)
        except errors.ForeignKeyViolation as error:
            raise VanishedError from error
        except errors.DiskFull as error:
            raise StorageFullError from error
        except errors.ReadOnlySqlTransaction as error:
            # After a failover this server is a standby. A new connection may find the primary.
            self._own_connection().hang_up()
            raise OutageError from error
        except _LOST as error:
            raise OutageError from error

    def _own_connection(self) -> PostgresqlConnection:
        thread = threading.get_ident()
        connection = self._connections.get(thread)
        if connection is None or not connection.is_usable():
            if connection:
                connection.close()
            connection = self._connections[thread] = PostgresqlConnection(connect(self._url), self._compiler)
            connection.driver.execute(_JOIN, [self._stall])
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
