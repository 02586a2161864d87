"""Working through the requests, oldest first. All processes together keep to the model's concurrency."""

import asyncio

from sqlalchemy import bindparam, delete, func, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import LeafpostError
from leafpost.features.summaries.model import Model, ModelError
from leafpost.features.summaries.storing import StoredSummary, store_summary, title_and_text
from leafpost.formats.summaries import source_hash
from leafpost.infra.db import Connection, Database, Row, bound, lock_users, upsert
from leafpost.infra.leases import RELEASED, Leases
from leafpost.infra.tasks import Tasks, log_failure
from leafpost.schema.summaries import summary_endpoint, summary_requests

THIS_REQUEST = summary_requests.c.id == bindparam("link_id")
IS_WAITING = summary_requests.c.error.is_(None)

_IS_LEASED = summary_requests.c.lease_until >= bindparam("now")
_NEXT = (
    select(summary_requests.c.id)
    .where(IS_WAITING, ~_IS_LEASED)
    .order_by(summary_requests.c.asked_at, summary_requests.c.id)
    .limit(1)
)
_UNDER_WAY = select(func.count()).select_from(summary_requests).where(_IS_LEASED)
_LOCK = upsert(
    lambda insert: (
        insert(summary_endpoint).values(id=1).on_conflict_do_update(index_elements=["id"], set_={"id": 1})
    )
)
_NOTE_OUTCOME = update(summary_endpoint).values(bound("tried_at", "error", "error_code"))


class Writing:
    def __init__(self, db: Database, model: Model, concurrency: int, clock: Clock) -> None:
        self.model = model
        self._db = db
        self._concurrency = concurrency
        self._clock = clock
        self._leases = Leases(db, summary_requests, clock)
        self._tasks = Tasks("writing a summary")
        self._running: dict[int, asyncio.Task[None]] = {}
        self._starting = asyncio.Lock()
        self._take = self._leases.taking(_NEXT).returning(*summary_requests.c["id", "user_id"])
        mine = THIS_REQUEST & self._leases.is_mine
        self._finish = delete(summary_requests).where(mine)
        self._fail = update(summary_requests).where(mine).values(**bound("error", "error_code"), **RELEASED)

    async def start_due(self) -> None:
        async with self._starting:
            while (
                len(self._running) < self._concurrency
                and await self._db.read(lambda connection: connection.scalar(_NEXT, now=self._clock()))
                and (request := await self._db.write(self._lease))
            ):
                self._running[request.id] = self._tasks.start(self._work(request))

    async def call_off(self, link_id: int) -> None:
        """Hang up, which frees the model. In another process, the answer is thrown away when it comes."""
        if task := self._running.pop(link_id, None):
            task.cancel()
            await asyncio.wait([task])
        await self.start_due()

    async def close(self) -> None:
        await self._tasks.close()
        await self._leases.close()
        await self.model.close()

    def _lease(self, connection: Connection) -> Row | None:
        connection.run(_LOCK)
        if connection.scalar(_UNDER_WAY, now=self._clock()) >= self._concurrency:
            return None
        return connection.first(self._take, **self._leases.times())

    async def _work(self, request: Row) -> None:
        try:
            with self._leases.holding([request.id]):
                outcome = await self._attempt(request)
                await self._db.write(self._end, request, outcome)
        finally:
            self._running.pop(request.id, None)
        await self.start_due()

    async def _attempt(self, request: Row) -> StoredSummary | LeafpostError:
        try:
            title, text = await self._db.scan(title_and_text, request.user_id, request.id)
            written = await self.model.summarise(title, text)
            digest = await asyncio.to_thread(source_hash, text)
        except Exception as error:
            log_failure("writing a summary", error)
            return error if isinstance(error, LeafpostError) else LeafpostError()
        return StoredSummary(
            written.text, self.model.name, digest, written.is_partial, written.is_cut_off, self._clock()
        )

    def _end(self, connection: Connection, request: Row, outcome: StoredSummary | LeafpostError) -> None:
        lock_users(connection, (request.user_id,))
        if isinstance(outcome, StoredSummary):
            connection.run(_NOTE_OUTCOME, tried_at=self._clock(), error=None, error_code=None)
            if connection.run(self._finish, link_id=request.id):
                store_summary(connection, request.id, outcome)
        elif isinstance(outcome, ModelError):
            connection.run(
                _NOTE_OUTCOME, tried_at=self._clock(), error=outcome.message, error_code=outcome.code
            )
            connection.run(self._fail, link_id=request.id, error=outcome.in_full, error_code=outcome.code)
        else:
            connection.run(self._fail, link_id=request.id, error=outcome.message, error_code=outcome.code)
