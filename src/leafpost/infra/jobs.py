"""Long work that is recorded first and saves its place as it goes, so that it resumes after a crash."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam, delete, insert, select, update

from leafpost.domain.clock import DAY, Clock, moment, optional_moment
from leafpost.domain.errors import LeafpostError, NotFoundError, UnavailableError
from leafpost.domain.events import JobProgress
from leafpost.domain.protocols import Publisher
from leafpost.infra.db import Connection, Database, Row, among, bound, lock_users
from leafpost.infra.json import to_json
from leafpost.infra.leases import RELEASED, LeaseLostError, Leases
from leafpost.infra.tasks import Tasks
from leafpost.schema.infra import job_inputs, job_lines, jobs

T = TypeVar("T")

_ANNOUNCE_SECONDS = 0.25
_FRUITLESS_ATTEMPTS = 10
# At each look, so that the workers share what a dead node left.
_RESUMED_AT_ONCE = 5
_LISTED = 20
_LISTED_KEPT_FOR, _OTHERS_KEPT_FOR = 30 * DAY, DAY


class Job(Struct):
    id: int
    kind: str
    status: Literal["running", "done", "failed"]
    total: int
    done: int
    result: dict[str, int] | None
    error: str | None
    created_at: datetime
    finished_at: datetime | None


class JobNotFoundError(NotFoundError):
    code = "JOB_NOT_FOUND"
    message = "There is no such job."


class Run:
    """A job in the hands of its handler."""

    def __init__(self, row: Row) -> None:
        self.job = _job(row)
        self.id: int = row.id
        self.user_id: int = row.user_id
        self.is_listed = bool(row.is_listed)
        self.announced_at = 0.0
        self._state: str | None = row.state

    def saved_state(self, of: type[T]) -> T | None:
        """Where an earlier attempt stopped."""
        return msgspec.json.decode(self._state, type=of) if self._state else None


Handler = Callable[[Run], Awaitable[dict[str, int] | None]]

_THIS_JOB = jobs.c.id == bindparam("job_id")
_INSERT = (
    insert(jobs)
    .values(bound("user_id", "kind", "status", "is_listed", "total", "created_at", *RELEASED))
    .returning(jobs)
)
_INSERT_INPUT = insert(job_inputs).values(bound("job_id", "data"))
_INSERT_LINE = insert(job_lines).values(bound("job_id", "position", "data"))
_DELETE_LINE = delete(job_lines).where(
    job_lines.c.job_id == bindparam("job_id"), job_lines.c.position == bindparam("position")
)
_DELETE_INPUT = delete(job_inputs).where(job_inputs.c.job_id == bindparam("job_id"))
_INPUT = select(job_inputs.c.data).where(job_inputs.c.job_id == bindparam("job_id"))
_LINES = (
    select(job_lines.c.position, job_lines.c.data)
    .where(job_lines.c.job_id == bindparam("job_id"))
    .order_by(job_lines.c.position)
    .limit(bindparam("limit"))
)
_OWN = select(jobs).where(jobs.c.user_id == bindparam("user_id"))
_ONE = _OWN.where(_THIS_JOB)
_LATEST = _OWN.where(jobs.c.is_listed).order_by(jobs.c.id.desc()).limit(_LISTED)


class Jobs:
    def __init__(self, db: Database, publisher: Publisher, clock: Clock) -> None:
        self._db = db
        self._publisher = publisher
        self._clock = clock
        self._leases = Leases(db, jobs, clock)
        self._tasks = Tasks("a job")
        mine = update(jobs).where(_THIS_JOB, self._leases.is_mine).returning(jobs)
        self._advance = mine.values(done=jobs.c.done + bindparam("steps"), attempts=0, **bound("state"))
        self._finish = mine.values(**bound("status", "result", "error", "finished_at"), **RELEASED)
        abandoned = select(jobs.c.id).where(jobs.c.finished_at.is_(None), among(jobs.c.kind, "kinds"))
        longest = abandoned.order_by(jobs.c.lease_until, jobs.c.id).limit(_RESUMED_AT_ONCE)
        self._take = self._leases.taking(longest).values(attempts=jobs.c.attempts + 1).returning(jobs)

    def create(
        self,
        connection: Connection,
        user_id: int | None,
        kind: str,
        given: Any,
        *,
        total: int = 0,
        is_listed: bool = False,
    ) -> Run:
        """Record a job, leased to this process, in the transaction that calls for it."""
        row = connection.first(
            _INSERT,
            user_id=user_id,
            kind=kind,
            status="running",
            is_listed=is_listed,
            total=total,
            created_at=self._clock(),
            **self._leases.from_birth(),
        )
        run = Run(row)
        connection.run(_INSERT_INPUT, job_id=run.id, data=to_json(given))
        self._announce(connection, run, row)
        return run

    def start(self, run: Run, handler: Handler) -> asyncio.Task[Job]:
        return self._tasks.start(self._carry_out(run, handler))

    async def complete(self, run: Run, handler: Handler) -> Job:
        """Start the job and wait for it. It goes on if the caller leaves."""
        return await asyncio.shield(self.start(run, handler))

    async def resume_abandoned(self, handlers: Mapping[str, Handler]) -> None:
        """Jobs of other kinds are left to a process that knows them."""
        for row in await self._db.write(
            lambda connection: connection.all(self._take, kinds=list(handlers), **self._leases.times())
        ):
            self.start(Run(row), handlers[row.kind] if row.attempts <= _FRUITLESS_ATTEMPTS else _give_up)

    async def given(self, run: Run, of: type[T]) -> T:
        data = await self._db.read(lambda connection: connection.scalar(_INPUT, job_id=run.id))
        return msgspec.json.decode(data, type=of)

    def advance(
        self,
        connection: Connection,
        run: Run,
        steps: int,
        *,
        state: Any = None,
        line: tuple[int, Any] | None = None,
    ) -> None:
        """Save progress, and perhaps a numbered line of output, in the transaction that made it."""
        if run.is_listed:
            lock_users(connection, (run.user_id,))
        saved = None if state is None else to_json(state)
        row = connection.first(self._advance, job_id=run.id, steps=steps, state=saved)
        if row is None:
            raise LeaseLostError
        if line:
            connection.run(_INSERT_LINE, job_id=run.id, position=line[0], data=to_json(line[1]))
        if time.monotonic() - run.announced_at > _ANNOUNCE_SECONDS:
            self._announce(connection, run, row)

    def remove_line(self, connection: Connection, job_id: int, position: int) -> bool:
        return bool(connection.run(_DELETE_LINE, job_id=job_id, position=position))

    async def get(self, user_id: int, job_id: int) -> Job:
        row = await self._db.read(lambda connection: connection.first(_ONE, user_id=user_id, job_id=job_id))
        if row is None:
            raise JobNotFoundError
        return _job(row)

    async def latest(self, user_id: int, kind: str | None = None) -> list[Job]:
        query = _LATEST.where(jobs.c.kind == kind) if kind else _LATEST
        return [
            _job(row)
            for row in await self._db.read(lambda connection: connection.all(query, user_id=user_id))
        ]

    async def lines(self, job_id: int, of: type[T], limit: int = 2**31 - 1) -> dict[int, T]:
        rows = await self._db.scan(lambda connection: connection.all(_LINES, job_id=job_id, limit=limit))
        return {row.position: msgspec.json.decode(row.data, type=of) for row in rows}

    async def forget_old(self) -> None:
        now = self._clock()
        old = (jobs.c.finished_at < now - _LISTED_KEPT_FOR) | (
            ~jobs.c.is_listed & (jobs.c.finished_at < now - _OTHERS_KEPT_FOR)
        )
        some = delete(jobs).where(jobs.c.id.in_(select(jobs.c.id).where(old).limit(20).correlate(None)))
        while await self._db.write_bulk(lambda connection: connection.run(some)):
            pass

    async def close(self) -> None:
        await self._tasks.close()
        await self._leases.close()

    async def _carry_out(self, run: Run, handler: Handler) -> Job:
        with self._leases.holding([run.id]):
            try:
                result = await handler(run)
            except (UnavailableError, LeaseLostError):
                raise  # Not the job's fault: the lease runs out, and it is taken up again.
            except Exception as error:
                message = (
                    error.message if isinstance(error, LeafpostError) else "The job failed unexpectedly."
                )
                await self._db.write(self._end, run, None, message)
                raise
            return await self._db.write(self._end, run, result, None)

    def _end(self, connection: Connection, run: Run, result: dict[str, int] | None, error: str | None) -> Job:
        if run.is_listed:
            lock_users(connection, (run.user_id,))
        row = connection.first(
            self._finish,
            job_id=run.id,
            status="failed" if error else "done",
            result=to_json(result),
            error=error,
            finished_at=self._clock(),
        )
        if row is None:
            raise LeaseLostError
        connection.run(_DELETE_INPUT, job_id=run.id)
        self._announce(connection, run, row)
        return _job(row)

    def _announce(self, connection: Connection, run: Run, row: Row) -> None:
        if run.is_listed:
            run.announced_at = time.monotonic()
            self._publisher.publish(connection, run.user_id, JobProgress(_job(row)))


async def _give_up(_: Run) -> None:
    raise LeafpostError(
        f"The job was interrupted {_FRUITLESS_ATTEMPTS} times in a row without making progress."
    )


def _job(row: Row) -> Job:
    return Job(
        row.id,
        row.kind,
        row.status,
        row.total,
        row.done,
        msgspec.json.decode(row.result) if row.result else None,
        row.error,
        moment(row.created_at),
        optional_moment(row.finished_at),
    )
