"""Brief locks between an instance's processes. They write nothing, and end with their holder."""

import fcntl
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from leafpost.infra.db.database import Database

if TYPE_CHECKING:
    from leafpost.infra.db.postgresql import Driver, PostgresqlDatabase

# Longer than any claim is kept, so only a frozen holder loses one by it. PostgreSQL has it from 14.
_EXPIRE = "SELECT set_config(name, '90s', false) FROM pg_settings WHERE name = 'idle_session_timeout'"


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
        self._db = db
        self._is_closed = False
        # Only the session's thread touches these two.
        self._session: Driver | None = None
        self._held: set[int] = set()

    async def take(self, key: int) -> bool:
        def take(driver: "Driver") -> bool:
            if driver is not self._session:
                driver.execute(_EXPIRE)
                self._session, self._held = driver, set()
            if driver.execute("SELECT pg_try_advisory_lock(%s::bigint)", [key]).fetchall()[0][0]:
                self._held.add(key)
            return key in self._held

        return await self._db.in_session(take)

    def release(self, key: int) -> None:
        def release(driver: "Driver") -> None:
            if driver is self._session and key in self._held:
                self._held.remove(key)
                driver.execute("SELECT pg_advisory_unlock(%s::bigint)", [key])

        if not self._is_closed:
            # If it fails, the session has gone, and the lock with it.
            self._db.in_session(release).add_done_callback(lambda done: done.exception())

    async def close(self) -> None:
        self._is_closed = True
