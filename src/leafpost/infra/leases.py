"""One process at a time works on a row. It renews its lease while it lives; a dead holder's expires."""

import asyncio
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import ColumnElement, Select, Table, Update, bindparam, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import ConflictError, UnavailableError
from leafpost.infra.db import Database, among
from leafpost.infra.tasks import log_failure

LEASE_SECONDS = 15
_RENEW_SECONDS = 4
RELEASED = {"lease_holder": None, "lease_until": 0}


class LeaseLostError(ConflictError):
    code = "LEASE_LOST"
    message = "Another process has taken this work over."


class Leases:
    def __init__(self, db: Database, table: Table, clock: Clock) -> None:
        self._db = db
        self._table = table
        self._clock = clock
        self._holder = secrets.randbits(62)
        self._held: Counter[int] = Counter()
        self._renewing: asyncio.Task[None] | None = None
        self.is_mine = table.c.lease_holder == self._holder
        """For the WHERE of each write that finishes leased work."""
        self._renew = self._updating_mine(among(table.c.id, "held")).values(lease_until=bindparam("until"))

    def taking(self, ids: Select[*tuple[Any, ...]]) -> Update:
        """A statement that leases those of the selected rows that are free. It needs `times()`."""
        table = self._table
        # After an outage or a sleep our own lease may have run out while we still work on the row.
        free = ids.where(table.c.lease_until < bindparam("now"), ~among(table.c.id, "held")).with_for_update(
            of=table, skip_locked=True, key_share=True
        )
        return (
            update(table)
            .where(table.c.id.in_(free.correlate(None)))
            .values(lease_holder=self._holder, lease_until=bindparam("until"))
        )

    def times(self) -> dict[str, Any]:
        now = self._clock()
        return {"now": now, "until": now + LEASE_SECONDS, "held": list(self._held)}

    def from_birth(self) -> dict[str, int]:
        """The values of a new row that is leased from the start."""
        return {"lease_holder": self._holder, "lease_until": self._clock() + LEASE_SECONDS}

    @contextmanager
    def holding(self, ids: Iterable[int]) -> Iterator[None]:
        held = Counter(ids)
        self._held.update(held)
        if self._renewing is None or self._renewing.done():
            self._renewing = asyncio.create_task(self._keep_renewing())
        try:
            yield
        finally:
            for row_id in held:
                self._held[row_id] -= 1
                if not self._held[row_id]:
                    del self._held[row_id]

    async def close(self) -> None:
        """Free whatever is still held, so that the next start need not wait for it."""
        if self._renewing:
            self._renewing.cancel()
            release = self._updating_mine().values(RELEASED)
            with suppress(UnavailableError):
                await self._db.write(lambda connection: connection.run(release))

    def _updating_mine(self, *conditions: ColumnElement[bool]) -> Update:
        """Locks in the order of ids, as other writers of several rows do, so that none waits in a circle."""
        ids = self._table.c.id
        mine = select(ids).where(self.is_mine, *conditions).order_by(ids).with_for_update(key_share=True)
        return update(self._table).where(ids.in_(mine.correlate(None)))

    async def _keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(_RENEW_SECONDS)
            if not self._held:
                return
            try:
                await self._db.write(lambda connection: connection.run(self._renew, **self.times()))
            except UnavailableError as error:
                log_failure("renewing leases", error)
