"""From a file's path or a PostgreSQL address to a database with the newest schema."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import apsw

from leafpost.domain.errors import SetupError
from leafpost.infra.db import sqlite_connection
from leafpost.infra.db.database import Database
from leafpost.infra.db.sqlite import SqliteDatabase
from leafpost.schema import REVISION

_REVISION = "SELECT version_num FROM alembic_version"


def open_database(target: Path | str) -> Database:
    return _open_sqlite(target) if isinstance(target, Path) else _open_postgresql(target)


def _open_sqlite(path: Path) -> Database:
    try:
        if not path.exists():
            path.touch(mode=0o600)
        with _alone_in(path.parent), closing(sqlite_connection.connect(path, cache_kib=100)) as driver:
            if driver.readonly("main"):  # SQLite falls back to this by itself.
                raise apsw.ReadOnlyError("it is read-only")
            if not driver.pragma("page_count"):
                driver.pragma("page_size", 8192)
                driver.pragma("auto_vacuum", "incremental")
            driver.pragma("journal_mode", "wal")
            revision = driver.execute(_REVISION).get if driver.table_exists(None, "alembic_version") else None
        _migrate(path, revision)
        return SqliteDatabase(path)
    except (apsw.NotADBError, apsw.CorruptError) as error:
        raise SetupError(f"The database {path} is damaged: {error}. Restore it from a backup.") from error
    except (apsw.Error, OSError) as error:
        raise SetupError(
            f"The database {path} cannot be opened: {getattr(error, 'strerror', error)}. "
            "DATA_DIR must be a folder that this user may write in, on a disk with room."
        ) from error


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Of two processes that switch a new file to WAL together, SQLite fails one without waiting."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _open_postgresql(url: str) -> Database:
    import psycopg

    from leafpost.infra.db import postgresql

    try:
        with postgresql.connect(url) as driver:
            if driver.info.parameter_status("server_encoding") != "UTF8":
                raise SetupError(
                    "DATABASE_URL names a database that is not UTF-8. Create it with ENCODING 'UTF8'."
                )
            is_set_up = driver.execute("SELECT to_regclass('alembic_version')").fetchall()[0][0]
            revision = driver.execute(_REVISION).fetchall()[0][0] if is_set_up else None
    except psycopg.errors.InsufficientPrivilege as error:
        raise SetupError(f"The user that DATABASE_URL names lacks a right: {error}.") from error
    except psycopg.ProgrammingError as error:
        # libpq's own message can quote the address, password and all.
        raise SetupError(
            "DATABASE_URL is not valid. Write it as postgres://user:password@host/name."
        ) from error
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise SetupError(f"The database that DATABASE_URL names cannot be reached: {cause}") from error
    _migrate(url, revision)
    return postgresql.PostgresqlDatabase(url)


def _migrate(target: Path | str, revision: object) -> None:
    if revision != REVISION:
        from leafpost.infra.db.migrate import upgrade

        upgrade(target)
