"""Several nodes on one database. On PostgreSQL each has a data folder of its own."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import func, select

from leafpost.domain.clock import DAY, MINUTE
from leafpost.schema.feeds import feeds
from tests.support.client import PASSWORD, Client, eventually
from tests.support.forms import CONTACT, NO_MAIL, form, forms_config
from tests.support.nodes import WorkerProcess, messages_of, together
from tests.support.replies import Stalled
from tests.support.servers import Process, Server
from tests.support.site import Reply, Site, rss
from tests.support.smtp import SmtpServer

on_postgresql = pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)


@pytest.fixture
def start_node(database_url, tmp_path):
    with ExitStack() as stack:

        def start(name, **settings):
            node = Server(
                tmp_path / (name if database_url else "data"), DATABASE_URL=database_url, **settings
            )
            stack.callback(node.stop)
            return node

        yield start


def poll(node):
    node.run(node.features.refreshing.poll_due(lambda: None))


def finish(*nodes):
    for node in nodes:
        node.run(node.features.refreshing.wait())


def leased(node):
    return node.query(select(func.count()).where(feeds.c.lease_holder.is_not(None)))[0][0]


def test_a_worker_leases_only_what_it_has_room_for(start_node):
    one, two = start_node("one", FETCH_CONCURRENCY="2"), start_node("two", FETCH_CONCURRENCY="2")
    client = one.sign_in()
    with ExitStack() as stack:
        sites = [stack.enter_context(Site()) for _ in range(5)]
        for site in sites:
            client.subscribe(site.publish())
        with Stalled(rss("New")) as slow:
            for site in sites:
                site["/feed"] = slow
            counts = []
            for node in (one, two):
                node.skip(2 * DAY)
                poll(node)
                counts.append(leased(node))
        finish(one, two)
        poll(two)
        poll(one)
        finish(one, two)

    assert (counts, [len(site.requests()) for site in sites]) == ([2, 4], [2] * 5)


@on_postgresql
def test_a_worker_passes_over_the_host_that_another_is_polling(start_node, site, other_site):
    one, two = start_node("one", FETCH_CONCURRENCY="2"), start_node("two", FETCH_CONCURRENCY="2")
    client = one.sign_in()
    for number in range(12):
        client.subscribe(site.publish(path=f"/{number}"))
    one.skip(DAY)
    client.subscribe(other_site.publish())
    other_site.publish("Elsewhere")
    with Stalled(rss()) as slow:
        for number in range(12):
            site[f"/{number}"] = slow
        one.skip(2 * DAY)
        two.skip(3 * DAY)

        poll(one)
        poll(two)
        finish(two)

        assert (client.titles(), leased(two)) == (["Elsewhere"], 10)


def test_a_host_gets_two_requests_at_once_from_all_processes(
    database_url, tmp_path, start_node, site, other_site
):
    here = start_node("here")
    client = here.sign_in()
    go = threading.Event()
    for number in range(3):
        site[f"/{number}"] = lambda _: go.wait(60) and rss()
    with (
        Process(tmp_path / "data", "--no-worker", DATABASE_URL=database_url) as there,
        closing(there.sign_in(client.user["username"])) as far,
        ThreadPoolExecutor() as threads,
    ):
        doomed = [threads.submit(far.subscribe, site.url(f"/{number}")) for number in (0, 1)]
        eventually(lambda: len(site.seen) == 2)
        third = threads.submit(client.subscribe, site.url("/2"))
        eventually(lambda: leased(here) == 3)
        client.subscribe(other_site.publish("Elsewhere"))
        assert site.requests("/2") == []

        there.kill()

        eventually(lambda: site.requests("/2"))
        go.set()
        assert third.result()["name"] == "A feed"
        assert all(request.exception() for request in doomed)


def test_a_wait_that_a_page_is_told_holds_for_every_node(start_node, site):
    one, two = start_node("one"), start_node("two")
    site["/page"] = Reply(status=429, headers={"Retry-After": "600"})
    client = one.sign_in()
    client.save(site.url("/page"))
    other, asked = two.sign_in(client.user["username"]), len(site.seen)

    refused = other.post("/api/feeds", json={"feed_url": site.publish("One")})

    assert "The site asked us to wait" in refused.text
    assert len(site.seen) == asked
    two.skip(11 * MINUTE)
    assert other.subscribe(site.url())["name"] == "A feed"


@on_postgresql
def test_mail_taken_by_a_web_node_is_sent_once(start_node, tmp_path):
    with SmtpServer() as smtp:
        config = forms_config(tmp_path, smtp.port)
        workers = [start_node(name, has_worker=True, **config) for name in ("one", "two")]
        visitor = start_node("web", **config).stranger()
        for number in range(6):
            assert visitor.post("/forms/contact", json=CONTACT | {"message": f"Number {number}"}).is_success

        smtp.wait_for(6)
        for worker in workers:
            worker.stop()

    assert sorted(mail.text.partition("Number ")[2][0] for mail in smtp.messages) == list("012345")


@on_postgresql
def test_every_node_keeps_its_own_subscriber_file(start_node, tmp_path):
    config = forms_config(tmp_path, NO_MAIL, form("newsletter"))
    assert start_node("one", **config).stranger().post("/forms/newsletter", json=CONTACT).is_success

    start_node("two", **config)

    file = tmp_path / "two" / "newsletter-newsletter.jsonl"
    eventually(file.exists)
    assert json.loads(file.read_text())["email"] == "ann@example.net"


@on_postgresql
def test_nodes_that_start_together_migrate_once_and_any_link_works(database_url, tmp_path):
    webs = [Process(tmp_path / name, "--no-worker", DATABASE_URL=database_url) for name in ("one", "two")]
    worker = WorkerProcess(tmp_path / "worker", DATABASE_URL=database_url)
    with together(*webs, worker), Client(webs[1].origin) as client:
        client.take_csrf_token()
        body = {"token": webs[0].setup_link.partition("=")[2], "username": "ann", "password": PASSWORD}

        assert client.post("/api/auth/setup", json=body).status_code == 201

    assert messages_of(worker) == ["started", "stopping", "stopped"]
