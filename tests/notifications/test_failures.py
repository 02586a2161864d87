"""Destinations that are down, slow or wrong."""

import logging

import pytest

from leafpost.domain.clock import DAY, HOUR
from tests.support.client import eventually, problem
from tests.support.notices import (
    DESTINATIONS,
    add_destination,
    bring,
    deliver,
    follow,
    send_test,
    told,
    waiting,
)
from tests.support.replies import Stalled, redirect
from tests.support.site import Reply, item


def last_error(client):
    destination = client.data(DESTINATIONS)[0]
    return destination["last_error_code"], destination["last_error"]


def test_a_dead_destination_shows_why_and_catches_up_in_two_notices(server, client, site, caplog):
    caplog.set_level(logging.DEBUG, "leafpost")
    hook = add_destination(client, site, path="/hunter2")
    site["/hunter2"] = Reply(status=500)
    news = follow(client, site)
    for title in ("One", "Two", "Three"):
        bring(client, site, news, item(title))
        deliver(server)
    assert last_error(client) == ("http-500", "The site has a problem (HTTP 500 Internal Server Error).")
    assert len(waiting(server)) == 1

    site["/hunter2"] = "ok"
    deliver(server, after=HOUR)
    deliver(server)

    *tries, _ = site.requests("/hunter2")
    assert told(site, "/hunter2")[-2:] == [["One"], ["Three", "Two"]]
    assert len({seen.headers["webhook-id"] for seen in tries}) == 1
    assert last_error(client) == (None, None)
    logged = "".join(str(vars(record)) for record in caplog.records if record.name.startswith("leafpost"))
    assert "HTTP 500" in logged
    assert "hunter2" not in logged
    assert hook["secret"] not in logged


def test_a_notice_is_dropped_after_a_day(server, client, site):
    add_destination(client, site)
    site["/hook"] = Reply(status=502)
    bring(client, site, follow(client, site), "Stale")
    deliver(server)
    site["/hook"] = "ok"

    deliver(server, after=DAY)

    assert (len(site.requests("/hook")), waiting(server)) == (1, [])


def test_a_destination_that_hangs_delays_no_other(server, client, site):
    add_destination(client, site, path="/slow")
    add_destination(client, site)
    bring(client, site, follow(client, site), "One")
    server.skip(60)

    with Stalled("ok") as site["/slow"]:
        server.run(server.features.gathering.queue_due())
        server.run(server.features.outbox.deliver_due())
        assert eventually(lambda: told(site), 10) == [["One"]]


def test_a_time_to_wait_is_obeyed_even_after_a_restart(server, client, site):
    hook = add_destination(client, site)
    site["/hook"] = Reply(status=429, headers={"Retry-After": "600"})
    bring(client, site, follow(client, site), "One")
    deliver(server)
    site["/hook"] = "ok"

    server.run(server.features.outbox.hurry())
    deliver(server, after=500)
    assert "asked us to wait" in send_test(client, hook).json()["error"]["message"]
    assert len(told(site)) == 1
    deliver(server, after=101)

    assert told(site) == [["One"], ["One"]]


@pytest.mark.parametrize(
    ("reply", "tries"),
    [
        pytest.param(Reply(status=400), 1, id="bad-request"),
        pytest.param(Reply(status=404), 2, id="missing-for-now"),
        pytest.param(redirect(307, "/elsewhere"), 2, id="redirect"),
    ],
)
def test_a_notice_is_tried_again_unless_it_was_itself_refused(server, client, site, reply, tries):
    add_destination(client, site)
    site["/hook"] = reply
    bring(client, site, follow(client, site), "One")

    deliver(server)
    deliver(server)

    assert (len(told(site)), site.requests("/elsewhere")) == (tries, [])
    assert last_error(client)[0] == f"http-{reply.status}"


def test_a_mended_address_gets_what_waited(server, client, site):
    hook = add_destination(client, site)
    site["/hook"], site["/mended"] = Reply(status=404), "ok"
    bring(client, site, follow(client, site), "One")
    deliver(server)
    assert problem(send_test(client, hook)) == (502, "REMOTE_FETCH_FAILED")

    mended = client.data(f"{DESTINATIONS}/{hook['id']}", "PATCH", {"url": site.url("/mended")})
    deliver(server, after=0)

    assert (mended["last_error"], mended["secret"], told(site, "/mended")) == (None, None, [["One"]])
