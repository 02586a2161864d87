"""/api/admin/health and /metrics."""

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import select

from leafpost.domain.clock import DAY, HOUR
from leafpost.domain.errors import UnavailableError
from leafpost.features.admin.measures import take_census
from leafpost.schema.admin import processes
from tests.support.client import eventually
from tests.support.digests import DigestServer
from tests.support.nats import NatsServer
from tests.support.notices import add_destination, bring, deliver, follow
from tests.support.servers import free_port
from tests.support.site import Reply
from tests.support.smtp import SmtpServer
from tests.support.valkey import ValkeyServer

on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)

HEALTH = "/api/admin/health"
TOKEN = "sixteen-or-more-characters"


def admin_of(server):
    return server.sign_in(server.add_user(is_admin=True))


def scrape(server):
    """By name, followed by the labels' values in the order of the labels' names."""
    answer = server.stranger().get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    assert answer.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
    return {
        " ".join([name.removeprefix("leafpost_"), *(labels[key] for key in sorted(labels))]): value
        for family in text_string_to_metric_families(answer.text)
        for name, labels, value, *_ in family.samples
    }


def having(found, wanted):
    return {name: found.get(name) for name in wanted}


def test_metrics_are_off_by_default(server):
    assert server.stranger().get("/metrics").status_code == 404


def test_metrics_take_their_token_and_add_up_over_processes(start_server, site):
    one, other = start_server(METRICS_TOKEN=TOKEN), start_server(METRICS_TOKEN=TOKEN)
    admin = admin_of(one)
    for headers in ({}, {"Authorization": f"Bearer {TOKEN}x"}, {"Authorization": "Bearer é".encode()}):
        assert admin.get("/metrics", headers=headers).status_code == 401
    for number, node in enumerate((one, other, other)):
        node.stranger().get(f"/v1/made-up-{number}")
    feed = admin.subscribe(site.publish("One"))
    admin.refresh(feed)
    site["/feed"] = Reply(status=500)
    admin.post(f"/api/feeds/{feed['id']}/refresh")
    one.run(take_census(one.features.db))
    one.stop()
    other.skip(5 * DAY)

    found = scrape(other)

    wanted = {
        "http_requests_total v1 401": 3,
        "http_requests_total prometheus 401": 3,
        "http_request_duration_seconds_count v1": 3,
        "http_request_duration_seconds_bucket v1 +Inf": 3,
        "feed_checks_total changed": 1,
        "feed_checks_total unchanged": 1,
        "feed_checks_total failed": 1,
        "feeds": 1,
        "feeds_due": 1,
        "feeds_failing": 1,
        "users active": 1,
        "users banned": 0,
        "processes server": 1,
        "processes worker": 0,
        "queue_waiting jobs": 0,
        "database_up": 1,
        "nats_up": None,
    }
    assert having(found, wanted) == wanted
    assert found["database_size_bytes"] > 100_000
    assert 0 < found["polling_delay_seconds"] < 5 * DAY


@on_sqlite
def test_counts_outlast_a_database_outage(start_server, monkeypatch):
    server = start_server(METRICS_TOKEN=TOKEN)
    server.stranger().get("/v1/healthcheck")

    async def fail(*_):
        raise UnavailableError

    with monkeypatch.context() as outage:
        for name in ("write", "scan"):
            outage.setattr(server.features.db, name, fail)
        assert scrape(server) == {"database_up": 0}

    assert scrape(server)["http_requests_total v1 200"] == 1


def test_health_follows_the_workers(start_server, database_kind, site):
    server = start_server(BACKUPS_KEPT="0")
    admin = admin_of(server)

    def state():
        health = admin.data(HEALTH)
        assert health["database"] == database_kind
        return health["concerns"], len(health["processes"]), health["worker_seen_at"] is not None

    assert state() == (["no_worker"], 1, False)
    worker = start_server(has_worker=True)
    assert state() == ([], 2, True)
    server.skip(HOUR)  # To the server, the worker has fallen silent.
    assert state() == (["no_worker"], 1, True)
    server.skip(-HOUR)
    worker.stop()
    server.keep_house()
    assert state() == (["no_worker"], 1, True)
    admin.subscribe(site.publish("One"), full_text="never")
    server.skip(2 * DAY)
    assert state()[0] == ["no_worker", "polling_late"]


@on_sqlite
def test_a_single_box_reports_only_when_asked_or_in_company(start_server):
    box = start_server(has_worker=True)
    admin = admin_of(box)

    def reports_after(seconds):
        box.skip(seconds)
        box.run(box.features.presence.report_if_needed())
        return (
            box.query(select(processes.c.seen_at).where(processes.c.is_worker))[0][0]
            > box.now() - seconds / 2
        )

    assert not reports_after(HOUR)
    assert admin.data(HEALTH)["concerns"] == []
    box.skip(-HOUR)
    start_server()
    box.run(box.features.presence.report())
    assert reports_after(30)


def test_failures_are_told_without_anyones_address(database_url, tmp_path, site, request):
    with SmtpServer() as smtp:
        server = DigestServer(tmp_path, smtp, DATABASE_URL=database_url)
        request.addfinalizer(server.stop)
        client = server.reader(email="private@example.org")
        add_destination(client, site)
        site["/hook"] = Reply(status=500)
        feed = follow(client, site)
        bring(client, site, feed, "Fresh")
        site["/feed"] = Reply(status=404)
        client.post(f"/api/feeds/{feed['id']}/refresh")
        deliver(server)
        smtp.reply("RCPT", "550 <private@example.org> is unknown")
        server.next_digest(client)

    answer = client.get(HEALTH)

    health = answer.json()["data"]
    queues = {queue["name"]: queue for queue in health["queues"]}
    assert health["polling"]["failing"] == [{"reason": "http-404", "count": 1}]
    assert (queues["digests"]["failed"], queues["digests"]["waiting"]) == (1, 0)
    assert "… is unknown" in queues["digests"]["last_failure"]["message"]
    assert queues["notifications"]["last_failure"]["message"] == "HTTP 500"
    assert [text for text in ("private@", site.origin.removeprefix("http://")) if text in answer.text] == []


@on_sqlite
def test_nats_and_valkey(start_server, tmp_path):
    with NatsServer(tmp_path) as nats, ValkeyServer(tmp_path) as valkey:
        server = start_server(METRICS_TOKEN=TOKEN, NATS_URL=nats.url, VALKEY_URL=valkey.url)
        assert eventually(lambda: scrape(server)["nats_up"] == scrape(server)["valkey_up"] == 1)
        away = f"me:hidden-password@127.0.0.1:{free_port()}"
        cut_off = start_server(NATS_URL=f"nats://{away}", VALKEY_URL=f"valkey://{away}")
        admin = admin_of(cut_off)

        eventually(lambda: admin.data(HEALTH)["nats"]["last_error"])

        assert admin.data(HEALTH)["concerns"] == ["no_worker", "nats_away", "valkey_away"]
        assert "hidden-password" not in admin.get(HEALTH).text
        assert scrape(server)["nats_up"] == scrape(server)["valkey_up"] == 0
        server.stop()
