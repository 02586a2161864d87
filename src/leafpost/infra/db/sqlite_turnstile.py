"""Processes take SQLite's write lock in turn.

SQLite keeps no queue: whoever finds the lock taken sleeps and tries again, so a command that writes chunk
after chunk would starve the server. Here the one who waits stands in a turnstile, and the other cannot pass.
"""

import fcntl
import os
import time
from pathlib import Path

import apsw

from leafpost.infra.db.sqlite_connection import BUSY_MILLISECONDS

_RETRY_SECONDS = 0.001
# A process that was frozen in the turnstile must not stop the others.
_MOST_RETRIES = 100


class Turnstile:
    def __init__(self, driver: apsw.Connection, database: Path) -> None:
        self._driver = driver
        # Not the database itself: closing any descriptor of it would drop SQLite's own locks.
        self._file = os.open(database.with_suffix(".turn"), os.O_RDONLY | os.O_CREAT, 0o644)
        driver.set_busy_handler(_wait_briefly)

    def begin(self) -> None:
        self._enter()
        try:
            self._driver.execute("BEGIN IMMEDIATE")
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)

    def close(self) -> None:
        os.close(self._file)

    def _enter(self) -> None:
        for _ in range(_MOST_RETRIES):
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(_RETRY_SECONDS)
            else:
                return


def _wait_briefly(retries: int) -> bool:
    """SQLite's own waits grow to 100 ms, for which the lock would lie unused."""
    time.sleep(_RETRY_SECONDS)
    return retries < BUSY_MILLISECONDS
