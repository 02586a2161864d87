"""Keeping Valkey's views in step: from events, and from the database when some may have been lost."""

import asyncio
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from leafpost.domain.clock import DAY, Clock
from leafpost.domain.events import ModuleChanged, StoredEvent, UserChanged
from leafpost.features.modules.modules import Module
from leafpost.features.projection.source import existing_users, users_after, views_of
from leafpost.features.projection.store import TOMBSTONE, Change, ViewStore, corrections, field_of, fields_of
from leafpost.infra.db import Database
from leafpost.infra.valkey.link import ValkeyLink

_EVENTS_AT_ONCE = 200
# Past this, a rebuild is cheaper than remembering.
_MOST_WAITING = 10_000


class _ModuleEvent(Struct):
    module: Module


class Rebuilt(Struct):
    users: int = 0
    corrected: int = 0
    strays: int = 0


class Projector:
    """Any number may run at once, since a write never replaces a newer one."""

    def __init__(self, db: Database, valkey: ValkeyLink, store: ViewStore, clock: Clock) -> None:
        self._db = db
        self._valkey = valkey
        self._store = store
        self._clock = clock
        self._waiting: list[StoredEvent] = []
        self.has_news = asyncio.Event()
        # At once: there may have been changes while no worker ran.
        self._rebuild_at = 0
        self._losses_made_good = 0

    def hear(self, event: StoredEvent) -> None:
        if event.subject not in (UserChanged.subject, ModuleChanged.subject):
            return
        if self._valkey.is_connected and len(self._waiting) < _MOST_WAITING:
            self._waiting.append(event)
            self.has_news.set()
        else:
            self._rebuild_at = 0

    async def catch_up(self) -> None:
        try:
            while self._waiting and self._valkey.is_connected:
                events, self._waiting = self._waiting[:_EVENTS_AT_ONCE], self._waiting[_EVENTS_AT_ONCE:]
                await self.project(events)
            is_due = self._clock() >= self._rebuild_at or self._valkey.losses > self._losses_made_good
            if is_due and self._valkey.is_connected:
                self._rebuild_at, self._losses_made_good = self._clock() + DAY, self._valkey.losses
                await self.rebuild()
        except Exception:
            self._rebuild_at = 0
            raise

    async def project(self, events: Sequence[StoredEvent]) -> None:
        # A tombstone stops a late event too, but Valkey may have lost it.
        alive = await self._db.read(existing_users, [event.user_id for event in events])
        changes = []
        for event in events:
            if event.user_id not in alive:
                field = TOMBSTONE
            elif event.subject == UserChanged.subject:
                field = field_of(msgspec.json.decode(event.payload, type=UserChanged).user)
            else:
                field = field_of(msgspec.json.decode(event.payload, type=_ModuleEvent).module)
            changes.append(Change(event.user_id, *field))
        await self._store.write(changes)

    async def rebuild(self) -> Rebuilt:
        """In place and a page at a time, so readers and writers go on."""
        done, last = Rebuilt(), 0
        while user_ids := await self._db.read(users_after, last):
            done.users += len(user_ids)
            done.corrected += await self._correct(user_ids)
            last = user_ids[-1]
        async for user_ids in self._store.user_ids():
            if strays := set(user_ids) - await self._db.scan(existing_users, user_ids):
                done.strays += await self._correct(list(strays))
        return done

    async def _correct(self, user_ids: Sequence[int]) -> int:
        """Returns how many of these users were wrong."""
        seen = await self._store.read_many(user_ids)
        truth = await self._db.scan(views_of, user_ids)
        right = {key: fields_of(truth.get(key)) for key in user_ids}
        await self._store.write([it for key in user_ids for it in corrections(key, seen[key], right[key])])
        return sum(seen[key] != right[key] for key in user_ids)
