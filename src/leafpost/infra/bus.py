"""The Publisher. Events are stored, so other processes can follow them and a client can catch up."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import bindparam, delete, func, insert, select, update

from leafpost.domain.clock import HOUR, Clock
from leafpost.domain.events import Event, StoredEvent
from leafpost.infra.db import Connection, Database, among, bound, lock_users
from leafpost.infra.json import to_json
from leafpost.schema.infra import events

_KEPT_FOR = HOUR
_BATCH = 1_000
# On PostgreSQL a missing id may still be committed. After this long it was rolled back.
_GAP_SECONDS = 30

_INSERT = insert(events).values(bound("user_id", "subject", "payload", "created_at")).returning(events.c.id)
_EVENTS = select(events.c.id, events.c.user_id, events.c.subject, events.c.payload).order_by(events.c.id)
_BY_ID = _EVENTS.where(among(events.c.id, "ids"))
_AFTER = events.c.id > bindparam("after")
_OF_USER = _EVENTS.where(_AFTER, events.c.user_id == bindparam("user_id")).limit(_BATCH)
_IDS_AFTER = select(events.c.id, events.c.created_at).where(_AFTER).order_by(events.c.id)
_NEWEST = select(func.coalesce(func.max(events.c.id), 0))
_NEWEST_OF_USER = select(func.max(events.c.id)).where(_AFTER, events.c.user_id == bindparam("user_id"))
_OLDEST = select(func.coalesce(func.min(events.c.id), 0))
_FIRST_ROWS = select(events.c.id, events.c.created_at).order_by(events.c.id).limit(_BATCH)
_DELETE = delete(events).where(among(events.c.id, "ids"))


class Bus:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock
        self._receivers: list[Callable[[StoredEvent], None]] = []
        self._followed_up_to: int | None = None
        self._delivered: set[int] = set()

    def publish(self, connection: Connection, user_id: int, event: Event) -> None:
        lock_users(connection, (user_id,))
        payload = to_json(event)
        event_id = connection.scalar(
            _INSERT, user_id=user_id, subject=event.subject, payload=payload, created_at=self._clock()
        )
        stored = StoredEvent(event_id, user_id, event.subject, payload)
        connection.after_commit.append(partial(self._deliver, stored))

    def subscribe(self, receiver: Callable[[StoredEvent], None]) -> None:
        self._receivers.append(receiver)

    async def follow(self) -> None:
        """Deliver what other processes have stored since the last call."""
        if self._followed_up_to is None:
            self._followed_up_to = await self._newest_id()
            return
        after = self._followed_up_to
        rows = await self._db.read(lambda connection: connection.all(_IDS_AFTER, after=after))
        if unheard := [row.id for row in rows if row.id not in self._delivered]:
            for row in await self._db.scan(lambda connection: connection.all(_BY_ID, ids=unheard)):
                self._deliver(StoredEvent(*row))
        for row in rows:
            if row.id != after + 1 and row.created_at > self._clock() - _GAP_SECONDS:
                break
            after = row.id
        self._followed_up_to = after
        self._delivered = {event_id for event_id in self._delivered if event_id > after}

    async def position(self, user_id: int) -> int:
        """An id that the user's past events lie at or below, and all their coming ones above."""
        # Not simply the newest: on PostgreSQL, one with a lower id may be about to be committed.
        settled = self._followed_up_to or 0
        own = await self._db.read(
            lambda connection: connection.scalar(_NEWEST_OF_USER, user_id=user_id, after=settled)
        )
        return own or settled

    async def remembers(self, event_id: int) -> bool:
        """Whether everything after this event is still stored."""
        oldest = await self._db.read(lambda connection: connection.scalar(_OLDEST))
        return bool(oldest - 1 <= event_id <= await self._newest_id())

    async def after(self, user_id: int, event_id: int) -> list[StoredEvent]:
        """The next of a user's events. These are committed in the order of their ids."""
        rows = await self._db.scan(
            lambda connection: connection.all(_OF_USER, user_id=user_id, after=event_id)
        )
        return [StoredEvent(*row) for row in rows]

    async def forget_old(self) -> None:
        while await self._db.write_bulk(_forget_some, self._clock() - _KEPT_FOR):
            pass

    async def _newest_id(self) -> int:
        return int(await self._db.read(lambda connection: connection.scalar(_NEWEST)))

    def _deliver(self, event: StoredEvent) -> None:
        if self._followed_up_to is not None:
            self._delivered.add(event.id)
        for receiver in self._receivers:
            receiver(event)


def forget_events_of(connection: Connection, user_id: int) -> None:
    """The rows stay, empty and nobody's, or SQLite could draw their ids again."""
    connection.run(
        update(events).where(events.c.user_id == user_id).values(user_id=0, subject="", payload="")
    )


def _forget_some(connection: Connection, before: int) -> int:
    # The newest row always stays: SQLite draws the next id from it.
    old = [row.id for row in connection.all(_FIRST_ROWS)[:-1] if row.created_at < before]
    return connection.run(_DELETE, ids=old)
