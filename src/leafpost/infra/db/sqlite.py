"""SQLite: short reads on the event loop, long ones in threads, and one writer."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy.dialects.sqlite.base import SQLiteDialect

from leafpost.infra.db.connection import Connection
from leafpost.infra.db.database import Arguments, Database, T
from leafpost.infra.db.sqlite_connection import SqliteConnection, connect
from leafpost.infra.db.sqlite_turnstile import Turnstile
from leafpost.infra.db.sqlite_writer import BULK, URGENT, Writer, WritingConnection
from leafpost.infra.db.statements import Compiler
from leafpost.infra.db.threads import Threads

_SCANNERS = 4
_READER_CACHE_KIB = 2_000
_WRITER_CACHE_KIB = 8_000
_PAGES_FREED_AT_ONCE = 500


class SqliteDatabase(Database):
    dialect = "sqlite"

    def __init__(self, path: Path) -> None:
        self._path = path
        self._compiler = Compiler(SQLiteDialect(paramstyle="named"))
        self._writing = WritingConnection(connect(path, _WRITER_CACHE_KIB), self._compiler)
        self._writing.driver.pragma("journal_size_limit", 32 * 1024 * 1024)
        self._writer = Writer(self._writing, Turnstile(self._writing.driver, path))
        self._on_loop = self._reader()
        self._idle_scanners: list[SqliteConnection] = []
        self._threads = Threads(_SCANNERS, "sqlite-scan")

    async def read(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> T:
        return work(self._on_loop, *arguments)

    async def scan(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> T:
        is_abandoned = False

        def in_thread() -> T:
            try:
                connection = self._idle_scanners.pop()
            except IndexError:
                connection = self._reader()
            connection.driver.set_progress_handler(lambda: is_abandoned, 200_000)
            try:
                return work(connection, *arguments)
            finally:
                self._idle_scanners.append(connection)

        try:
            return await self._threads.run(in_thread)
        finally:
            is_abandoned = True

    def write(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        return self._writer.submit(URGENT, work, arguments)

    def write_bulk(self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments) -> Awaitable[T]:
        return self._writer.submit(BULK, work, arguments)

    def write_patiently(
        self, work: Callable[[Connection, *Arguments], T], *arguments: *Arguments
    ) -> Awaitable[T]:
        return self._writer.submit(BULK, work, arguments, is_patient=True)

    def preparing_a_write(self) -> AbstractContextManager[None]:
        return self._writer.expecting_more()

    async def tidy(self) -> None:
        # Articles that are on their way will fill it.
        while not self._writer.expects_more and await self._writer.submit(BULK, _free_some_pages, ()):
            pass

    async def close(self) -> None:
        await self._writer.close()
        await self._threads.close()
        # The writer goes last: the last connection to close folds the log into the file.
        for connection in (*self._idle_scanners, self._on_loop, self._writing):
            connection.driver.close()

    def _reader(self) -> SqliteConnection:
        driver = connect(self._path, _READER_CACHE_KIB)
        driver.pragma("query_only", True)
        return SqliteConnection(driver, self._compiler)


def _free_some_pages(connection: SqliteConnection) -> bool:
    before = connection.driver.pragma("freelist_count")
    connection.driver.execute(f"PRAGMA incremental_vacuum({_PAGES_FREED_AT_ONCE})").fetchall()
    return bool(0 < connection.driver.pragma("freelist_count") < before)
