"""The server as a process: its output, its stop, and storage that fails under it."""

import json
import resource
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.client import PASSWORD, Client, eventually, problem
from tests.support.databases import POSTGRESQL
from tests.support.events import listening
from tests.support.servers import LEAFPOST, Process
from tests.support.site import opml, outline, rss

on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)


@pytest.fixture
def process(database_url, tmp_path):
    with Process(tmp_path / "data", DATABASE_URL=database_url) as running:
        yield running


@pytest.fixture
def slow_feed(site):
    """Its address, and the event that lets it answer."""
    go = threading.Event()
    site["/feed"] = lambda _: go.wait(60) and rss("One")
    yield site.url(), go
    go.set()


def log_of(process):
    return [json.loads(line) for line in process.output.splitlines() if line.startswith("{")]


def set_up(process, client):
    client.take_csrf_token()
    body = {"token": process.setup_link.partition("=")[2], "username": "ann", "password": PASSWORD}
    return client.post("/api/auth/setup", json=body)


def first_user(process):
    client = Client(process.origin)
    client.headers["X-CSRF-Token"] = set_up(process, client).json()["data"]["csrf_token"]
    return client


def test_the_printed_link_ends_with_user_add(process):
    assert process.setup_link.startswith(f"{process.origin}/setup?token=")

    process.add_user("bob")

    assert problem(set_up(process, Client(process.origin))) == (403, "SETUP_LINK_INVALID")
    assert process.sign_in("bob").user["is_admin"] is False


@on_sqlite
def test_the_log_has_one_line_a_request_and_no_secret(process):
    client = first_user(process)
    client.get("/api/search", params={"q": "private words"})
    client.get("/api/a%0Ab", headers={"Authorization": "Bearer a-wrong-token"})
    client.get(process.setup_link)
    process.stop()

    requests = [line for line in log_of(process) if line["message"] == "request"]
    assert [(line["method"], line["path"], line["status"], line["user"]) for line in requests[:-1]] == [
        ("GET", "/api/auth/csrf", 200, None),
        ("POST", "/api/auth/setup", 201, None),
        ("GET", "/api/search", 200, 1),
        ("GET", "/api/a\nb", 401, None),
    ]
    assert list(requests[-1]) == [
        "time",
        "level",
        "message",
        "method",
        "path",
        "status",
        "ms",
        "address",
        "user",
    ]
    secrets = [PASSWORD, "private", "a-wrong-token", process.setup_link[-26:], client.headers["X-CSRF-Token"]]
    assert [secret for secret in (*secrets, *client.cookies.values()) if secret in str(log_of(process))] == []
    assert [line.strip() for line in process.output.splitlines() if line and not line.startswith("{")] == [
        f"Leafpost is running at {process.origin}",
        "Create your account with this one-time link:",
        process.setup_link,
    ]


def test_a_stop_ends_streams_finishes_requests_and_stores_what_waits(process, site, slow_feed):
    client, (url, go) = first_user(process), slow_feed
    with listening(client) as events, ThreadPoolExecutor() as threads:
        subscribing = threads.submit(client.subscribe, url)
        eventually(site.requests)
        client.put("/api/modules/views/unread", json={"order": "oldest"})

        process.process.terminate()

        assert "ready" in [frame.name for frame in events]
        go.set()
        assert subscribing.result()["name"] == "A feed"
    assert process.process.wait(15) == 0
    assert {line["level"] for line in log_of(process)} == {"info"}
    process.start()
    assert client.titles() == ["One"]
    assert client.data("/api/modules")[1]["config"] == {"views": {"unread": {"order": "oldest"}}}
    assert process.output.count("/setup?token=") == 1


@on_sqlite
def test_a_stop_waits_only_so_long_and_a_worker_takes_the_job_up(process, start_server, site, slow_feed):
    client, (url, go) = first_user(process), slow_feed
    with ThreadPoolExecutor() as threads:
        importing = threads.submit(client.import_opml, opml(outline(url)))
        eventually(site.requests)

        assert process.stop() == 0

        assert problem(importing.result()) == (503, "SERVICE_UNAVAILABLE")
    go.set()
    client = start_server().sign_in("ann")
    with subprocess.Popen([LEAFPOST, "worker"], env=process.environment, stderr=subprocess.DEVNULL) as worker:
        try:
            eventually(lambda: client.data("/api/jobs")[0]["status"] == "done")
        finally:
            worker.terminate()
    assert (worker.returncode, client.titles()) == (0, ["One"])


@on_sqlite
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="a full disk is staged with Linux's prlimit")
def test_a_full_disk(process, site):
    client = first_user(process)
    client.subscribe(site.publish("One"))
    room = resource.prlimit(process.process.pid, resource.RLIMIT_FSIZE)
    written = (process.data_dir / "leafpost.db-wal").stat().st_size
    resource.prlimit(process.process.pid, resource.RLIMIT_FSIZE, (written, room[1]))

    refused = client.post("/api/categories", json={"name": "Refused"})

    assert problem(refused) == (503, "STORAGE_FULL")
    assert "the disk may be full" in refused.json()["error"]["message"]
    assert problem(client.post("/api/feeds", json={"feed_url": site.publish("Two", path="/two")})) == (
        503,
        "STORAGE_FULL",
    )
    reopened = Client(process.origin, cookies={"leafpost_remember": client.cookies["leafpost_remember"]})
    assert client.titles() == client.found("one") == reopened.titles() == ["One"]

    resource.prlimit(process.process.pid, resource.RLIMIT_FSIZE, room)
    client.category("Stored")
    process.kill()
    process.start()
    assert ([category["name"] for category in client.data("/api/categories")], client.titles()) == (
        ["Stored"],
        ["One"],
    )


@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
def test_connections_that_postgresql_drops_are_regained(start_server, database_url):
    server, name = start_server(), database_url.rpartition("/")[2].partition("?")[0]
    client, stranger = server.sign_in(), server.stranger()
    client.category("Before")
    with psycopg.connect(POSTGRESQL, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name]
        )

        ready = stranger.get("/v1/readiness")
        assert (ready.status_code, ready.json()) == (503, {"error": "database unavailable"})
        assert stranger.get("/v1/healthcheck").status_code == 200
        assert problem(client.post("/api/categories", json={"name": "During"})) == (
            503,
            "DATABASE_UNAVAILABLE",
        )

        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    client.category("After")
    assert [category["name"] for category in client.data("/api/categories")] == ["After", "Before"]
