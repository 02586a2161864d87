"""Each server and worker reports to the database, so that any one of them can speak for all."""

import asyncio
import os
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam, delete, func, select

from leafpost import __version__
from leafpost.domain.clock import Clock, moment
from leafpost.domain.errors import UnavailableError
from leafpost.features.admin.measures import add_counts
from leafpost.infra.bus import Bus
from leafpost.infra.db import Connection, Database, bound, upsert
from leafpost.infra.json import to_json
from leafpost.infra.meter import Counts, Meter
from leafpost.infra.tasks import Tasks, log_failure
from leafpost.infra.valkey.link import ValkeyLink
from leafpost.schema.admin import processes

_GONE_AFTER_SECONDS = 90
_REPORT_SECONDS, _REPORT_SECONDS_FOR_METRICS = 30, 5
# By then its first attempt to reach NATS has an outcome.
_SECOND_REPORT_SECONDS = 3
_FAREWELL_SECONDS = 2


class Contact(Struct):
    """How a process stands with NATS or Valkey."""

    is_connected: bool
    last_error: str | None


class Process(Struct):
    host: str
    pid: int
    version: str
    is_server: bool
    is_worker: bool
    started_at: datetime
    seen_at: datetime
    nats: Contact | None = None
    valkey: Contact | None = None


_IS_ALIVE = ~processes.c.has_stopped & (processes.c.seen_at > bindparam("now") - _GONE_AFTER_SECONDS)
_ALIVE = select(processes.c.description).where(_IS_ALIVE)
_ANOTHER = _ALIVE.where(processes.c.id != bindparam("id")).limit(1)
_WORKER_SEEN_AT = select(func.max(processes.c.seen_at)).where(processes.c.is_worker)
_CHANGING = ("description", "has_stopped", "seen_at")
_STORE = upsert(
    lambda insert: (
        insert(processes)
        .values(bound("id", "is_worker", *_CHANGING))
        .on_conflict_do_update(index_elements=["id"], set_=bound(*_CHANGING))
    )
)
_FORGET = delete(processes).where(
    ~_IS_ALIVE,
    ~processes.c.is_worker | (processes.c.seen_at < _WORKER_SEEN_AT.correlate(None).scalar_subquery()),
)


class Presence:
    def __init__(
        self, db: Database, bus: Bus, valkey: ValkeyLink | None, meter: Meter, has_metrics: bool, clock: Clock
    ) -> None:
        self._db = db
        self._bus = bus
        self._valkey = valkey
        self._meter = meter
        self._has_metrics = has_metrics
        self._clock = clock
        self._id = secrets.token_hex(8)
        self._me: Process | None = None

    @asynccontextmanager
    async def reporting(self, *, is_server: bool, is_worker: bool) -> AsyncIterator[None]:
        now, tasks = moment(self._clock()), Tasks("reporting")
        self._me = Process(socket.gethostname(), os.getpid(), __version__, is_server, is_worker, now, now)
        await self.report()
        tasks.start(self._keep_reporting())
        try:
            yield
        finally:
            await tasks.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(self.report(has_stopped=True), _FAREWELL_SECONDS)

    async def report(self, *, has_stopped: bool = False) -> None:
        """While the database takes no writes, the counts wait in memory."""
        if (me := self._me) is None:
            return
        with suppress(UnavailableError):
            nats, valkey = await self._bus.status(), self._valkey.status() if self._valkey else None
            me.nats = Contact(nats.is_connected, nats.last_error) if nats else None
            me.valkey = Contact(valkey.is_connected, valkey.last_error) if valkey else None
            me.seen_at = moment(self._clock())
            counts = self._meter.take()
            try:
                await self._db.write(self._store, me, has_stopped, counts)
            except UnavailableError:
                self._meter.give_back(counts)

    async def report_if_needed(self) -> None:
        """A single box writes nothing, so that its disk can sleep: it reports when it is asked."""
        me = self._me
        is_whole = me and me.is_server and me.is_worker and self._db.dialect == "sqlite"
        if not is_whole or self._has_metrics or await self._db.read(self._has_company):
            await self.report()

    async def forget_gone(self) -> None:
        await self._db.write_bulk(lambda connection: connection.run(_FORGET, now=self._clock()))

    async def _keep_reporting(self) -> None:
        pause = _SECOND_REPORT_SECONDS
        while True:
            await asyncio.sleep(pause)
            pause = _REPORT_SECONDS_FOR_METRICS if self._has_metrics else _REPORT_SECONDS
            try:
                await self.report_if_needed()
            except Exception as error:
                log_failure("reporting", error)

    def _has_company(self, connection: Connection) -> bool:
        return connection.first(_ANOTHER, id=self._id, now=self._clock()) is not None

    def _store(self, connection: Connection, me: Process, has_stopped: bool, counts: Counts) -> None:
        connection.run(
            _STORE,
            id=self._id,
            description=to_json(me),
            is_worker=me.is_worker,
            has_stopped=has_stopped,
            seen_at=self._clock(),
        )
        add_counts(connection, counts)


def live_processes(connection: Connection, now: int) -> list[Process]:
    found = [msgspec.json.decode(text, type=Process) for text in connection.scalars(_ALIVE, now=now)]
    return sorted(found, key=lambda process: (process.host, process.started_at, process.pid))


def worker_seen_at(connection: Connection) -> int | None:
    seen_at: int | None = connection.scalar(_WORKER_SEEN_AT)
    return seen_at
