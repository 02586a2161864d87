"""How the instance is doing. Nothing here names a user, a feed or a secret, or scans a large table."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import func, select, text

from leafpost import __version__
from leafpost.domain.clock import HOUR, MINUTE, Clock, moment, optional_moment
from leafpost.features.admin.presence import Contact, Presence, Process, live_processes, worker_seen_at
from leafpost.features.admin.queues import Queue, queues
from leafpost.features.feeds.pushed import next_check_at
from leafpost.features.feeds.sources import IS_DUE, IS_FOLLOWED
from leafpost.infra.bus import Bus
from leafpost.infra.db import Connection, Database, PerDialect
from leafpost.schema.feeds import FAILING, feeds

Concern = Literal[
    "no_worker", "polling_late", "queue_stuck", "nats_away", "valkey_away", "mixed_versions", "no_backup"
]

MOST_DUE_COUNTED = 100_000
_LATE_SECONDS = 15 * MINUTE

_SIZE = PerDialect(
    sqlite=text("SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"),
    postgresql=text("SELECT pg_database_size(current_database())"),
)
_DUE = select(feeds.c.next_check_at).where(IS_DUE).order_by(feeds.c.next_check_at)
_DUE_COUNT = select(func.count()).select_from(_DUE.limit(MOST_DUE_COUNTED).subquery())
_LONGEST_DUE = _DUE.add_columns(*feeds.c["is_pushed", "error_count", "checked_at", "created_at"]).limit(1)
_FAILING = select(feeds.c.error_code, func.count()).where(FAILING, IS_FOLLOWED).group_by(feeds.c.error_code)


class FailingFeeds(Struct):
    reason: str
    count: int


class Polling(Struct):
    due: int
    """Counted up to 100,000."""
    due_since: datetime | None
    failing: list[FailingFeeds]


class InstanceHealth(Struct):
    concerns: list[Concern]
    version: str
    database: Literal["sqlite", "postgresql"]
    database_bytes: int
    processes: list[Process]
    worker_seen_at: datetime | None
    polling: Polling
    queues: list[Queue]
    nats: Contact | None
    """Null if no process uses it. Connected means that all of them are."""
    nats_waiting: int | None
    valkey: Contact | None
    checked_at: datetime


class Checkup:
    def __init__(
        self,
        db: Database,
        bus: Bus,
        presence: Presence,
        lacks_backup: Callable[[], Awaitable[bool]],
        clock: Clock,
    ) -> None:
        self._db = db
        self._bus = bus
        self._presence = presence
        self._lacks_backup = lacks_backup
        self._clock = clock

    async def health(self) -> InstanceHealth:
        await self._presence.report()
        nats = await self._bus.status()
        health = await self._db.scan(_health, nats.waiting if nats else None, self._clock())
        if await self._lacks_backup():
            health.concerns.append("no_backup")
        return health


def _health(connection: Connection, nats_waiting: int | None, now: int) -> InstanceHealth:
    processes = live_processes(connection, now)
    health = InstanceHealth(
        [],
        __version__,
        "sqlite" if connection.dialect == "sqlite" else "postgresql",
        connection.scalar(_SIZE),
        processes,
        optional_moment(worker_seen_at(connection)),
        _polling(connection, now),
        queues(connection, now),
        _worst([process.nats for process in processes if process.nats]),
        nats_waiting,
        _worst([process.valkey for process in processes if process.valkey]),
        moment(now),
    )
    health.concerns = list(_concerns(health, now))
    return health


def _polling(connection: Connection, now: int) -> Polling:
    longest = connection.first(_LONGEST_DUE, now=now)
    failing = Counter(dict(connection.all(_FAILING)))
    return Polling(
        connection.scalar(_DUE_COUNT, now=now),
        moment(max(next_check_at(longest), longest.created_at)) if longest else None,
        [FailingFeeds(*pair) for pair in failing.most_common()],
    )


def _worst(contacts: list[Contact]) -> Contact | None:
    return min(contacts, key=lambda contact: (contact.is_connected, not contact.last_error), default=None)


def _concerns(health: InstanceHealth, now: int) -> Iterator[Concern]:
    if not any(process.is_worker for process in health.processes):
        yield "no_worker"
    if health.polling.due_since and health.polling.due_since < moment(now - _LATE_SECONDS):
        yield "polling_late"
    # One user's dead webhook is not the operator's to mend.
    ours = [queue.oldest_at for queue in health.queues if queue.name != "notifications"]
    if any(oldest_at and oldest_at < moment(now - HOUR) for oldest_at in ours):
        yield "queue_stuck"
    if health.nats and (health.nats.last_error or not health.nats.is_connected):
        yield "nats_away"
    if health.valkey and not health.valkey.is_connected:
        yield "valkey_away"
    if len({process.version for process in health.processes}) > 1:
        yield "mixed_versions"
