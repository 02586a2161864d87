import asyncio

import pytest

from leafpost.domain.clock import DAY
from leafpost.domain.errors import InvalidError, UnavailableError
from leafpost.infra.bus import Bus
from leafpost.infra.jobs import JobNotFoundError, Jobs
from leafpost.infra.leases import LEASE_SECONDS, LeaseLostError
from leafpost.schema.infra import jobs as job_rows
from tests.support.waiting import until

pytestmark = pytest.mark.anyio

WORDS = ["a", "b", "c"]


class Node:
    """One process's Jobs, with a job that copies words and stops at the second until told to go on."""

    def __init__(self, db, time):
        self.db, self.bus = db, Bus(db, time)
        self.jobs = Jobs(db, self.bus, time)
        self.has_stopped, self.go = asyncio.Event(), asyncio.Event()
        self.starts = []

    def create(self, kind="copy", is_listed=True):
        return self.db.write(
            lambda connection: self.jobs.create(connection, 1, kind, WORDS, total=3, is_listed=is_listed)
        )

    async def copy(self, run):
        self.starts.append(start := run.saved_state(int) or 0)
        for line in list(enumerate(await self.jobs.given(run, list[str])))[start:]:
            if line[0] == 1:
                self.has_stopped.set()
                await self.go.wait()
            await self.db.write(
                lambda connection, line: self.jobs.advance(connection, run, 1, state=line[0] + 1, line=line),
                line,
            )
        return {"copied": 3}

    async def begin(self):
        run = await self.create()
        task = self.jobs.start(run, self.copy)
        await self.has_stopped.wait()
        return run, task

    async def resume(self):
        await self.jobs.resume_abandoned({"copy": self.copy})
        await asyncio.sleep(0)

    async def outcome(self, run):
        async def ended():
            job = await self.jobs.get(1, run.id)
            return job.finished_at and (job.status, job.done, job.result or job.error)

        return await until(ended)


@pytest.fixture
async def nodes(db, time):
    both = Node(db, time), Node(db, time)
    both[1].go.set()
    yield both
    for node in both:
        await node.jobs.close()


async def test_a_job_reports_to_its_user_only(nodes):
    _, node = nodes
    heard = []
    node.bus.subscribe(heard.append)

    job = await node.jobs.complete(await node.create(), node.copy)
    await node.jobs.complete(await node.create(is_listed=False), node.copy)

    assert (job.status, job.done, job.total, job.result) == ("done", 3, 3, {"copied": 3})
    assert (await node.jobs.latest(1), await node.jobs.latest(2)) == ([job], [])
    assert '"status":"running"' in heard[0].payload
    assert f'"id":{job.id},"kind":"copy","status":"done"' in heard[-1].payload
    with pytest.raises(JobNotFoundError):
        await node.jobs.get(2, job.id)


async def test_a_job_goes_on_when_its_caller_leaves(nodes):
    node, _ = nodes
    run = await node.create()
    caller = asyncio.ensure_future(node.jobs.complete(run, node.copy))
    await node.has_stopped.wait()

    caller.cancel()
    node.go.set()

    assert await node.outcome(run) == ("done", 3, {"copied": 3})


async def test_an_expired_lease_is_taken_over_and_its_old_holder_is_fenced_off(nodes, time):
    old, new = nodes
    run, task = await old.begin()
    await new.resume()
    assert new.starts == []

    time.now += LEASE_SECONDS + 1
    await new.resume()
    old.go.set()

    with pytest.raises(LeaseLostError):
        await task
    assert (await new.outcome(run), new.starts) == (("done", 3, {"copied": 3}), [1])
    assert await new.jobs.lines(run.id, str) == {0: "a", 1: "b", 2: "c"}


async def test_abandoned_jobs_are_shared_out(nodes, db, time):
    dead = Node(db, time)
    for _ in range(7):
        await dead.create()
    time.now += LEASE_SECONDS + 1

    for node in nodes:
        await node.resume()

    assert [len(node.starts) for node in nodes] == [5, 2]


async def test_a_process_does_not_take_over_from_itself(nodes, time):
    node, _ = nodes
    await node.begin()

    time.now += LEASE_SECONDS + 1
    await node.resume()

    assert node.starts == [0]


async def test_a_living_holder_renews_its_lease(nodes, db, time):
    node, _ = nodes
    await node.begin()

    time.now += 10

    renewed = job_rows.select().where(job_rows.c.lease_until == time.now + LEASE_SECONDS)
    assert await until(lambda: db.read(lambda connection: connection.all(renewed)))


async def test_a_stop_frees_the_job_at_once(nodes):
    old, new = nodes
    run, _ = await old.begin()

    await old.jobs.close()
    await new.resume()

    assert (await new.outcome(run), new.starts) == (("done", 3, {"copied": 3}), [1])


@pytest.mark.parametrize(
    ("error", "outcome"),
    [
        pytest.param(InvalidError("No such word."), ("failed", 0, "No such word."), id="expected"),
        pytest.param(KeyError("secret"), ("failed", 0, "The job failed unexpectedly."), id="bug"),
        pytest.param(UnavailableError(), ("done", 3, {"copied": 3}), id="an-outage-is-tried-again"),
    ],
)
async def test_failures(nodes, time, error, outcome):
    _, node = nodes
    run = await node.create()

    async def fail(_):
        raise error

    with pytest.raises(type(error)):
        await node.jobs.complete(run, fail)
    time.now += LEASE_SECONDS + 1
    await node.resume()

    assert await node.outcome(run) == outcome


async def test_a_job_that_never_gets_on_is_given_up(nodes, time):
    _, node = nodes
    run, attempts = await node.create(), []

    async def crash(_):
        attempts.append(1)
        raise UnavailableError

    for _ in range(11):
        time.now += LEASE_SECONDS + 1
        await node.jobs.resume_abandoned({"copy": crash})
        await asyncio.sleep(0)

    message = "The job was interrupted 10 times in a row without making progress."
    assert (await node.outcome(run), len(attempts)) == (("failed", 0, message), 10)


async def test_a_job_of_an_unknown_kind_waits_and_holds_up_no_other(nodes, time):
    old, new = nodes
    unknown, known = await old.create("from-a-newer-version"), await old.create()

    time.now += LEASE_SECONDS + 1
    await new.resume()

    assert (await new.outcome(known))[0] == "done"
    assert (await new.jobs.get(1, unknown.id)).status == "running"


@pytest.mark.parametrize(("days", "kept"), [(0, [1, 2, 3]), (2, [1, 3]), (31, [3])])
async def test_finished_jobs_are_forgotten(nodes, db, time, days, kept):
    _, node = nodes
    for is_listed in (True, False):
        await node.jobs.complete(await node.create(is_listed=is_listed), node.copy)
    await node.create()

    time.now += days * DAY
    await node.jobs.forget_old()

    assert sorted(await db.read(lambda connection: connection.scalars(job_rows.select()))) == kept
