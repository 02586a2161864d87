import pytest
from sqlalchemy import insert, select

from leafpost.infra import leases as leasing
from leafpost.infra.leases import LEASE_SECONDS, Leases
from leafpost.schema.infra import jobs
from tests.support.waiting import until

pytestmark = pytest.mark.anyio


@pytest.fixture
async def leases(db, time, monkeypatch):
    """Holds the jobs 1 and 2, which are stored in the other order, and leaves 3 alone."""
    monkeypatch.setattr(leasing, "_RENEW_SECONDS", 0.01)
    leases = Leases(db, jobs, time)
    for job_id in (3, 2, 1):
        job = insert(jobs).values(id=job_id, kind="k", status="s", created_at=0, **leases.from_birth())
        await db.write(lambda connection, job=job: connection.run(job))
    yield leases
    await leases.close()


def seconds_left(db, time):
    ends = select(jobs.c.lease_until).order_by(jobs.c.id)
    return db.read(lambda connection: [end - time.now for end in connection.scalars(ends)])


async def test_what_is_held_is_renewed_and_freed_at_the_end(leases, db, time):
    async def is_renewed():
        return await seconds_left(db, time) == [LEASE_SECONDS, LEASE_SECONDS, LEASE_SECONDS - 10]

    time.now += 10
    with leases.holding([2, 1]):
        await until(is_renewed)
        await leases.close()

    assert await seconds_left(db, time) == [-time.now] * 3


@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
async def test_renewing_takes_no_row_ahead_of_its_turn(leases, database_url):
    """Another writer has row 1 and goes on to row 2. A renewal that had taken 2 would deadlock with it."""
    import psycopg

    async with await psycopg.AsyncConnection.connect(database_url) as writer:

        async def is_waited_for():
            waiting = "SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
            return await (await writer.execute(waiting)).fetchone()

        await writer.execute("UPDATE jobs SET done = 1 WHERE id = 1")
        with leases.holding([2, 1]):
            await until(is_waited_for)
            free = await writer.execute("SELECT id FROM jobs WHERE id = 2 FOR UPDATE SKIP LOCKED")

            assert await free.fetchall() == [(2,)]
