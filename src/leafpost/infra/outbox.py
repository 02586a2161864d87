"""Messages to the outside, stored by the transaction that causes them and sent at least once."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, bindparam, case, delete, insert, select, update

from leafpost.domain.clock import DAY, HOUR, Clock
from leafpost.domain.errors import LeafpostError, RemoteError
from leafpost.infra.db import Connection, Database, Row, among, bound
from leafpost.infra.db.errors import DatabaseUnavailableError
from leafpost.infra.leases import RELEASED, LeaseLostError, Leases
from leafpost.infra.tasks import Tasks, log_failure
from leafpost.schema.infra import outbox

Sender = Callable[[bytes], Awaitable[None]]
Status = Literal["waiting", "sent", "refused"]

_BATCH = 100
_RECORD_AGAIN_SECONDS = 0.1
# Seconds until the next attempt, by the number of earlier ones.
_WAITS = (*(5 << attempts for attempts in range(10)), HOUR)
_SENT_KEPT_FOR = 7 * DAY


class RefusedError(RemoteError):
    """A sender raises this when trying again cannot help. The message is kept all the same."""


class DestinationDownError(RemoteError):
    """A sender raises this when the rest of the lane would fail too."""


class PostponedError(RemoteError):
    """A sender raises this when the destination has named a time to wait."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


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
_WITHDRAW = delete(outbox).where(_THIS, outbox.c.lease_until < bindparam("now"))
_HURRY = update(outbox).where(_WAITING, outbox.c.due_at > bindparam("now")).values(due_at=bindparam("now"))
_DUE_LANES = select(outbox.c.lane).where(_DUE).distinct()
_DELIVERY = select(outbox.c.status, outbox.c.attempts, outbox.c.error).where(_THIS)


class Outbox:
    """A lane's messages share a destination. A dead lane holds up no other."""

    def __init__(self, db: Database, senders: Mapping[str, Sender], clock: Clock) -> None:
        self._db = db
        self._senders = senders
        self._clock = clock
        self._leases = Leases(db, outbox, clock)
        self._tasks = Tasks("outbox delivery")
        self._busy_lanes: set[str] = set()
        self._down_lanes: set[str] = set()
        self.has_news = asyncio.Event()
        in_lane = select(outbox.c.id).where(_DUE, outbox.c.lane == bindparam("of_lane"))
        self._take = self._leases.taking(
            in_lane.order_by(outbox.c.due_at, outbox.c.id).limit(_BATCH)
        ).returning(outbox)
        self._record = (
            update(outbox)
            .where(_THIS, self._leases.is_mine)
            .values(attempts=outbox.c.attempts + 1, **bound("status", "error", "due_at"), **RELEASED)
        )
        is_ours_or_free = self._leases.is_mine | (outbox.c.lease_until < bindparam("now"))
        # Each by its own count, and a second early, in case the lane only choked on the one that was tried.
        sooner = {attempts: wait - 1 for attempts, wait in enumerate(_WAITS)}
        due_at: ColumnElement[int] = bindparam("now") + case(
            sooner, value=outbox.c.attempts, else_=_WAITS[-1] - 1
        )
        self._put_off_lane = (
            update(outbox)
            .where(_DUE, outbox.c.lane == bindparam("of_lane"), is_ours_or_free)
            .values(attempts=outbox.c.attempts + 1, due_at=due_at, **bound("error"), **RELEASED)
        )

    def add(self, connection: Connection, channel: str, lane: str, payload: bytes) -> int:
        now = self._clock()
        connection.after_commit.append(self.has_news.set)
        return int(
            connection.scalar(
                _INSERT, channel=channel, lane=lane, payload=payload, due_at=now, created_at=now
            )
        )

    def withdraw(self, connection: Connection, message_id: int | None) -> bool:
        """Whether it is gone. One that is being sent right now stays."""
        connection.run(_WITHDRAW, message_id=message_id, now=self._clock())
        return connection.first(_DELIVERY, message_id=message_id) is None

    async def hurry(self, lane: str | None = None) -> None:
        """Make all that waits due now: at a start, when settings may be mended, or once a lane is back."""
        statement = _HURRY if lane is None else _HURRY.where(outbox.c.lane == lane)
        await self._db.write(lambda connection: connection.run(statement, now=self._clock()))

    async def delivery(self, message_id: int) -> Delivery | None:
        row = await self._db.read(lambda connection: connection.first(_DELIVERY, message_id=message_id))
        return Delivery(*row) if row else None

    async def deliver_due(self) -> None:
        """Start on every lane that has something due."""
        lanes = await self._db.scan(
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
                    for row in sorted(rows, key=lambda row: (row.due_at, row.id)):
                        if not await self._send(row):
                            return
        finally:
            self._busy_lanes.discard(lane)

    async def _write_once_possible(self, record: Callable[[Connection], None]) -> None:
        """What has been sent and is not recorded would be sent again."""
        while True:
            try:
                return await self._db.write(record)
            except DatabaseUnavailableError:
                await asyncio.sleep(_RECORD_AGAIN_SECONDS)

    async def _send(self, row: Row) -> bool:
        """Whether the lane is worth going on with."""
        status: Status = "sent"
        problem, wait, is_down = None, 0, False
        try:
            await self._senders[row.channel](row.payload)
        except Exception as error:
            log_failure(f"sending by {row.channel}", error)
            status = "refused" if isinstance(error, RefusedError) else "waiting"
            problem = error.message if isinstance(error, LeafpostError) else "Sending failed unexpectedly."
            wait = _WAITS[min(row.attempts, len(_WAITS) - 1)]
            if isinstance(error, PostponedError):
                wait = max(wait, error.seconds)
            is_down = isinstance(error, DestinationDownError)

        def record(connection: Connection) -> None:
            now = self._clock()
            if not connection.run(
                self._record, message_id=row.id, status=status, error=problem, due_at=now + wait
            ):
                raise LeaseLostError  # Its new holder sends the rest of the batch.
            if is_down:
                connection.run(
                    self._put_off_lane, of_lane=row.lane, channels=[row.channel], now=now, error=problem
                )

        await self._write_once_possible(record)
        if is_down:
            self._down_lanes.add(row.lane)
        elif row.lane in self._down_lanes:
            self._down_lanes.discard(row.lane)
            await self.hurry(row.lane)
        return not is_down
