"""Bring a database to the newest schema: in one transaction, and once however many processes start."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import apsw
from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, MetaData, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from leafpost.domain.errors import SetupError
from leafpost.infra.db.sqlite_connection import connect

_POSTGRESQL_LOCK = 0x4C656166


class NewerDatabaseError(SetupError):
    message = (
        "This database was written by a newer Leafpost, or by another program. Nothing was changed. "
        "Upgrade Leafpost, or name another database."
    )


def upgrade(target: Path | str) -> None:
    try:
        with exclusively(target) as connection:
            migrate(connection, "head")
    except DBAPIError as error:
        raise SetupError(f"The database could not be set up; nothing was changed: {error.orig}") from error


def migrate(connection: Connection, revision: str) -> None:
    config = _config()
    config.attributes["connection"] = connection
    try:
        command.upgrade(config, revision)
    except CommandError as error:
        raise NewerDatabaseError from error


def is_known(revision: str) -> bool:
    return any(
        known.revision == revision for known in ScriptDirectory.from_config(_config()).walk_revisions()
    )


def schema_at(revision: str) -> MetaData:
    """The tables as an earlier release had them, without the search index."""
    with exclusively(Path(":memory:")) as connection:
        migrate(connection, revision)
        schema = MetaData()
        schema.reflect(connection, only=lambda name, _: not name.startswith(("alembic_", "search_index")))
        return schema


def driver_of(connection: Connection) -> Any:
    """apsw's or psycopg's own connection, in the same transaction."""
    driver = connection.connection.dbapi_connection
    return driver.driver if isinstance(driver, _Adapter) else driver


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(files("leafpost.schema") / "migrations").replace("%", "%%"))
    return config


@contextmanager
def exclusively(target: Path | str) -> Iterator[Connection]:
    """A SQLAlchemy connection, in a transaction that holds the migration lock."""
    if isinstance(target, Path):
        engine = create_engine(
            "sqlite://", module=_APSW, creator=lambda: _Adapter(target), poolclass=NullPool
        )
        lock = "BEGIN IMMEDIATE"
    else:
        from leafpost.infra.db import postgresql_connection

        engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: postgresql_connection.connect(target),
            isolation_level="READ COMMITTED",
            poolclass=NullPool,
        )
        # The time-out frees the lock of a node that freezes.
        lock = (
            "SET LOCAL idle_in_transaction_session_timeout = '60s';"
            f" SELECT pg_advisory_xact_lock({_POSTGRESQL_LOCK})"
        )
    with engine.begin() as connection:
        connection.exec_driver_sql(lock)
        yield connection


# As much of the DB-API over apsw as Alembic needs.
_APSW = SimpleNamespace(
    paramstyle="qmark",
    Error=apsw.Error,
    ProgrammingError=apsw.ConnectionClosedError,
    Binary=bytes,
    sqlite_version_info=tuple(map(int, apsw.sqlite_lib_version().split("."))),
)


class _Adapter:
    def __init__(self, path: Path) -> None:
        self.driver = connect(path, cache_kib=8_000)
        # Rebuilding a table drops the old one, which must not cascade.
        self.driver.pragma("foreign_keys", False)

    def cursor(self) -> "_Cursor":
        return _Cursor(self.driver)

    def create_function(self, *_: Any, **__: Any) -> None:
        """SQLAlchemy offers REGEXP and FLOOR, which no migration uses."""

    def commit(self) -> None:
        if self.driver.in_transaction:
            self.driver.execute("COMMIT")

    def rollback(self) -> None:
        if self.driver.in_transaction:
            self.driver.execute("ROLLBACK")

    def close(self) -> None:
        self.driver.close()


class _Cursor:
    def __init__(self, driver: apsw.Connection) -> None:
        self._driver = driver
        self._rows: Iterator[Any] = iter(())
        self.description: Any = None

    def execute(self, sql: str, parameters: Any = ()) -> None:
        def note_columns(cursor: apsw.Cursor, *_: Any) -> bool:
            self.description = cursor.description or None
            return True

        cursor = self._driver.cursor()
        cursor.exec_trace = note_columns
        self._rows = iter(cursor.execute(sql, parameters).fetchall())
        self.rowcount, self.lastrowid = self._driver.changes(), self._driver.last_insert_rowid()

    def fetchone(self) -> Any:
        return next(self._rows, None)

    def fetchall(self) -> list[Any]:
        return list(self._rows)

    def close(self) -> None:
        self._rows = iter(())
