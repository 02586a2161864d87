"""The Publisher. Events are stored, so other processes can follow them and a client can catch up."""

from collections.abc import Callable, Iterable

from leafpost.domain.clock import HOUR, Clock
from leafpost.domain.events import Event, StoredEvent
from leafpost.infra.bus import stored
from leafpost.infra.bus.horizon import Horizon
from leafpost.infra.bus.relay import BusStatus, Relay
from leafpost.infra.db import Connection, Database, lock_users
from leafpost.infra.json import to_json

# A cache that events keep right must not keep a value this long: a process that is cut off misses them.
_KEPT_FOR = HOUR
# How far below the newest a process that starts looks for events that are about to be committed.
_REACH_AT_START = 10_000


class Bus:
    """Receivers hear an event once, by the first of three ways: its commit here, NATS, or the table."""

    def __init__(self, db: Database, clock: Clock, relay: Relay | None = None) -> None:
        self._db = db
        self._relay = relay
        self._horizon = Horizon(db)
        self._receivers: list[Callable[[StoredEvent], None]] = []
        self._heard_up_to: int | None = None
        self._heard_above: set[int] = set()
        self.now = clock

    def publish(self, connection: Connection, user_id: int, event: Event) -> None:
        lock_users(connection, (user_id,))
        stored.add(connection, user_id, event.subject, to_json(event), self.now(), self._deliver)
        if self._relay:
            connection.after_commit.append(self._relay.has_news.set)

    def subscribe(self, receiver: Callable[[StoredEvent], None]) -> None:
        self._receivers.append(receiver)

    async def follow(self) -> None:
        """Deliver what other processes have stored since the last call."""
        await self._horizon.advance()
        settled, newest = self._horizon.settled, self._horizon.newest
        # The second is a database that went back in time, as a promoted replica can.
        if self._heard_up_to is None or newest < self._heard_up_to:
            self._heard_up_to, self._heard_above = max(settled, newest - _REACH_AT_START), set()
            return
        after = self._heard_up_to
        while after < newest and (ids := await self._db.read(stored.next_ids, after)):
            if unheard := [event_id for event_id in ids if event_id not in self._heard_above]:
                for event in await self._db.scan(stored.with_ids, unheard):
                    self._deliver(event)
            after = ids[-1]
        self._heard_up_to = max(self._heard_up_to, settled)
        self._heard_above = {event_id for event_id in self._heard_above if event_id > settled}

    async def keep_relaying(self) -> None:
        """Exchange events with NATS until cancelled. Without NATS, returns at once."""
        if self._relay:
            await self._relay.run(self._deliver)

    async def status(self) -> BusStatus | None:
        """None without NATS."""
        return await self._relay.status() if self._relay else None

    async def position(self, user_id: int) -> int:
        """An id that the user's past events lie at or below, and all their coming ones above."""
        # Not simply the newest: on PostgreSQL, one with a lower id may be about to be committed.
        return await self._db.read(stored.newest_id_of, user_id, self._heard_up_to or 0)

    async def remembers(self, event_id: int, as_of: int = 0) -> bool:
        """Whether everything after this event is still stored. `as_of` is when it last was, if known."""
        if self.now() - as_of < _KEPT_FOR // 2:
            return True
        oldest = await self._db.read(stored.oldest_id)
        return oldest - 1 <= event_id <= await self._db.read(stored.newest_id)

    async def after(self, user_id: int, event_id: int, bare: Iterable[str] = ()) -> list[StoredEvent]:
        """The next of a user's events. These are committed in the order of their ids.

        Those with a subject in `bare` come with an empty object for a payload.
        """
        return await self._db.scan(stored.next_of_user, user_id, event_id, list(bare))

    async def forget_old(self) -> None:
        """Those that NATS has yet to get stay, however old."""
        up_to = await (self._relay.sent_up_to() if self._relay else self._db.read(stored.newest_id))
        while await self._db.write_bulk(stored.forget_some, self.now() - _KEPT_FOR, up_to):
            pass

    def _deliver(self, event: StoredEvent) -> None:
        if self._heard_up_to is not None:
            if event.id <= self._heard_up_to or event.id in self._heard_above:
                return
            self._heard_above.add(event.id)
        for receiver in self._receivers:
            receiver(event)
