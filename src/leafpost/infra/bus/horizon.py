"""How far the events are settled: at or below that id, no other can appear.

On PostgreSQL a missing id may have been rolled back, or may still be committed, after any length of
time. Whoever drew it holds a lock on the table until then, so the locks tell which.
"""

from typing import NamedTuple

from sqlalchemy import column, select, table, text

from leafpost.infra.bus import stored
from leafpost.infra.db import Connection, Database

# Over more ids than this, asking for the locks is cheaper than looking for a gap.
_COUNTED = 10_000
_WRITERS = select(table("pg_locks", column("virtualtransaction"))).where(
    text(
        "relation = 'events'::regclass AND mode = 'RowExclusiveLock'"
        " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
    )
)


class _Sight(NamedTuple):
    newest: int
    writers: set[str]
    """The transactions that could still fill a gap below it."""


class Horizon:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._awaited: _Sight | None = None
        self.newest = 0
        self.settled = 0

    async def advance(self) -> None:
        sight = await self._db.read(_look, self.settled)
        self.newest = sight.newest
        if not sight.writers:
            self.settled, self._awaited = sight.newest, None
        elif self._awaited is None:
            self._awaited = sight
        elif not self._awaited.writers & sight.writers:
            self.settled, self._awaited = self._awaited.newest, sight


def _look(connection: Connection, settled: int) -> _Sight:
    newest = stored.newest_id(connection)
    span = newest - settled
    if (
        connection.dialect == "sqlite"
        or span <= 0
        or (span <= _COUNTED and stored.count_between(connection, settled, newest) == span)
    ):
        return _Sight(newest, set())
    return _Sight(newest, set(connection.scalars(_WRITERS)))
