"""PostgreSQL goes away and comes back; a node freezes."""

import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from sqlalchemy import func, select, update

from leafpost.domain.clock import system_clock
from leafpost.infra.db import lock_users
from leafpost.infra.db.errors import DatabaseUnavailableError
from leafpost.infra.db.opening import open_database
from leafpost.infra.db.postgresql import PostgresqlDatabase
from leafpost.infra.outbox import Outbox
from leafpost.schema.accounts import users
from tests.support.client import eventually, problem
from tests.support.postgresql import Network, OwnPostgresql, needs_own_postgresql
from tests.support.servers import Server
from tests.support.waiting import until

on_postgresql = pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)

MESSAGE = "The database is unavailable. Try again shortly."
TOKEN = "A" * 26


def is_ready(client):
    return client.get("/v1/readiness").status_code == 200


def answers_of_each_api(app):
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    answers = [
        app.get("/api/articles", headers=bearer),
        app.get("/v1/subscriptions", headers=bearer),
        app.get("/reader/api/0/user-info", headers={"Authorization": f"GoogleLogin auth={TOKEN}"}),
        app.post("/fever/?api", data={"api_key": "0" * 32}),
        app.get("/wallabag/api/entries", headers=bearer),
        app.get("/v1/readiness"),
    ]
    return [
        (answer.status_code, answer.json() if "json" in answer.headers["content-type"] else answer.text)
        for answer in answers
    ]


@on_postgresql
@pytest.mark.parametrize("fault", ["hang", "cut"])
def test_an_outage(database_url, tmp_path, site, caplog, fault):
    with Network(database_url) as network, ThreadPoolExecutor(30) as threads:
        server = Server(tmp_path / "data", has_worker=True, DATABASE_URL=network.url)
        try:
            client = server.sign_in()
            feed = client.subscribe(site.publish("One"))
            eventually(lambda: site.requests("/favicon.ico"))

            getattr(network, fault)()

            # Far more than there are connections.
            refusals = threads.map(lambda n: client.post("/api/categories", json={"name": f"{n}"}), range(30))
            assert set(map(problem, refusals)) == {(503, "DATABASE_UNAVAILABLE")}
            assert answers_of_each_api(server.stranger()) == [
                (503, {"error": {"code": "DATABASE_UNAVAILABLE", "message": MESSAGE, "fields": {}}}),
                (503, {"error": MESSAGE}),
                (503, MESSAGE),
                (503, {"api_version": 3, "error": MESSAGE}),
                (503, {"error": "database_unavailable", "error_description": MESSAGE}),
                (503, {"error": "database unavailable"}),
            ]
            assert client.get("/v1/healthcheck").status_code == 200

            network.mend()

            eventually(lambda: is_ready(client))
            site.publish("One", "Two")
            client.refresh(feed)
            assert (client.titles(), client.data("/api/categories")) == (["Two", "One"], [])
        finally:
            server.stop()
    complaints = [record.message for record in caplog.records if record.levelno >= logging.WARNING]
    assert [message for message in complaints if "rollback" not in message] == ["the database is unavailable"]


@needs_own_postgresql
def test_a_crash_of_postgresql_loses_nothing_and_polling_goes_on(tmp_path, site):
    with OwnPostgresql() as database:
        server = Server(tmp_path / "data", has_worker=True, DATABASE_URL=database.url)
        try:
            client = server.sign_in()
            client.subscribe(site.publish("One"))

            database.kill()
            assert not is_ready(client)
            site.publish("One", "Two")
            server.skip(2 * 86_400)
            database.start()

            eventually(lambda: is_ready(client) and client.titles() == ["Two", "One"])
        finally:
            server.stop()


@on_postgresql
def test_a_slow_query_is_no_outage(server):
    assert server.query(select(func.pg_sleep(2.6).is_(None))) == [(False,)]


def between_statements(connection, freeze):
    lock_users(connection, [1])
    freeze()


def within_a_batch(connection, freeze):
    with connection.driver.pipeline():
        connection.driver.execute("SELECT id FROM users FOR UPDATE").fetchall()
        freeze()


@on_postgresql
@pytest.mark.parametrize(
    ("moment", "own_patience", "others_patience"),
    [
        pytest.param(between_statements, 0.3, 600, id="between-statements"),
        pytest.param(within_a_batch, 600, 0.3, id="within-a-batch"),
    ],
)
def test_a_frozen_node_loses_its_locks_and_its_transaction(
    start_server, database_url, moment, own_patience, others_patience
):
    server = start_server()
    server.add_user()
    is_frozen, thawed = threading.Event(), threading.Event()

    def work(connection):
        connection.run(update(users).values(email="lost@example.org"))
        moment(connection, lambda: (is_frozen.set(), thawed.wait(60)))
        connection.all(select(users.c.id))

    async def write(patience, work, meanwhile=lambda: None):
        db = PostgresqlDatabase(database_url, 4, stall_seconds=patience)
        try:
            writing = db.write(work)
            meanwhile()
            await asyncio.wait_for(writing, 30)
        finally:
            await db.close()

    with ThreadPoolExecutor() as threads:
        frozen = threads.submit(asyncio.run, write(own_patience, work, lambda: thawed.wait(60)))
        assert is_frozen.wait(30)

        asyncio.run(write(others_patience, lambda other: other.run(update(users).values(is_admin=True))))

        thawed.set()
        assert isinstance(frozen.exception(), DatabaseUnavailableError)
    assert server.query(select(users.c.email, users.c.is_admin)) == [(None, True)]


@on_postgresql
@pytest.mark.anyio
async def test_a_message_sent_just_before_an_outage_is_not_sent_again(database_url):
    sent = []
    with Network(database_url) as network:

        async def send(payload):
            sent.append(payload)
            network.cut()
            asyncio.get_running_loop().call_later(0.3, network.mend)

        async def is_recorded():
            with suppress(DatabaseUnavailableError):
                return (await outbox.delivery(message_id)).status == "sent"

        db = open_database(network.url)
        outbox = Outbox(db, {"mail": send}, system_clock)
        message_id = await db.write(outbox.add, "mail", "lane", b"Hello")

        await outbox.deliver_due()

        await until(is_recorded)
        await outbox.close()
        await db.close()
    assert sent == [b"Hello"]
