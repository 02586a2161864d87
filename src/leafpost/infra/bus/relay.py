"""Feeding JetStream. The table of events is the outbox, and one row says how far it has been sent.

The process that holds that row's lease sends everyone's events, in the order of their ids. The
others nudge it when they commit one.
"""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct
from sqlalchemy import select, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import LeafpostError
from leafpost.domain.events import StoredEvent
from leafpost.infra.bus import stored
from leafpost.infra.bus.horizon import Horizon
from leafpost.infra.db import Connection, Database, Row, bound, upsert
from leafpost.infra.extras import require_extra
from leafpost.infra.leases import LeaseLostError, Leases
from leafpost.infra.tasks import log_failure
from leafpost.schema.infra import event_relay

if TYPE_CHECKING:
    from leafpost.infra.bus.jetstream import JetStream, Link

log = logging.getLogger(__name__)

# Between tries to connect, looks at the lease, and looks for events that came with no nudge.
_LOOK_SECONDS = 0.5
# After a wake-up, so that a burst of them is one batch.
_GATHER_SECONDS = 0.01
# A crash repeats at most this much sending, and JetStream drops the repeats.
_SAVE_SECONDS = 0.5

_PLACE = select(event_relay)
_CREATE = upsert(lambda insert: insert(event_relay).values(id=1, **bound("source")).on_conflict_do_nothing())


class BusStatus(Struct, frozen=True):
    is_connected: bool
    """Of this process."""
    waiting: int
    """Events that JetStream has yet to acknowledge, at most."""
    last_error: str | None
    """None once it works again."""


class Relay:
    def __init__(self, db: Database, stream: "JetStream", clock: Clock) -> None:
        self._db = db
        self._stream = stream
        self._clock = clock
        self._leases = Leases(db, event_relay, clock)
        self._take = self._leases.taking(select(event_relay.c.id)).returning(event_relay)
        self._save = (
            update(event_relay).where(self._leases.is_mine).values(bound("sent_up_to", "stream_sequence"))
        )
        self._is_connected = False
        self._last_error: str | None = None
        self.has_news = asyncio.Event()

    async def run(self, receive: Callable[[StoredEvent], None]) -> None:
        while True:
            try:
                await self._take_part(receive)
            except Exception as error:
                self._note_failure(error)
            self._stream.end_if_cancelled()
            await asyncio.sleep(_LOOK_SECONDS)

    async def status(self) -> BusStatus:
        return BusStatus(self._is_connected, await self._db.read(_waiting), self._last_error)

    async def sent_up_to(self) -> int:
        return await self._db.read(_sent_up_to)

    async def _take_part(self, receive: Callable[[StoredEvent], None]) -> None:
        """The lease is held only while connected, so a process that is cut off holds up no other."""
        place = await self._db.read(_place) or await self._db.write(_create)
        try:
            async with self._stream.connected(place.source, receive) as link:
                self._is_connected = True
                while not (place := await self._try_to_lead()):
                    self._note_success()
                    await self._stand_by(link)
                with self._leases.holding([place.id]):
                    await self._lead(link, place)
        finally:
            if self._is_connected:
                self._is_connected = False
                await self._leases.close()

    async def _try_to_lead(self) -> Row | None:
        def take(connection: Connection) -> Row | None:
            return connection.first(self._take, **self._leases.times())

        place = await self._db.read(_place)
        return await self._db.write(take) if place and place.lease_until < self._clock() else None

    async def _stand_by(self, link: "Link") -> None:
        until = time.monotonic() + _LOOK_SECONDS
        while time.monotonic() < until and await self._wait_for_news(link):
            await link.nudge()

    async def _lead(self, link: "Link", place: Row) -> None:
        await link.on_nudge(self.has_news.set)
        horizon = Horizon(self._db)
        await horizon.advance()
        sent, sequence = saved = place.sent_up_to, place.stream_sequence
        if await link.last_sequence() < sequence or horizon.newest < sent:
            log.warning("the NATS stream and the database disagree: sending the stored events again")
            sent, sequence = saved = 0, 0
            await self._db.write(self._save_place, *saved)
        save_at = 0.0
        while True:
            if sent < horizon.settled:
                rows = await self._db.scan(stored.next_rows, sent, horizon.settled)
                # An erased user's events have no subject.
                sequence = max(sequence, await link.send([row for row in rows if row.subject]))
                sent = rows[-1].id if rows else horizon.settled
            self._note_success()
            if (sent, sequence) != saved and time.monotonic() >= save_at:
                saved, save_at = (sent, sequence), time.monotonic() + _SAVE_SECONDS
                await self._db.write(self._save_place, *saved)
            if sent >= horizon.settled:
                await self._wait_for_news(link)
                await horizon.advance()

    async def _wait_for_news(self, link: "Link") -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOOK_SECONDS):
                await self.has_news.wait()
            await asyncio.sleep(_GATHER_SECONDS)
        link.check()
        has_news = self.has_news.is_set()
        self.has_news.clear()
        return has_news

    def _save_place(self, connection: Connection, sent_up_to: int, stream_sequence: int) -> None:
        if not connection.run(self._save, sent_up_to=sent_up_to, stream_sequence=stream_sequence):
            raise LeaseLostError

    def _note_failure(self, error: Exception) -> None:
        """An outage is logged once, not at each try."""
        if self._last_error is None:
            log_failure("relaying events", error)
        self._last_error = (
            error.message if isinstance(error, LeafpostError) else "Relaying failed unexpectedly."
        )

    def _note_success(self) -> None:
        if self._last_error:
            log.info("relaying events again")
            self._last_error = None


def relay_to(nats_url: str, db: Database, clock: Clock) -> Relay | None:
    """None when NATS_URL is not set. Nothing connects until it is run."""
    if not nats_url:
        return None
    require_extra("NATS_URL", "nats", "nats")
    from leafpost.infra.bus.jetstream import JetStream

    return Relay(db, JetStream(nats_url), clock)


def _place(connection: Connection) -> Row | None:
    return connection.first(_PLACE)


def _create(connection: Connection) -> Row:
    connection.run(_CREATE, source=secrets.token_hex(8))
    return _place(connection)


def _sent_up_to(connection: Connection) -> int:
    place = _place(connection)
    return int(place.sent_up_to) if place else 0


def _waiting(connection: Connection) -> int:
    """By subtraction: after a long outage there are too many to count."""
    done = max(_sent_up_to(connection), stored.oldest_id(connection) - 1)
    return max(stored.newest_id(connection) - done, 0)
