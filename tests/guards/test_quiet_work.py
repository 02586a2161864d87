"""What keeps recurring work small: resting feeds, the rota, sweeps by stretches and quiet streams."""

from itertools import islice

import pytest
from sqlalchemy import insert, select

from leafpost.domain.clock import DAY, HOUR
from leafpost.features.feeds.resting import review_rests
from leafpost.infra.rota import Rota, next_stretch
from leafpost.schema.feeds import POLLED, feeds
from leafpost.schema.library import bodies
from leafpost.web.api import events
from tests.formats.tables import cases
from tests.guards.recording import Recorder
from tests.support.databases import empty_database
from tests.support.hub import Hub
from tests.support.imports import imported
from tests.support.replies import redirect
from tests.support.servers import Server
from tests.support.site import item


@pytest.fixture(scope="module")
def server(database_kind, tmp_path_factory):
    with empty_database(database_kind) as url:
        running = Server(tmp_path_factory.mktemp("data"), DATABASE_URL=url, BASE_URL="http://leafpost.test")
        yield running
        running.stop()


def is_looked_at(server, url, after=0):
    """Whether the look for due feeds walks past it."""
    server.skip(after)
    server.run(review_rests(server.features.db, server.now()))
    return bool(server.query(select(feeds.c.id).where(feeds.c.url == url, POLLED)))


def pause(client, feed):
    client.data(f"/api/feeds/{feed['id']}", "PATCH", {"is_active": False})


def resume(server, client, site, feed):
    client.data(f"/api/feeds/{feed['id']}", "PATCH", {"is_active": True})


def leave(client, feed):
    client.data(f"/api/feeds/{feed['id']}", "DELETE")


def undo(server, client, site, feed):
    client.data("/api/feeds/restore", "POST", {"ids": [feed["id"]]})


def another_subscribes(server, client, site, feed):
    server.sign_in().subscribe(site.url())


def another_is_redirected(server, client, site, feed):
    other = server.sign_in()
    old = other.subscribe(site.publish("One", path="/old"))
    site["/old"] = redirect(301, site.url())
    other.refresh(old)


@cases(
    ("stop", "start"),
    {
        "resumed": (pause, resume),
        "restored": (leave, undo),
        "subscribed-to": (pause, another_subscribes),
        "moved-to": (leave, another_is_redirected),
    },
)
def test_a_feed_that_nobody_follows_rests_until_somebody_does(server, client, site, stop, start):
    feed = client.subscribe(site.publish("One"))
    assert is_looked_at(server, site.url(), after=2 * DAY)
    stop(client, feed)
    assert not is_looked_at(server, site.url())

    start(server, client, site, feed)

    assert is_looked_at(server, site.url())


def test_an_archive_wakes_the_feeds_that_it_brings(server, client, site):
    feed = client.subscribe(site.publish("One"))
    archive = client.get("/api/exports/full").content
    pause(client, feed)
    assert not is_looked_at(server, site.url(), after=2 * DAY)
    assert not is_looked_at(server, site.url(), after=2 * DAY)

    assert imported(server.sign_in(), archive)["status"] == "done"

    assert is_looked_at(server, site.url())


def test_a_pushed_feed_rests_until_its_daily_poll_or_until_the_hub_denies(server, client, site):
    with Hub(server.origin) as hub:
        site["/feed"] = hub.feed(site.url(), item("Undated, so polled every 6 hours"))
        feed = client.subscribe(site.url())
        for chore in (server.features.hub_requests.send_due, server.features.hub_requests.wait):
            server.run(chore())

        assert not is_looked_at(server, site.url(), after=23 * HOUR)
        assert is_looked_at(server, site.url(), after=HOUR)
        client.refresh(feed)
        assert not is_looked_at(server, site.url(), after=7 * HOUR)
        hub.call(hub.asked[0], mode="denied", topic=site.url())
        assert is_looked_at(server, site.url())


def test_one_worker_does_a_chore_in_each_period(server):
    done = []

    def all_try(after):
        server.skip(after)
        for worker in ("first", "second"):

            async def chore(worker=worker):
                done.append(worker)

            server.run(Rota(server.features.db, server.now).take_turn("testing", chore, HOUR))
        return len(done)

    assert [all_try(after) for after in (0, HOUR // 2, HOUR // 2, DAY, -DAY)] == [1, 1, 2, 3, 4]


def test_a_sweep_gets_round_a_large_table_a_stretch_at_a_time(server):
    db, ids = server.features.db, [250_000, 250_001, 600_000]
    rows = [{"id": key, "hash": str(key).encode(), "packed": b""} for key in ids]

    async def fill():
        await db.write(lambda connection: connection.run(insert(bodies).values(rows)))

    def swept():
        stretch = server.run(next_stretch(db, "testing sweeps", bodies))
        return [row.id for row in server.query(select(bodies.c.id).where(stretch, bodies.c.packed == b""))]

    server.run(fill())

    assert [swept() for _ in range(4)] == [[250_000], [250_001], [600_000], [250_000]]


def test_a_quiet_stream_asks_the_database_once_in_fifteen_heartbeats(server, client, monkeypatch):
    monkeypatch.setattr(events, "_HEARTBEAT_SECONDS", 0.002)
    with (
        Recorder(server, monkeypatch).counting() as statements,
        client.stream("GET", "/api/events") as answer,
    ):
        lines = answer.iter_lines()
        assert len(list(islice((line for line in lines if line == ":"), 45))) == 45
        client.post("/api/auth/logout")
        beats = 45 + sum(line == ":" for line in lines)

    assert sum(statement.origin == "tokens.Tokens.is_live" for statement in statements) == beats // 15 + 1
