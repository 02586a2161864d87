import asyncio

import pytest

from leafpost.domain.clock import DAY
from leafpost.domain.errors import RemoteError
from leafpost.infra.leases import LEASE_SECONDS
from leafpost.infra.outbox import Delivery, DestinationDownError, Outbox, PostponedError, RefusedError
from leafpost.schema.infra import outbox as message_rows
from tests.support.waiting import until

pytestmark = pytest.mark.anyio


class Node:
    """One process's Outbox. Its sender fails as `failures` says, and hangs on b"hang" until `go`."""

    def __init__(self, db, time):
        self.db = db
        self.outbox = Outbox(db, {"mail": self.send}, time)
        self.tried, self.failures = [], {}
        self.is_hanging, self.go = asyncio.Event(), asyncio.Event()

    async def send(self, payload):
        self.tried.append(payload)
        if payload == b"hang":
            self.is_hanging.set()
            await self.go.wait()
        if payload in self.failures:
            raise self.failures[payload]

    def add(self, payload, lane="home", channel="mail"):
        return self.db.write(self.outbox.add, channel, lane, payload)

    async def delivered(self, message_id, attempts=1):
        async def has_tried():
            await self.outbox.deliver_due()
            delivery = await self.outbox.delivery(message_id)
            return delivery.attempts >= attempts and delivery

        return await until(has_tried)


@pytest.fixture
async def nodes(db, time):
    both = Node(db, time), Node(db, time)
    both[1].go.set()
    yield both
    for node in both:
        await node.outbox.close()


@pytest.fixture
def node(nodes):
    return nodes[0]


async def test_a_message_stands_or_falls_with_its_transaction(node, db):
    def add_and_fail(connection):
        node.outbox.add(connection, "mail", "home", b"never")
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        await db.write(add_and_fail)
    assert not node.outbox.has_news.is_set()
    ids = [await node.add(payload) for payload in (b"one", b"two", b"\0three")]

    assert node.outbox.has_news.is_set()
    assert await node.delivered(ids[-1]) == Delivery("sent", 1, None)
    assert node.tried == [b"one", b"two", b"\0three"]


@pytest.mark.parametrize(
    ("error", "delivery"),
    [
        pytest.param(RemoteError("It is down."), Delivery("waiting", 1, "It is down."), id="passing"),
        pytest.param(KeyError("secret"), Delivery("waiting", 1, "Sending failed unexpectedly."), id="bug"),
        pytest.param(RefusedError("No such box."), Delivery("refused", 1, "No such box."), id="refused"),
    ],
)
async def test_a_failure_is_kept_and_holds_up_no_other_message(node, time, error, delivery):
    node.failures[b"bad"] = error
    bad, good = await node.add(b"bad"), await node.add(b"good")

    assert (await node.delivered(good)).status == "sent"
    assert await node.outbox.delivery(bad) == delivery

    time.now += 8 * DAY  # The second attempt may start at any moment from here.
    await node.outbox.forget_old()
    assert ((await node.outbox.delivery(bad)).error, await node.outbox.delivery(good)) == (
        delivery.error,
        None,
    )
    node.failures.clear()
    await node.delivered(await node.add(b"later"))
    assert node.tried.count(b"bad") == (1 if delivery.status == "refused" else 2)


async def test_retries_back_off_up_to_an_hour(node, db, time):
    node.failures[b"one"] = RemoteError()
    message, waits = await node.add(b"one"), []

    for attempt in range(1, 13):
        await node.delivered(message, attempt)
        due_at = (await db.read(lambda connection: connection.first(message_rows.select()))).due_at
        waits.append(due_at - time.now)
        time.now = due_at

    assert waits == [5, 10, 20, 40, 80, 160, 320, 640, 1_280, 2_560, 3_600, 3_600]
    assert len(node.tried) == 12


async def test_a_message_waits_for_as_long_as_its_destination_asks(node, db, time):
    node.failures[b"one"] = PostponedError("Not now.", 900)

    await node.delivered(await node.add(b"one"))

    assert (
        await db.read(lambda connection: connection.first(message_rows.select()))
    ).due_at == time.now + 900


async def test_a_dead_lane_holds_up_no_other(node):
    await node.add(b"hang", "dead")
    await node.add(b"behind", "dead")
    await node.outbox.deliver_due()
    await node.is_hanging.wait()

    await node.delivered(await node.add(b"other", "alive"))

    assert node.tried == [b"hang", b"other"]


async def test_a_channel_with_no_sender_here_waits(node):
    webhook = await node.add(b"hook", channel="webhook")

    await node.delivered(await node.add(b"mail"))

    assert await node.outbox.delivery(webhook) == Delivery("waiting", 0, None)


async def test_leased_messages_go_to_another_process_only_once_the_lease_expires(nodes, time):
    old, new = nodes
    await old.add(b"hang")
    behind = await old.add(b"behind")
    await old.outbox.deliver_due()
    await old.is_hanging.wait()
    await new.delivered(await new.add(b"fresh"))
    assert new.tried == [b"fresh"]

    time.now += LEASE_SECONDS + 1
    await new.delivered(behind)
    old.go.set()
    await old.delivered(await old.add(b"last"))

    assert (old.tried, new.tried) == ([b"hang", b"last"], [b"fresh", b"hang", b"behind"])


async def test_a_lane_that_is_down_is_tried_once_a_round_and_all_goes_when_it_is_back(node, time):
    node.failures = dict.fromkeys((b"one", b"two"), DestinationDownError("Down."))
    _, two = await node.add(b"one"), await node.add(b"two")

    assert await node.delivered(two) == Delivery("waiting", 1, "Down.")
    assert node.tried == [b"one"]
    node.failures.clear()
    await node.add(b"three")

    assert await node.delivered(two, 2) == Delivery("sent", 2, None)
    assert node.tried == [b"one", b"three", b"one", b"two"]


async def test_a_message_that_chokes_its_lane_passes_on_none_of_its_long_wait(node, time):
    node.failures[b"bad"] = DestinationDownError()
    bad = await node.add(b"bad")
    for attempt in range(1, 12):
        await node.delivered(bad, attempt)
        time.now += DAY
    fresh = await node.add(b"fresh")
    await node.delivered(fresh)

    time.now += 5

    assert (await node.delivered(fresh, 2)).status == "sent"


async def test_only_a_message_that_is_not_being_sent_can_be_withdrawn(node, db):
    under_way = await node.add(b"hang")
    await node.outbox.deliver_due()
    await node.is_hanging.wait()
    waiting = await node.add(b"waiting")

    assert [await db.write(node.outbox.withdraw, key) for key in (under_way, waiting)] == [False, True]
