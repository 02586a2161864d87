import asyncio
import threading

import pytest
from sqlalchemy import delete, text

from leafpost.domain.clock import HOUR
from leafpost.domain.events import JobProgress, StoredEvent
from leafpost.infra.bus import Bus
from leafpost.schema.infra import events

pytestmark = pytest.mark.anyio


async def following(db, time):
    bus, heard = Bus(db, time), []
    bus.subscribe(heard.append)
    await bus.follow()
    return bus, heard


def publish(db, bus, user_id, value):
    return db.write(bus.publish, user_id, JobProgress(value))


def ids(heard):
    return [event.id for event in heard]


async def test_each_process_hears_an_event_once(db, time):
    await publish(db, Bus(db, time), 1, "before they started")
    (here, heard_here), (there, heard_there) = await following(db, time), await following(db, time)

    await publish(db, here, 1, "é")

    event = StoredEvent(2, 1, "job.progress", '{"job":"é"}')
    assert (heard_here, heard_there) == ([event], [])
    for bus in (here, there) * 2:
        await bus.follow()
    assert heard_here == heard_there == [event]


async def test_nobody_hears_of_a_failed_write_and_later_events_arrive(db, time):
    (here, heard_here), (there, heard_there) = await following(db, time), await following(db, time)

    with pytest.raises(ZeroDivisionError):
        await db.write(lambda connection: (here.publish(connection, 1, JobProgress("never")), 1 / 0))
    await publish(db, here, 1, "later")
    for _ in range(3):
        await there.follow()
        time.now += 60

    assert [event.payload for event in heard_here + heard_there] == ['{"job":"later"}'] * 2


@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
async def test_an_event_that_commits_after_a_newer_one_is_not_missed(db, time):
    here, (there, heard) = Bus(db, time), await following(db, time)
    has_drawn, go = threading.Event(), threading.Event()

    def publish_slowly(connection):
        here.publish(connection, 1, JobProgress(1))
        connection.scalar(text("SELECT 1"))  # The event travels with the next statement.
        has_drawn.set()
        go.wait(30)

    slow = db.write_bulk(publish_slowly)
    await asyncio.to_thread(has_drawn.wait)
    await publish(db, here, 2, 2)
    for _ in range(3):
        await there.follow()
        time.now += HOUR
    newcomer, heard_by_newcomer = await following(db, time)
    positions = [await bus.position(1) for bus in (there, newcomer)]

    go.set()
    await slow
    for bus in (there, newcomer):
        await bus.follow()

    assert (ids(heard), ids(heard_by_newcomer), positions) == ([2, 1], [1, 2], [0, 0])
    assert await there.position(1) == 2


async def test_a_process_that_was_cut_off_hears_what_is_left_and_goes_on(db, time):
    here, (there, heard) = Bus(db, time), await following(db, time)
    cut_off_at = time.now
    await publish(db, here, 1, "forgotten")
    time.now += 2 * HOUR
    await db.write(lambda connection: [here.publish(connection, 1, JobProgress(n)) for n in range(1_500)])
    await here.forget_old()

    await there.follow()

    assert (ids(heard), await there.position(2)) == (list(range(2, 1_502)), 1_501)
    assert not await there.remembers(0, as_of=cut_off_at)


async def test_a_process_follows_a_database_that_went_back_in_time(db, time):
    here, (there, heard) = Bus(db, time), await following(db, time)
    for value in ("kept", "lost"):
        await publish(db, here, 1, value)
    await there.follow()

    await db.write(lambda connection: connection.run(delete(events).where(events.c.id == 2)))
    await there.follow()
    await publish(db, here, 1, "new")
    await there.follow()

    assert [event.payload for event in heard] == ['{"job":"kept"}', '{"job":"lost"}', '{"job":"new"}']


async def test_old_events_are_forgotten_and_their_ids_never_come_again(db, time):
    bus, _ = await following(db, time)
    for user_id in (1, 2, 1):
        await publish(db, bus, user_id, 0)
    assert (ids(await bus.after(1, 0)), await bus.position(2), await bus.remembers(0)) == ([1, 3], 2, True)

    time.now += HOUR + 1
    await bus.forget_old()
    await publish(db, bus, 1, 0)

    assert ids(await bus.after(1, 0)) == [3, 4]
    assert [event_id for event_id in range(7) if await bus.remembers(event_id)] == [2, 3, 4]
