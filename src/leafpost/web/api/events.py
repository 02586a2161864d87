"""Live updates, as server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from litestar import get
from litestar.params import QueryParameter
from litestar.response import Stream

from leafpost.domain.errors import UnavailableError
from leafpost.domain.events import (
    ArticlesChanged,
    ArticleUpdated,
    FeedsChanged,
    JobProgress,
    LabelsChanged,
    ModuleChanged,
    StoredEvent,
    UserChanged,
)
from leafpost.features.accounts.tokens import Caller, Tokens
from leafpost.features.library.counters import Counters
from leafpost.features.rules.announcing import RulesChanged, SearchesChanged
from leafpost.infra.bus import Bus
from leafpost.infra.json import to_json
from leafpost.web.dialect import Routes
from leafpost.web.request import Request

# Proxies drop a silent connection.
_HEARTBEAT_SECONDS = 20
# A quiet stream asks the database only this often, to learn that its session has ended.
_QUIET_HEARTBEATS = 15
_BETWEEN_BATCHES_SECONDS = 0.2
# A long job tells of each chunk, and a client loads its lists again each time that it hears.
_DURING_A_JOB_SECONDS = 1.5
_BATCHES_BEFORE_SLOWING = 3
# Litestar drops a bound of 0 from the description.
_EVENT_ID = QueryParameter(ge=0, le=10**18, schema_extra={"minimum": 0})
_LEAVE_COUNTS_ALONE = {
    JobProgress.subject,
    ModuleChanged.subject,
    ArticleUpdated.subject,
    LabelsChanged.subject,
    UserChanged.subject,
}
# These can be many and large. A client is told only to load again, and once for a whole batch.
_BARE = {
    kind.subject for kind in (ArticlesChanged, FeedsChanged, LabelsChanged, RulesChanged, SearchesChanged)
}


class LiveEvents:
    """An event only wakes its user's streams. They read from the stored ones, and so miss none."""

    def __init__(self, bus: Bus, tokens: Tokens, counters: Counters) -> None:
        self._bus = bus
        self._tokens = tokens
        self._counters = counters
        self._streams: dict[int, set[asyncio.Event]] = {}
        self._is_closed = False
        bus.subscribe(self._wake)

    async def stream(self, caller: Caller, last_seen: int | None) -> AsyncIterator[str]:
        user_id, wake = caller.user.id, asyncio.Event()
        self._streams.setdefault(user_id, set()).add(wake)
        try:
            is_lost = last_seen is not None and not await self._bus.remembers(last_seen)
            cursor = await self._bus.position(user_id) if last_seen is None or is_lost else last_seen
            reset = _frame("reset", "{}", cursor) if is_lost else ""
            yield "retry: 2000\n" + _frame("ready", "{}", cursor) + reset
            looked_at, bulk_in_a_row = self._bus.now(), 0
            while not self._is_closed and await self._tokens.is_live(caller):
                wake.clear()
                events = await self._bus.after(user_id, cursor, _BARE)
                if not await self._bus.remembers(cursor, as_of=looked_at):
                    return  # Held up until events were gone. The client connects again, and is reset.
                looked_at = self._bus.now()
                is_bulk = any(event.subject == ArticlesChanged.subject for event in events)
                bulk_in_a_row = bulk_in_a_row + 1 if is_bulk else 0
                if events:
                    cursor = events[-1].id
                    yield await self._frames(user_id, events)
                    is_job = bulk_in_a_row >= _BATCHES_BEFORE_SLOWING
                    await asyncio.sleep(_DURING_A_JOB_SECONDS if is_job else _BETWEEN_BATCHES_SECONDS)
                elif not self._is_closed:
                    for _ in range(_QUIET_HEARTBEATS):
                        with suppress(TimeoutError):
                            await asyncio.wait_for(wake.wait(), _HEARTBEAT_SECONDS)
                        if wake.is_set():
                            break
                        yield ":\n\n"
        except UnavailableError:
            return  # The client connects again, and catches up.
        finally:
            self._streams[user_id].discard(wake)
            if not self._streams[user_id]:
                del self._streams[user_id]

    def close(self) -> None:
        self._is_closed = True
        for streams in self._streams.values():
            for wake in streams:
                wake.set()

    async def _frames(self, user_id: int, events: list[StoredEvent]) -> str:
        latest = {event.subject: event for event in events}
        frames = [
            _frame(event.subject, event.payload, event.id)
            for event in events
            if event.subject not in _BARE or event is latest[event.subject]
        ]
        if latest.keys() - _LEAVE_COUNTS_ALONE:
            frames.append(_frame("counts", to_json(await self._counters.of_user(user_id))))
        return "".join(frames)

    def _wake(self, event: StoredEvent) -> None:
        for wake in self._streams.get(event.user_id, ()):
            wake.set()


def _frame(name: str, data: str, event_id: int | None = None) -> str:
    return ("" if event_id is None else f"id: {event_id}\n") + f"event: {name}\ndata: {data}\n\n"


def event_routes(live: LiveEvents) -> Routes:
    @get("/api/events", media_type="text/event-stream")
    async def stream_events(
        request: Request, last_event_id: Annotated[int | None, _EVENT_ID] = None
    ) -> Stream:
        """Resumes after Last-Event-ID, or else the parameter. `reset` means: load everything again."""
        header = request.visit.header(b"last-event-id")
        last_seen = (
            int(header) if header.isascii() and header.isdigit() and len(header) <= 18 else last_event_id
        )
        return Stream(
            live.stream(request.visit.signed_in(), last_seen),
            media_type="text/event-stream",
            headers={"X-Accel-Buffering": "no"},
        )

    return [stream_events]
