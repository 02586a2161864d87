"""Messages to the outside, stored by the transaction that causes them and sent at least once."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Literal

from msgspec import Struct
from sqlalchemy import bindparam, delete, insert, select, update

from leafpost.domain.clock import DAY, HOUR, Clock
from leafpost.domain.errors import LeafpostError, RemoteError
from leafpost.infra.db import Connection, Database, among, bound
from leafpost.infra.leases import RELEASED, LeaseLostError, Leases
from leafpost.infra.tasks import Tasks, log_failure
from leafpost.schema.infra import outbox

Sender = Callable[[bytes], Awaitable[None]]
Status = Literal["waiting", "sent", "refused"]

_BATCH = 100
_FIRST_RETRY, _LONGEST_RETRY = 5, HOUR
_SENT_KEPT_FOR = 7 * DAY


class RefusedError(RemoteError):
    """A sender raises this when trying again cannot help. The message is kept all the same."""


class Delivery(Struct):
    status: Status
    attempts: int
    error: str | None


_THIS = outbox.c.id == bindparam("message_id")
_WAITING = outbox.c.status == "waiting"
_DUE = _WAITING & (outbox.c.due_at <= bindparam("now")) & among(outbox.c.channel, "channels")
_INSERT = (
    insert(outbox)
    .values(status="waiting", **bound("channel", "lane", "payload", "due_at", "created_at"))
    .returning(outbox.c.id)
)
_DUE_LANES = select(outbox.c.lane).where(_DUE).distinct()
_DELIVERY = select(outbox.c.status, outbox.c.attempts, outbox.c.error).where(_THIS)


class Outbox:
    """A lane is one destination, such as a mail account. A dead lane holds up no other."""

    def __init__(self, db: Database, senders: Mapping[str, Sender], clock: Clock) -> None:
        self._db = db
        self._senders = senders
        self._clock = clock
        self._leases = Leases(db, outbox, clock)
        self._tasks = Tasks("outbox delivery")
        self._busy_lanes: set[str] = set()
        self.has_news = asyncio.Event()
        in_lane = select(outbox.c.id).where(_DUE, outbox.c.lane == bindparam("of_lane"))
        self._take = self._leases.taking(in_lane.order_by(outbox.c.id).limit(_BATCH)).returning(outbox)
        self._record = (
            update(outbox)
            .where(_THIS, self._leases.is_mine)
            .values(attempts=outbox.c.attempts + 1, **bound("status", "error", "due_at"), **RELEASED)
        )

    def add(self, connection: Connection, channel: str, lane: str, payload: bytes) -> int:
        now = self._clock()
        connection.after_commit.append(self.has_news.set)
        return int(
            connection.scalar(
                _INSERT, channel=channel, lane=lane, payload=payload, due_at=now, created_at=now
            )
        )

    async def delivery(self, message_id: int) -> Delivery | None:
        row = await self._db.read(lambda connection: connection.first(_DELIVERY, message_id=message_id))
        return Delivery(*row) if row else None

    async def deliver_due(self) -> None:
        """Start on every lane that has something due."""
        lanes = await self._db.read(
            lambda connection: connection.scalars(_DUE_LANES, now=self._clock(), channels=list(self._senders))
        )
        for lane in set(lanes) - self._busy_lanes:
            self._busy_lanes.add(lane)
            self._tasks.start(self._drain(lane))

    async def forget_old(self) -> None:
        old = delete(outbox).where(
            outbox.c.status == "sent", outbox.c.due_at < self._clock() - _SENT_KEPT_FOR
        )
        await self._db.write_bulk(lambda connection: connection.run(old))

    async def close(self) -> None:
        await self._tasks.close()
        await self._leases.close()

    async def _drain(self, lane: str) -> None:
        try:
            while rows := await self._db.write(
                lambda connection: connection.all(
                    self._take, of_lane=lane, channels=list(self._senders), **self._leases.times()
                )
            ):
                with self._leases.holding(row.id for row in rows):
                    for row in sorted(rows):
                        await self._send(row.id, row.channel, row.payload, row.attempts)
        finally:
            self._busy_lanes.discard(lane)

    async def _send(self, message_id: int, channel: str, payload: bytes, attempts: int) -> None:
        status: Status = "sent"
        problem, wait = None, 0
        try:
            await self._senders[channel](payload)
        except Exception as error:
            log_failure(f"sending by {channel}", error)
            status = "refused" if isinstance(error, RefusedError) else "waiting"
            problem = error.message if isinstance(error, LeafpostError) else "Sending failed unexpectedly."
            wait = min(_FIRST_RETRY << min(attempts, 20), _LONGEST_RETRY)
        if not await self._db.write(
            lambda connection: connection.run(
                self._record, message_id=message_id, status=status, error=problem, due_at=self._clock() + wait
            )
        ):
            raise LeaseLostError  # Its new holder sends the rest of the batch.
