"""Events through a real nats-server. No node here follows the table unless a test says so."""

import asyncio
import json
import socket
import sys
import threading
from contextlib import ExitStack
from unittest.mock import ANY

import nats
import pytest
import trustme
from sqlalchemy import text

from leafpost.domain.clock import DAY
from leafpost.domain.errors import SetupError
from leafpost.domain.events import JobProgress, StoredEvent
from leafpost.infra.bus import Bus, BusStatus, forget_events_of, relay_to
from leafpost.infra.tasks import Tasks
from tests.support.nats import NatsServer
from tests.support.servers import free_port
from tests.support.waiting import until

pytestmark = pytest.mark.anyio
on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)
on_postgresql = pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
CAUGHT_UP = BusStatus(is_connected=True, waiting=0, last_error=None)


class Node:
    def __init__(self, db, time, url):
        self.db, self.heard, self.tasks = db, [], Tasks("relaying")
        self.bus = Bus(db, time, relay_to(url, db, time))
        self.bus.subscribe(self.heard.append)

    async def publish(self, *values, user_id=1):
        await self.db.write(
            lambda connection: [self.bus.publish(connection, user_id, JobProgress(value)) for value in values]
        )

    async def status(self, check):
        async def checked():
            status = await self.bus.status()
            return check(status) and status

        return await until(checked)

    async def catches_up(self):
        await self.status(lambda status: status == CAUGHT_UP)

    async def error(self):
        return (await self.status(lambda status: status.last_error)).last_error

    async def hears(self, count):
        await until(lambda: asyncio.sleep(0, len(self.heard) >= count))
        return [json.loads(event.payload)["job"] for event in self.heard]


@pytest.fixture
def new_nats(tmp_path):
    with ExitStack() as stack:
        yield lambda *more, **options: stack.enter_context(NatsServer(tmp_path / "nats", *more, **options))


@pytest.fixture
async def start(db, time, new_nats):
    nodes = []

    async def start(url):
        nodes.append(node := Node(db, time, url))
        await node.bus.follow()
        node.tasks.start(node.bus.keep_relaying())
        return node

    yield start
    for node in nodes:
        await node.tasks.close()


def jobs_in(server):
    return [json.loads(message.data)["job"] for message in server.messages()]


async def test_each_nodes_events_reach_the_stream_and_the_other_node_once(new_nats, start):
    server = new_nats()
    here, there = await start(server.url), await start(server.url)
    for node in (here, there):
        await node.catches_up()

    await here.publish("é")
    assert await there.hears(1) == ["é"]
    await there.publish("back", user_id=2)
    await here.hears(2)
    for node in (here, there):
        await node.bus.follow()

    expected = [
        StoredEvent(1, 1, "job.progress", '{"job":"é"}'),
        StoredEvent(2, 2, "job.progress", '{"job":"back"}'),
    ]
    assert here.heard == there.heard == expected
    await here.catches_up()
    first, second = server.messages()
    assert (first.subject, second.subject) == (
        "leafpost.events.job.progress.1",
        "leafpost.events.job.progress.2",
    )
    source = first.headers["Leafpost-Source"]
    assert second.headers == {
        "Nats-Msg-Id": f"{source}-2-1709283600",
        "Leafpost-Source": source,
        "Leafpost-Revision": "2",
        "Leafpost-Time": "1709283600",
    }


async def test_events_outlast_a_long_outage_even_those_of_a_command(db, time, new_nats, start):
    server = new_nats()
    server.kill()
    node, command = await start(server.url), Node(db, time, "")
    await command.publish("by a command")
    await node.publish("erased", user_id=2)
    await db.write(forget_events_of, 2)
    await node.publish(*range(1_200))
    time.now += 30 * DAY
    await node.bus.forget_old()
    assert await node.error() == f"NATS at {server.url}: connection refused."
    assert await node.bus.status() == BusStatus(False, 1_202, ANY)

    server.start()
    await node.catches_up()

    assert jobs_in(server) == ["by a command", *range(1_200)]
    await node.bus.forget_old()
    assert [event.id for event in await node.bus.after(1, 0)] == [1_202]


@on_sqlite
@pytest.mark.parametrize("fault", ["kill", "wipe"])
async def test_the_stream_is_whole_after_nats_comes_back(new_nats, start, caplog, fault):
    server = new_nats()
    node = await start(server.url)
    await node.publish("before")
    await node.catches_up()

    getattr(server, fault)()
    await node.publish("during")
    await node.error()
    server.start()
    await node.catches_up()

    assert jobs_in(server) == await node.hears(2) == ["before", "during"]
    assert caplog.messages.count("relaying events failed") == 1


@on_postgresql
async def test_another_node_goes_on_where_the_sender_stopped(new_nats, start):
    server = new_nats()
    sender = await start(server.url)
    await sender.publish(1)
    await sender.catches_up()
    other = await start(server.url)
    await sender.publish(2)
    await other.bus.follow()
    await until(lambda: asyncio.sleep(0, server.count() == 2))

    await sender.tasks.close()
    await other.publish(3)
    await other.catches_up()

    assert jobs_in(server) == [1, 2, 3]


@on_postgresql
async def test_a_slow_transaction_is_waited_for_and_a_failed_one_is_not(db, time, new_nats, start):
    server = new_nats()
    node = await start(server.url)
    with pytest.raises(ZeroDivisionError):
        await db.write(lambda connection: (node.bus.publish(connection, 1, JobProgress("never")), 1 / 0))
    has_drawn, go = threading.Event(), threading.Event()
    slow = db.write_bulk(
        lambda connection: (
            node.bus.publish(connection, 1, JobProgress("slow")),
            connection.scalar(text("SELECT 1")),  # The event travels with the next statement.
            has_drawn.set(),
            go.wait(30),
        )
    )
    await asyncio.to_thread(has_drawn.wait)
    await node.publish("quick", user_id=2)
    await node.status(lambda status: status.is_connected)
    await asyncio.sleep(0.1)

    go.set()
    await slow
    await node.catches_up()

    assert jobs_in(server) == ["slow", "quick"]


@on_sqlite
async def test_an_event_too_large_for_nats_goes_without_its_body(db, time, new_nats, start):
    server = new_nats("max_payload: 2000")
    node = await start(server.url)
    await node.catches_up()

    await Node(db, time, "").publish("x" * 1_980, "next")  # It would fit, but for its headers.
    assert await node.hears(1) == ["next"]
    await node.bus.follow()

    assert await node.hears(2) == ["next", "x" * 1_980]
    await node.catches_up()
    assert [(message.headers.get("Leafpost-Omitted"), message.data) for message in server.messages()] == [
        ("1990", b""),
        (None, b'{"job":"next"}'),
    ]


@on_sqlite
async def test_repeats_and_strangers_messages_are_passed_over(new_nats, start):
    server = new_nats()
    node = await start(server.url)
    await node.publish("real")
    await node.catches_up()
    (real,) = server.messages()
    ours = {"Leafpost-Source": real.headers["Leafpost-Source"]}

    async with await nats.connect(server.url) as client:
        for headers, value in [
            (real.headers, "repeated"),
            (None, "no headers"),
            ({"Leafpost-Source": "another", "Leafpost-Revision": "7"}, "another database's"),
            (ours | {"Leafpost-Revision": "soon"}, "garbled"),
            (ours | {"Leafpost-Revision": "9"}, "last"),
        ]:
            await client.publish(real.subject, json.dumps({"job": value}).encode(), headers=headers)

    assert await node.hears(2) == ["real", "last"]


PASSWORD = 'authorization { user: "leaf", password: "p@ss/w,rd" }'


@on_sqlite
@pytest.mark.parametrize(
    ("config", "url"),
    [
        pytest.param(PASSWORD, "nats://leaf:p%40ss%2Fw%2Crd@127.0.0.1:{port}", id="escaped-password"),
        pytest.param('authorization { token: "s3cret" }', "nats://s3cret@127.0.0.1:{port}/", id="token"),
        pytest.param("", "nats://127.0.0.1:{dead}, nats://127.0.0.1:{port}", id="one-of-two-is-down"),
    ],
)
async def test_ways_to_name_the_server(new_nats, start, config, url):
    node = await start(url.format(port=new_nats(config).port, dead=free_port()))

    await node.publish("sent")

    assert await node.status(lambda status: not status.waiting) == CAUGHT_UP


@on_sqlite
@pytest.mark.parametrize(
    ("options", "scheme", "cause"),
    [
        pytest.param({"config": PASSWORD}, "nats", "authorization violation", id="wrong-password"),
        pytest.param(
            {"has_jetstream": False}, "nats", "JetStream is off. Start the server with -js", id="no-js"
        ),
        pytest.param({}, "tls", "secure connection not available", id="no-tls"),
    ],
)
async def test_a_refusal_names_its_cause_and_no_password(new_nats, start, caplog, options, scheme, cause):
    address = f"127.0.0.1:{new_nats(**options).port}"

    node = await start(f"{scheme}://leaf:hush@{address}")

    assert await node.error() == f"NATS at {scheme}://{address}: {cause}."
    assert "hush" not in repr([vars(record) for record in caplog.records])


@on_sqlite
async def test_tls_needs_a_trusted_certificate(new_nats, start, tmp_path, monkeypatch):
    authority, both = trustme.CA(), tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(both)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    server = new_nats(f'tls {{ cert_file: "{both}", key_file: "{both}" }}')
    node = await start(f"tls://127.0.0.1:{server.port}")
    await node.publish("sent")
    assert "its certificate was refused" in await node.error()

    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    await node.catches_up()


@on_sqlite
async def test_a_silent_server_holds_up_neither_writes_nor_the_stop(start):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        node = await start(f"nats://127.0.0.1:{silent.getsockname()[1]}")
        await node.publish("at once")

        assert (await node.hears(1), await node.bus.status()) == (["at once"], BusStatus(False, 1, None))
        await node.tasks.close()


@pytest.mark.parametrize(
    "url",
    [
        "localhost:4222",
        "http://hush@localhost",
        "nats://",
        "nats://a:hush/x@localhost",
        "nats://a:hush,x@b",
        "nats://[hush",
    ],
)
def test_a_wrong_address_stops_the_start_without_being_quoted(url, time):
    with pytest.raises(SetupError, match="NATS_URL must be like nats://") as refusal:
        relay_to(url, None, time)

    assert "hush" not in refusal.value.message


def test_a_missing_extra_stops_the_start(monkeypatch, time):
    monkeypatch.setitem(sys.modules, "nats", None)

    with pytest.raises(SetupError, match=r'NATS_URL needs the nats extra.* pip install "\.\[nats\]"'):
        relay_to("nats://localhost", None, time)
