"""One apsw connection, set up for Leafpost."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import apsw
import msgspec

from leafpost.infra.db.connection import Connection, Parameters
from leafpost.infra.db.errors import (
    DamagedDatabaseError,
    DatabaseUnavailableError,
    DuplicateError,
    StorageFullError,
    VanishedError,
)
from leafpost.infra.db.statements import Compiled, Compiler, Statement

_UNIQUE = (apsw.SQLITE_CONSTRAINT_UNIQUE, apsw.SQLITE_CONSTRAINT_PRIMARYKEY)
BUSY_MILLISECONDS = 30_000

# Counting its memory makes SQLite take a lock, shared by all threads, for every allocation.
apsw.shutdown()
apsw.config(apsw.SQLITE_CONFIG_MEMSTATUS, False)
apsw.initialize()


def connect(path: Path, cache_kib: int) -> apsw.Connection:
    driver = apsw.Connection(str(path), statementcachesize=300)
    driver.set_busy_timeout(BUSY_MILLISECONDS)
    driver.pragma("foreign_keys", True)
    driver.pragma("synchronous", "full")
    driver.pragma("cache_size", -cache_kib)
    driver.pragma("temp_store", "memory")
    return driver


def translated(error: apsw.Error) -> Exception:
    code = getattr(error, "extendedresult", None)
    if code in _UNIQUE:
        return DuplicateError()
    if code == apsw.SQLITE_CONSTRAINT_FOREIGNKEY:
        return VanishedError()
    if isinstance(error, apsw.CorruptError):
        return DamagedDatabaseError()
    if isinstance(error, apsw.FullError):
        return StorageFullError()
    if isinstance(error, apsw.IOError):
        return StorageFullError(
            "The database file could not be written or read: the disk may be full, over its quota or failing."
        )
    if isinstance(error, apsw.BusyError | apsw.CantOpenError | apsw.ReadOnlyError):
        return DatabaseUnavailableError(f"The database is unavailable: {error}.")
    return error


class SqliteConnection(Connection):
    dialect = "sqlite"

    def __init__(self, driver: apsw.Connection, compiler: Compiler) -> None:
        super().__init__(compiler)
        self.driver = driver

    def insert_each(self, statement: Statement, rows: Sequence[Parameters]) -> list[int]:
        """RETURNING makes a table for each row. With one writer, the ids follow one another."""
        compiled = self._compile(statement)
        plain = compiled._replace(sql=compiled.sql.removesuffix(" RETURNING id"))
        self._each(plain, rows)
        last = self.driver.last_insert_rowid()
        return list(range(last - len(rows) + 1, last + 1))

    def _fetch(self, compiled: Compiled, parameters: dict[str, Any]) -> Sequence[Sequence[Any]]:
        if compiled.lists:
            parameters |= _as_json(compiled, parameters)
        try:
            return self.driver.execute(compiled.sql, compiled.literals | parameters).fetchall()
        except apsw.Error as error:
            raise translated(error) from error

    def _change(self, compiled: Compiled, parameters: dict[str, Any]) -> int:
        self._fetch(compiled, parameters)
        return self.driver.changes()

    def _each(self, compiled: Compiled, rows: Sequence[Parameters]) -> Iterable[Sequence[Any]]:
        if compiled.lists or compiled.literals:
            rows = [{**compiled.literals, **row, **_as_json(compiled, row)} for row in rows]
        try:
            return self.driver.executemany(compiled.sql, rows).fetchall()
        except apsw.Error as error:
            raise translated(error) from error


def _as_json(compiled: Compiled, parameters: Parameters) -> dict[str, str]:
    return {name: msgspec.json.encode(parameters[name]).decode() for name in compiled.lists}
