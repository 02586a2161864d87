"""Whether a server, a worker or a command has a database open. One that was killed has not."""

import time
from contextlib import closing
from pathlib import Path

import apsw

from leafpost.infra.db import postgresql_connection

_SESSIONS = """
    SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'leafpost'
"""
# A session is listed for a moment after its client has gone.
_LOOKS, _PAUSE_SECONDS = 10, 0.1


def is_in_use(target: Path | str) -> bool:
    return _is_file_open(target) if isinstance(target, Path) else _has_sessions(target)


def _is_file_open(path: Path) -> bool:
    """In WAL mode every connection keeps a shared lock on the file, even an idle one."""
    with closing(apsw.Connection(str(path))) as driver:
        try:
            driver.execute("PRAGMA locking_mode = exclusive; BEGIN EXCLUSIVE; ROLLBACK").fetchall()
        except apsw.BusyError:
            return True
    return False


def _has_sessions(url: str) -> bool:
    with postgresql_connection.connect(url) as driver:
        for _ in range(_LOOKS):
            if not driver.execute(_SESSIONS).fetchall():
                return False
            time.sleep(_PAUSE_SECONDS)
    return True
