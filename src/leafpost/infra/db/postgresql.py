"""PostgreSQL: every call takes one hop to a thread, and each thread keeps one connection."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import psycopg
from psycopg import errors

from leafpost.infra.db.connection import Connection
from leafpost.infra.db.database import Arguments, Database, T
from leafpost.infra.db.errors import OutageError, StorageFullError, VanishedError
from leafpost.infra.db.postgresql_connection import PostgresqlConnection, connect, new_compiler
from leafpost.infra.db.threads import Threads
from leafpost.infra.db.watchdog import Watchdog
from leafpost.schema import metadata

_ATTEMPTS = 4
_SCANNER = "postgresql-scan"
# Less than a lease lasts, so that a frozen node's rows are free by the time that its work moves on.
_STALL_SECONDS = 10
_JOIN = """
    SELECT set_config('application_name', 'leafpost', false),
    set_config('enable_seqscan', %s, false),
    set_config('idle_in_transaction_session_timeout', %s, false)
"""
# That time-out misses a node that froze within a statement or a batch of them. Whoever waits ends those.
_END_STALLED = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND application_name = 'leafpost'
    AND backend_xid IS NOT NULL AND wait_event_type = 'Client' AND state_change < now() - %s::interval
"""
_GROWN_FOURFOLD = """
    SELECT oid::regclass::text FROM pg_class
    WHERE oid IN (SELECT to_regclass(name) FROM unnest(%s::text[]) AS name) AND relpages < 200
    AND pg_relation_size(oid) / current_setting('block_size')::int > 4 * greatest(relpages, 1)
"""
_LOST = (psycopg.OperationalError, errors.IdleInTransactionSessionTimeout, errors.IdleSessionTimeout)


class PostgresqlDatabase(Database):
    dialect = "postgresql"

    def __init__(self, url: str, connections: int, stall_seconds: float = _STALL_SECONDS) -> None:
        self._stall = f"{round(stall_seconds * 1_000)}ms"
        self._url = url
        self._compiler = new_compiler()
        self._loop = asyncio.get_running_loop()
        self._connections: dict[int, PostgresqlConnection] = {}
        # Apart, so that neither searches nor background work can starve ordinary requests.
        scans, bulk = max(connections // 4, 1), max(connections // 6, 1)
        self._quick = Threads(connections - scans - bulk - 1, "postgresql")
        self._scans = Threads(scans, _SCANNER)
        self._bulk = Threads(bulk, "postgresql-bulk")
        self._session = Threads(1, "postgresql-session")
        self._watchdog = Watchdog(lambda: self._session.run(self._probe), self._hang_up)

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

    def in_session(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        """In order and on one connection, for what belongs to a session. It must never wait for a lock."""
        return self._watchdog.run(self._session, self._run, work, arguments)

    async def tidy(self) -> None:
        """Autovacuum frees the space. It is a minute late for a first import, whose plans would be blind."""
        await self._watchdog.run(self._bulk, self._run, _analyse_what_has_grown, ())

    async def close(self) -> None:
        for threads in (self._bulk, self._scans, self._quick):
            await threads.close()
        self._watchdog.close()
        self._hang_up()
        await self._session.close()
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
            # Plans are kept, and one that was made for a small table would go on reading all of it.
            is_for_scans = threading.current_thread().name == _SCANNER
            connection.driver.execute(_JOIN, ["on" if is_for_scans else "off", self._stall])
        return connection

    def _transact(
        self, connection: PostgresqlConnection, work: Callable[..., T], arguments: tuple[Any, ...]
    ) -> T:
        attempts_left = _ATTEMPTS
        while True:
            connection.take_callbacks()
            try:
                with connection.transaction():
                    result = work(connection, *arguments)
            except errors.DeadlockDetected:
                attempts_left -= 1
                if attempts_left:
                    continue
                raise
            for callback in connection.take_callbacks():
                self._loop.call_soon_threadsafe(callback)
            return result


def _analyse_what_has_grown(connection: PostgresqlConnection) -> None:
    for (table,) in connection.driver.execute(_GROWN_FOURFOLD, [list(metadata.tables)]).fetchall():
        connection.driver.execute(f"ANALYZE (SKIP_LOCKED) {table}")
