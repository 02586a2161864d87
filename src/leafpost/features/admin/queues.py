"""The work that waits. Every count walks an index."""

import re
from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, Select, bindparam, func, select

from leafpost.domain.clock import DAY, moment, optional_moment
from leafpost.features.digests.letters import CHANNEL as DIGEST_CHANNEL
from leafpost.features.forms.sending import CHANNEL as FORM_CHANNEL
from leafpost.features.notifications.gathering import NOTICE_CHANNEL
from leafpost.infra.db import Connection, Row
from leafpost.schema.infra import jobs, outbox
from leafpost.schema.saving import page_fetches

QueueName = Literal["jobs", "pages", "form_mail", "digests", "notifications"]

_CHANNELS: dict[QueueName, str] = {
    "form_mail": FORM_CHANNEL,
    "digests": DIGEST_CHANNEL,
    "notifications": NOTICE_CHANNEL,
}
_HTTP_STATUS = re.compile(r"HTTP \d{3}")


class QueueFailure(Struct):
    at: datetime | None
    message: str | None
    """Null where it could name a user's own address or file."""


class Queue(Struct):
    name: QueueName
    waiting: int
    oldest_at: datetime | None
    failed: int
    """Given up in the last day."""
    last_failure: QueueFailure | None


def _tally(since: ColumnElement[int], *conditions: ColumnElement[bool]) -> Select[int, int]:
    return select(func.count(), func.min(since)).where(*conditions)


_JOB_FAILED = (jobs.c.finished_at > bindparam("since")) & (jobs.c.status == "failed")
_JOBS_WAITING = _tally(jobs.c.created_at, jobs.c.finished_at.is_(None))
_JOBS_FAILED = _tally(jobs.c.created_at, _JOB_FAILED)
_LAST_JOB_FAILURE = (
    select(*jobs.c["user_id", "kind", "error", "finished_at"])
    .where(_JOB_FAILED)
    .order_by(jobs.c.finished_at.desc())
    .limit(1)
)
_PAGES_WAITING = _tally(page_fetches.c.due_at, page_fetches.c.due_at <= bindparam("now"))

_IN_CHANNEL = outbox.c.channel == bindparam("channel")
_IS_RECENT = outbox.c.due_at > bindparam("since")
_MESSAGES_WAITING = _tally(outbox.c.created_at, _IN_CHANNEL, outbox.c.status == "waiting")
_MESSAGES_FAILED = _tally(outbox.c.created_at, _IN_CHANNEL, outbox.c.status == "refused", _IS_RECENT)
_LAST_MESSAGE_FAILURE = (
    select(outbox.c.error)
    .where(_IN_CHANNEL, _IS_RECENT, outbox.c.error.is_not(None))
    .where((outbox.c.status == "waiting") | (outbox.c.status == "refused"))
    .order_by(outbox.c.due_at.desc())
    .limit(1)
)


def queues(connection: Connection, now: int) -> list[Queue]:
    def queue(name: QueueName, waiting: Row, failed: int, failure: QueueFailure | None) -> Queue:
        return Queue(name, waiting[0], optional_moment(waiting[1] or None), failed, failure)

    since = now - DAY
    job = connection.first(_LAST_JOB_FAILURE, since=since)
    found = [
        queue(
            "jobs",
            connection.first(_JOBS_WAITING),
            connection.scalar(_JOBS_FAILED, since=since),
            _job_failure(job) if job else None,
        ),
        queue("pages", connection.first(_PAGES_WAITING, now=now), 0, None),
    ]
    for name, channel in _CHANNELS.items():
        error = connection.scalar(_LAST_MESSAGE_FAILURE, channel=channel, since=since)
        found.append(
            queue(
                name,
                connection.first(_MESSAGES_WAITING, channel=channel),
                connection.scalar(_MESSAGES_FAILED, channel=channel, since=since),
                QueueFailure(None, _without_addresses(name, error)) if error else None,
            )
        )
    return found


def _job_failure(job: Row) -> QueueFailure:
    """A user's job may have failed on their own file or server, so only its kind is told."""
    return QueueFailure(moment(job.finished_at), job.kind if job.user_id else f"{job.kind}: {job.error}")


def _without_addresses(name: QueueName, error: str) -> str | None:
    """The mail server is the operator's own, but it quotes recipients. A webhook's host is its user's."""
    if name == "notifications":
        return status[0] if (status := _HTTP_STATUS.search(error)) else None
    return " ".join("…" if "@" in word else word for word in error.split())
