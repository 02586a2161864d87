"""WebSub against a real hub. The worker's chores are run by hand, but for one test."""

import logging
from datetime import datetime

import pytest
from sqlalchemy import select

from leafpost.domain.clock import DAY, HOUR, MINUTE
from leafpost.domain.limits import FEED_BYTES
from leafpost.infra.fetch.guard import Reach
from leafpost.schema.websub import hub_subscriptions
from tests.formats.tables import cases
from tests.support.client import eventually
from tests.support.databases import empty_database
from tests.support.hub import Hub
from tests.support.replies import Stalled, redirect, validated
from tests.support.servers import Server
from tests.support.site import Reply, item, rss

BASE_URL = "http://leafpost.test"
TWO = rss(item("Two", hour=5), title="")


@pytest.fixture(scope="module")
def server(database_kind, tmp_path_factory):
    with empty_database(database_kind) as url:
        running = Server(tmp_path_factory.mktemp("data"), DATABASE_URL=url, BASE_URL=BASE_URL)
        yield running
        running.stop()


@pytest.fixture
def hub(server, client):
    with Hub(server.origin) as running:
        yield running
        # The next test's clock must find nothing of this one's to poll or renew.
        for feed in client.data("/api/feeds"):
            client.delete(f"/api/feeds/{feed['id']}")
        running.verifies, running["/hub"] = True, running.take_request
        work(server, MINUTE)


@pytest.fixture
def feed(server, client, site, hub):
    site["/feed"] = validated(hub.feed(site.url(), "One"))
    subscribed = client.subscribe(site.url())
    work(server, MINUTE)
    return subscribed


def work(server, after=0):
    server.skip(after)
    requests, pushes = server.features.hub_requests, server.features.hub_pushes
    for chore in (requests.plan_all, requests.send_due, requests.wait, pushes.store_waiting, pushes.wait):
        server.run(chore())


def stored(client, feed):
    return client.data(f"/api/feeds/{feed['id']}")


def is_due(server, site):
    """Whether the worker would poll it now."""
    before = len(site.requests())
    server.run(server.features.refreshing.poll_due(lambda: None))
    server.run(server.features.refreshing.wait())
    return len(site.requests()) > before


def test_the_worker_subscribes_and_stores_a_push(start_server, site):
    server = start_server(has_worker=True, BASE_URL="http://reader.example.org")
    client = server.sign_in()
    with Hub(server.origin) as hub:
        site["/feed"] = Reply(
            rss("One"), headers={"Link": f'<{hub.address}>; rel="hub", </feed>; rel="self"'}
        )
        feed = client.subscribe(site.url())
        eventually(lambda: hub.subscribed)

        assert hub.push(TWO) == 202

        eventually(lambda: client.titles() == ["Two", "One"])
        [asked] = hub.asked
        assert (asked.mode, asked.topic) == ("subscribe", site.url())
        assert asked.callback.startswith("http://reader.example.org/websub/")
        assert stored(client, feed)["is_pushed"]
        assert len(site.requests()) == 1


def test_a_push_adds_to_the_feed_and_forgets_nothing(server, client, site, hub, feed):
    before = stored(client, feed)

    assert [hub.push(TWO), hub.push(TWO)] == [202, 202]
    work(server)

    assert client.titles() == ["Two", "One"]
    assert stored(client, feed) == before
    later = server.sign_in()
    joined = later.subscribe(site.url())
    assert later.titles() == ["Two", "One"]
    later.delete(f"/api/feeds/{joined['id']}")
    client.refresh(feed)
    assert site.requests()[-1].headers["if-none-match"] == '"1"'
    site["/feed"] = hub.feed(site.url(), "One", item("Two", hour=5))
    client.refresh(feed)
    assert client.titles() == ["Two", "One"]
    client.assert_counts_add_up()


def test_a_pushed_edit_stays_read(server, client, hub, feed):
    client.mark("One", is_read=True)

    hub.push(rss(item("Uno", guid="one", hour=0)))
    work(server)

    assert [(each["title"], each["is_read"]) for each in client.articles()] == [("Uno", True)]


def test_only_rightly_signed_pushes_count(server, client, hub, feed):
    for algorithm in ("sha1", "sha256", "sha384", "sha512", "md5"):
        assert hub.push(rss(algorithm), algorithm=algorithm) == 202
    for signature in ("", "sha256=", "sha256=" + "0" * 64, "nonsense", b"sha1=\xe9"):
        assert hub.push(rss("Forged"), signature=signature) == 202
    work(server)

    assert sorted(client.titles()) == ["One", "sha1", "sha256", "sha384", "sha512"]


def test_the_callback_and_the_secret_are_neither_stored_plainly_nor_logged(server, hub, feed, caplog):
    with caplog.at_level(logging.INFO, "leafpost.requests"):
        hub.push(TWO)
        paths = eventually(lambda: [each.path for each in caplog.records if hasattr(each, "path")])

    [asked] = hub.asked
    rows = repr(server.query(select(hub_subscriptions)))
    assert paths[-1] == "/websub"
    assert 40 < len(asked.secret) < 200
    assert asked.secret not in rows
    assert asked.callback.rpartition("/")[2] not in rows


def test_only_a_pending_request_is_verified(server, client, site, hub):
    hub.verifies, site["/feed"] = False, hub.feed(site.url(), "One")
    feed = client.subscribe(site.url())
    work(server, MINUTE)
    [asked] = hub.asked

    for wrong in ({"topic": site.url("/other")}, {"mode": "unsubscribe"}, {"mode": ""}, {"challenge": ""}):
        assert hub.verify(asked, **wrong).status_code == 404
    assert not stored(client, feed)["is_pushed"]
    answer = hub.verify(asked, challenge="<b>é", lease_seconds="9" * 5_000)

    assert (answer.status_code, answer.text) == (200, "<b>é")
    assert answer.headers["content-type"].startswith("text/plain")
    assert stored(client, feed)["is_pushed"]
    assert hub.verify(asked).status_code == 404


def test_a_lease_is_renewed_in_time_and_lapses_if_the_hub_is_silent(server, client, site, hub):
    hub.lease_seconds, site["/feed"] = 10 * HOUR, hub.feed(site.url(), "One")
    feed = client.subscribe(site.url())
    work(server, MINUTE)

    work(server, 7 * HOUR)
    assert len(hub.asked) == 1
    work(server, HOUR)
    assert hub.asked == [hub.asked[0]] * 2
    hub.verifies = False
    work(server, 9 * HOUR)
    assert (len(hub.asked), stored(client, feed)["is_pushed"]) == (3, True)
    work(server, HOUR)
    assert (len(hub.asked), stored(client, feed)["is_pushed"]) == (4, False)


def test_polling_is_daily_until_the_hub_denies(server, client, site, hub):
    undated = item("One")  # Usually polled every 6 hours.
    site["/feed"] = hub.feed(site.url(), undated)
    feed = client.subscribe(site.url())
    work(server, MINUTE)

    shown = stored(client, feed)
    last, following = (datetime.fromisoformat(shown[key]) for key in ("last_checked_at", "next_check_at"))
    assert (following - last).total_seconds() == DAY
    server.skip(23 * HOUR)
    assert not is_due(server, site)
    server.skip(HOUR)
    assert is_due(server, site)
    server.skip(7 * HOUR)
    assert not is_due(server, site)

    assert hub.call(hub.asked[0], mode="denied", topic=site.url()).status_code == 200

    assert is_due(server, site)
    assert (hub.push(TWO), stored(client, feed)["is_pushed"]) == (410, False)
    work(server, DAY)
    assert len(hub.asked) == 1


@cases(
    ("reply", "minutes"),
    {
        "broken": (Reply(status=500), [0, 5, 15]),
        "never-verifies": (Reply(status=202), [0, 5, 15]),
        "asks-us-to-wait": (Reply(status=429, headers={"Retry-After": 19 * MINUTE}), [0, 20]),
    },
)
def test_a_failing_hub_is_asked_less_and_less(server, client, site, hub, reply, minutes):
    hub["/hub"], site["/feed"] = reply, hub.feed(site.url(), "One")
    feed, asked_at = client.subscribe(site.url()), []

    for minute in range(0, 30, 5):
        work(server, 5 * MINUTE)
        asked_at += [minute] * (len(hub.seen) - len(asked_at))

    assert asked_at == minutes
    assert [stored(client, feed)[key] for key in ("is_pushed", "last_error")] == [False, None]


def test_a_hub_may_redirect(server, client, site, hub):
    hub["/hub"], hub["/new"] = redirect(307, "/new"), hub.take_request
    site["/feed"] = hub.feed(site.url(), "One")
    feed = client.subscribe(site.url())

    work(server, MINUTE)

    assert stored(client, feed)["is_pushed"]


def test_the_last_to_leave_unsubscribes(server, client, site, hub, feed):
    other = server.sign_in()
    theirs = other.subscribe(site.url())

    other.delete(f"/api/feeds/{theirs['id']}")
    work(server, MINUTE)
    assert [asked.mode for asked in hub.asked] == ["subscribe"]
    client.delete(f"/api/feeds/{feed['id']}")
    work(server, MINUTE)

    assert [asked.mode for asked in hub.asked] == ["subscribe", "unsubscribe"]
    assert hub.subscribed == {}
    assert hub.push(TWO, to=hub.asked[0]) == 410


def test_a_feed_with_credentials_is_never_pushed(server, client, site, hub):
    site["/feed"] = hub.feed(site.url(), "One")

    client.subscribe(site.url(), credentials={"username": "me", "password": "secret"})
    work(server, MINUTE)

    assert hub.seen == []


def test_a_filtered_copy_of_a_feed_is_fetched_and_takes_no_pushed_items(
    server, client, site, other_site, hub
):
    other = server.sign_in()
    theirs = other.subscribe(other_site.publish("Theirs"))
    site["/feed"] = hub.feed(other_site.url(), "One")
    feed = client.subscribe(site.url())
    work(server, MINUTE)
    site["/feed"] = hub.feed(other_site.url(), "One", "Two")

    assert [hub.push(rss(title)) for title in ("Two", "Filtered out")] == [202, 202]
    work(server)
    work(server)

    assert (client.titles(), other.titles()) == (["Two", "One"], ["Theirs"])
    assert (len(site.requests()), stored(client, feed)["is_pushed"]) == (2, False)
    other.delete(f"/api/feeds/{theirs['id']}")


@cases("change", {"drops-its-hub": "drop", "moves": "move", "moves-unread": "move-304"})
def test_a_hub_that_is_no_longer_named_is_shut_out(server, client, site, other_site, hub, feed, change):
    site["/feed"] = rss("One") if change == "drop" else redirect(301, other_site.url())
    other_site["/feed"] = validated(rss("One"), '"1"' if change == "move-304" else '"2"')

    client.refresh(feed)

    assert hub.push(TWO) == 410
    work(server, MINUTE)
    assert (hub.subscribed, stored(client, feed)["is_pushed"]) == ({}, False)


def test_a_push_waits_for_a_busy_feed(server, client, site, hub, feed):
    with Stalled(hub.feed(site.url(), "One")) as stalled:
        site["/feed"] = stalled
        client.post("/api/feeds/refresh", headers={"Prefer": "respond-async"})
        eventually(lambda: len(site.requests()) == 2)
        assert hub.push(TWO) == 202
        work(server)
        assert client.titles() == ["One"]

    eventually(lambda: work(server) or client.titles() == ["Two", "One"])


def test_an_acknowledged_push_outlives_its_server(start_server, site):
    first = start_server(BASE_URL=BASE_URL)
    client = first.sign_in()
    with Hub(first.origin) as hub:
        site["/feed"] = hub.feed(site.url(), "One")
        client.subscribe(site.url())
        work(first)
        assert hub.push(TWO) == 202
        first.stop()

        second = start_server(BASE_URL=BASE_URL)
        work(second)
        assert second.sign_in(client.user["username"]).titles() == ["Two", "One"]

        work(start_server())
        assert [asked.mode for asked in hub.asked] == ["subscribe", "unsubscribe"]


def test_a_push_that_is_no_feed_has_the_feed_fetched(server, client, site, hub, feed):
    site["/feed"] = hub.feed(site.url(), "One", "Two")

    assert hub.push("") == 202
    work(server)
    work(server)

    assert (client.titles(), len(site.requests())) == (["Two", "One"], 2)


@cases(("limit", "value"), {"count": ("_MOST_WAITING", 1), "bytes": ("_MOST_WAITING_BYTES", len(TWO) + 1)})
def test_a_hub_is_told_to_wait_while_the_queue_is_full(server, client, hub, feed, monkeypatch, limit, value):
    monkeypatch.setattr(f"leafpost.features.websub.pushes.{limit}", value)
    three = rss(item("3", hour=6), title="")

    assert [hub.push(TWO), hub.push(three)] == [202, 429]
    work(server)
    assert hub.push(three) == 202
    work(server)

    assert client.titles() == ["3", "Two", "One"]


def test_a_private_callback_is_not_given_to_a_public_hub(server, client, site, hub, monkeypatch):
    # The hub stays on loopback, and is only taken for a public one.
    monkeypatch.setattr("leafpost.features.websub.asking.reach_of", lambda address: Reach.PUBLIC)
    site["/feed"] = hub.feed(site.url(), "One")
    feed = client.subscribe(site.url())

    work(server, MINUTE)

    assert (hub.seen, stored(client, feed)["is_pushed"]) == ([], False)
    monkeypatch.undo()
    work(server, 5 * MINUTE)
    assert stored(client, feed)["is_pushed"]


def test_a_push_may_be_as_large_as_a_feed(server, client, hub, feed):
    assert hub.push(TWO + " " * 2**21) == 202
    assert hub.push(" " * (FEED_BYTES + 1), signature="sha1=0") == 413
    work(server)

    assert client.titles() == ["Two", "One"]
