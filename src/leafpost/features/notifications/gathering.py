"""Turning noted articles into outbox messages, one for each burst and destination.

A destination has at most one message waiting. What arrives while it is down becomes one more.
"""

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam, delete, exists, func, select, update

from leafpost.domain.clock import DAY, MINUTE, Clock
from leafpost.features.accounts.tokens import new_secret
from leafpost.infra.db import Connection, Database, Row, bound
from leafpost.infra.outbox import Outbox
from leafpost.schema.accounts import users
from leafpost.schema.infra import outbox
from leafpost.schema.notifications import destinations, notices

NOTICE_CHANNEL = "notice"
QUIET_SECONDS = 30
LONGEST_BURST_SECONDS = 3 * MINUTE
STALE_SECONDS = DAY

_IS_UNTOLD = (notices.c.user_id == destinations.c.user_id) & (notices.c.id > destinations.c.told_up_to)
_IS_SENDING = exists().where(outbox.c.id == destinations.c.message_id, outbox.c.status == "waiting")
_DUE = (
    select(destinations.c.id, destinations.c.told_up_to, func.max(notices.c.id).label("newest"))
    .select_from(destinations.join(users).join(notices, _IS_UNTOLD))
    .where(destinations.c.sealed.is_not(None), ~users.c.is_banned, ~_IS_SENDING)
    .group_by(destinations.c.id, destinations.c.told_up_to)
    .having(
        (func.max(notices.c.created_at) <= bindparam("quiet_since"))
        | (func.min(notices.c.created_at) <= bindparam("begun_by"))
    )
    .order_by(destinations.c.id)
)
_CHANGE = update(destinations).where(destinations.c.id == bindparam("destination_id"))
# Of several workers that saw the same burst, only one finds the mark unmoved.
_CLAIM = _CHANGE.where(destinations.c.told_up_to == bindparam("seen")).values(bound("told_up_to"))
_NOTE_MESSAGE = _CHANGE.values(bound("message_id"))
_FORGET = delete(notices).where(notices.c.created_at <= bindparam("stale_at"))


class Burst(Struct, frozen=True):
    """An outbox message. It holds no address and no text: those are read when it is sent."""

    destination_id: int
    after: int
    up_to: int
    key: str
    created_at: int


def new_key() -> str:
    return f"msg_{new_secret()}"


def lane_of(destination_id: int) -> str:
    return f"destinations/{destination_id}"


class Gathering:
    def __init__(self, db: Database, outbox: Outbox, clock: Clock) -> None:
        self._db = db
        self._outbox = outbox
        self._clock = clock

    async def queue_due(self) -> None:
        now = self._clock()
        times = {"quiet_since": now - QUIET_SECONDS, "begun_by": now - LONGEST_BURST_SECONDS}
        for row in await self._db.scan(lambda connection: connection.all(_DUE, **times)):
            await self._db.write_bulk(self._queue, row, now)

    async def forget_old(self) -> None:
        stale_at = self._clock() - STALE_SECONDS
        await self._db.write_bulk(lambda connection: connection.run(_FORGET, stale_at=stale_at))

    def _queue(self, connection: Connection, due: Row, now: int) -> None:
        if connection.run(_CLAIM, destination_id=due.id, seen=due.told_up_to, told_up_to=due.newest):
            burst = Burst(due.id, due.told_up_to, due.newest, new_key(), now)
            message_id = self._outbox.add(
                connection, NOTICE_CHANNEL, lane_of(due.id), msgspec.json.encode(burst)
            )
            connection.run(_NOTE_MESSAGE, destination_id=due.id, message_id=message_id)
