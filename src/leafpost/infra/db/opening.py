"""From a file's path or a PostgreSQL address to a database with the newest schema."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import apsw

from leafpost.domain.errors import SetupError
from leafpost.infra.db import sqlite_connection
from leafpost.infra.db.database import Database
from leafpost.infra.db.sqlite import SqliteDatabase
from leafpost.infra.files import locked
from leafpost.schema import REVISION

_REVISION = "SELECT version_num FROM alembic_version"


def open_database(target: Path | str, connections: int = 12) -> Database:
    if prepare(target) != REVISION:
        from leafpost.infra.db.migrate import upgrade

        upgrade(target)
    if isinstance(target, Path):
        with _explaining(target):
            return SqliteDatabase(target)
    from leafpost.infra.db.postgresql import PostgresqlDatabase

    return PostgresqlDatabase(target, connections)


def prepare(target: Path | str) -> str | None:
    """Make sure that the database can be used, and give its schema's revision if it has one."""
    return _prepare_sqlite(target) if isinstance(target, Path) else _prepare_postgresql(target)


def existing_revision(target: Path | str) -> str:
    """For commands that would otherwise report success on a database that a wrong setting had created."""
    if isinstance(target, Path):
        with _explaining(target):
            exists = target.exists()
        if exists and (revision := prepare(target)):
            return revision
        raise SetupError(f"There is no Leafpost database at {target}. Check DATA_DIR and DATABASE_URL.")
    if revision := prepare(target):
        return revision
    raise SetupError("Leafpost has never run on the database that DATABASE_URL names.")


def _prepare_sqlite(path: Path) -> str | None:
    with _explaining(path):
        if not path.exists():
            path.touch(mode=0o600)
        # Of two processes that switch a new file to WAL together, SQLite fails one without waiting.
        with locked(path.parent), closing(sqlite_connection.connect(path, cache_kib=100)) as driver:
            if driver.readonly("main"):  # SQLite falls back to this by itself.
                raise apsw.ReadOnlyError("it is read-only")
            if not driver.pragma("page_count"):
                driver.pragma("page_size", 8192)
                driver.pragma("auto_vacuum", "incremental")
            driver.pragma("journal_mode", "wal")
            return driver.execute(_REVISION).get if driver.table_exists(None, "alembic_version") else None


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (apsw.NotADBError, apsw.CorruptError) as error:
        raise SetupError(f"The database {path} is damaged: {error}. Restore it from a backup.") from error
    except (apsw.Error, OSError) as error:
        raise SetupError(
            f"The database {path} cannot be opened: {getattr(error, 'strerror', error)}. "
            "DATA_DIR must be a folder that this user may write in, on a disk with room."
        ) from error


def _prepare_postgresql(url: str) -> str | None:
    import psycopg

    from leafpost.infra.db import postgresql_connection

    try:
        with postgresql_connection.connect(url) as driver:
            if driver.info.parameter_status("server_encoding") != "UTF8":
                raise SetupError(
                    "DATABASE_URL names a database that is not UTF-8. Create it with ENCODING 'UTF8'."
                )
            is_set_up = driver.execute("SELECT to_regclass('alembic_version')").fetchall()[0][0]
            return driver.execute(_REVISION).fetchall()[0][0] if is_set_up else None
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
