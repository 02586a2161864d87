"""Brief locks between an instance's processes. They write nothing, and end with their holder."""

import fcntl
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from sqlalchemy import BigInteger, bindparam, text
from sqlalchemy.dialects.postgresql import ARRAY

from leafpost.infra.db.connection import Connection
from leafpost.infra.db.database import Database
from leafpost.infra.together import Together

if TYPE_CHECKING:
    from leafpost.infra.db.postgresql import PostgresqlDatabase

# Longer than any claim is kept, so only a frozen holder loses one by it. PostgreSQL has it from 14.
_EXPIRE = text("SELECT set_config(name, '90s', false) FROM pg_settings WHERE name = 'idle_session_timeout'")
_TAKE_OR_RELEASE = text("""
    SELECT key FROM unnest(:keys) AS key
    WHERE CASE WHEN key = ANY(:held) THEN pg_advisory_unlock(key) ELSE pg_try_advisory_lock(key) END
""").bindparams(*(bindparam(name, type_=ARRAY(BigInteger), required=True) for name in ("keys", "held")))


class Claims(Protocol):
    """A key is below 2**62. A process must not ask for one that it holds."""

    async def take(self, key: int) -> bool:
        """Whether it was free."""

    def release(self, key: int) -> None:
        """Does nothing to a key that is not held, so it can follow a `take` that was cancelled."""

    async def close(self) -> None: ...


def open_claims(db: Database, folder: Path) -> Claims:
    if db.dialect == "postgresql":
        return _AdvisoryLocks(cast("PostgresqlDatabase", db))
    return _FileLocks(folder / "leafpost.locks")


class _FileLocks:
    """SQLite's processes share a disk. Each key is one byte of an empty file."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("ab")

    async def take(self, key: int) -> bool:
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, key)
        except (BlockingIOError, PermissionError):  # POSIX allows either.
            return False
        return True

    def release(self, key: int) -> None:
        if not self._file.closed:
            fcntl.lockf(self._file, fcntl.LOCK_UN, 1, key)

    async def close(self) -> None:
        self._file.close()


class _AdvisoryLocks:
    def __init__(self, db: "PostgresqlDatabase") -> None:
        self._is_closed = False
        self._changes: Together[tuple[int, bool], bool] = Together(
            lambda asked: db.in_session(self._change, asked)
        )
        # Only the session's thread touches these two.
        self._session: Connection | None = None
        self._held: set[int] = set()

    async def take(self, key: int) -> bool:
        return await self._changes.ask((key, True))

    def release(self, key: int) -> None:
        if not self._is_closed:
            # Nobody needs the answer: if it fails, the session has gone, and the lock with it.
            self._changes.ask((key, False)).cancel()

    async def close(self) -> None:
        self._is_closed = True

    def _change(self, connection: Connection, changes: list[tuple[int, bool]]) -> list[bool]:
        """Each is a key and whether it is wanted. A key's last one counts."""
        if connection is not self._session:
            connection.all(_EXPIRE)
            self._session, self._held = connection, set()
        wanted = dict(changes)
        keys = [key for key, is_wanted in wanted.items() if is_wanted != (key in self._held)]
        taken = connection.scalars(_TAKE_OR_RELEASE, keys=keys, held=list(self._held)) if keys else []
        self._held = self._held.difference(keys).union(key for key in taken if wanted[key])
        return [key in self._held for key, _ in changes]
