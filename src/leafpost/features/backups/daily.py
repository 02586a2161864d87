"""A backup each day, from the instance's second day on."""

import asyncio

from sqlalchemy import select

from leafpost.domain.clock import DAY, Clock
from leafpost.features.backups.shelf import Shelf
from leafpost.infra.db import Connection, Database
from leafpost.infra.pool import Pool
from leafpost.schema.accounts import users
from leafpost.schema.forms import form_subscribers, submissions

# An instance may only take forms, and have no account.
_FIRST_ROWS = [
    select(table.c.created_at).order_by(table.c.id).limit(1)
    for table in (users, submissions, form_subscribers)
]


class DailyBackups:
    def __init__(self, db: Database, shelf: Shelf | None, clock: Clock) -> None:
        """With no shelf there are none."""
        self._db = db
        self._shelf = shelf
        self._clock = clock

    async def take_if_due(self) -> None:
        if self._shelf and await self._lacks_any_of(days=1):
            # A process of its own: it slows no request, takes no parser's place, and ends with a stop.
            pool = Pool(1)
            try:
                await pool.run(self._shelf.add_daily, self._clock(), timeout=DAY)
            finally:
                await pool.close()

    async def is_overdue(self) -> bool:
        return await self._lacks_any_of(days=2)

    async def _lacks_any_of(self, days: int) -> bool:
        """Whether the instance is that old, and none of so many latest days has a backup."""
        now, shelf = self._clock(), self._shelf
        if shelf is None or not await self._db.read(_was_in_use, now - days * DAY):
            return False
        return not await asyncio.to_thread(any, (shelf.has_daily(now - ago * DAY) for ago in range(days)))


def _was_in_use(connection: Connection, at: int) -> bool:
    return any(row.created_at <= at for first in _FIRST_ROWS for row in connection.all(first))
