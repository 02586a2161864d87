"""Each kind of bad answer gets a plain message; nothing stored is lost, and other feeds go on."""

import gzip
from functools import partial

from leafpost.app import plumbing
from leafpost.domain.limits import FEED_BYTES
from leafpost.infra.fetch import FetchSettings
from tests.formats.tables import cases
from tests.support.client import problem
from tests.support.replies import Stalled, redirect
from tests.support.site import Reply, Site, item, rss

GZIP = {"Content-Encoding": "gzip"}
WHOLE = rss("One", "Lost")
INVALID, FAILED = (422, "INVALID_FEED"), (502, "FEED_FETCH_FAILED")


@cases(
    ("reply", "expected", "cause"),
    {
        "web-page": ("<!DOCTYPE html><html><body>Hello</body></html>", INVALID, "a web page, not a feed"),
        "empty": ("", INVALID, "is empty"),
        "other-json": ('{"error": 1}', INVALID, "JSON, but not JSON Feed"),
        "cut-short": (WHOLE[:-60], INVALID, "cut short"),
        "connection-cut": (Reply(WHOLE, headers={"Content-Length": 9_999}), FAILED, "cut short"),
        "gzip-cut": (Reply(gzip.compress(WHOLE.encode())[:-20], headers=GZIP), FAILED, "cut short"),
        "bomb": (Reply(gzip.compress(bytes(FEED_BYTES + 1), 1), headers=GZIP), FAILED, "limit of 30 MiB"),
        "endless": (Reply(headers={"Content-Length": 2**40}), FAILED, "limit of 30 MiB"),
        "nested-deep": (rss(item("Deep", extra="<a>" * 300 + "</a>" * 300)), INVALID, "256"),
        "redirect-loop": (redirect(302, "/feed"), FAILED, "redirects in a loop"),
        "redirect-off-the-web": (redirect(301, "mailto:nobody"), FAILED, "not an http or https address"),
        "forbidden": (Reply(status=403), FAILED, "refused access"),
    },
)
def test_bad_answer(client, site, reply, expected, cause):
    site["/feed"] = reply
    refused = client.post("/api/feeds", json={"feed_url": site.url()})
    assert (problem(refused), client.data("/api/feeds")) == (expected, [])
    assert cause in refused.json()["error"]["message"]

    feed = client.subscribe(site.publish("One"))
    client.subscribe(site.publish(path="/sound"))
    site["/feed"] = reply
    site.publish(item("Goes on", hour=5), path="/sound")
    bad, sound = client.data("/api/feeds/refresh", "POST")["results"]

    assert (bad["error"]["code"], sound["status"]) == (expected[1], "success")
    assert cause in client.data(f"/api/feeds/{feed['id']}")["last_error"]
    assert client.titles() == ["Goes on", "One"]


def test_a_wrong_encoding_label_is_read_with_a_warning_until_it_is_mended(client, site):
    document = rss(item("Café", guid="1"))
    site["/feed"] = document.encode("latin-1")

    feed = client.subscribe(site.url())
    assert "encoding label, utf-8, is wrong" in feed["warning"]

    site["/feed"] = Reply(document.encode("latin-1"), headers={"Content-Type": "text/xml; charset=latin1"})
    assert (client.refresh(feed)["feed"]["warning"], client.titles()) == (None, ["Café"])


def test_a_slow_answer_is_given_up(start_server, site, monkeypatch):
    monkeypatch.setattr(plumbing, "FetchSettings", partial(FetchSettings, total_seconds=0.2))
    with Stalled(WHOLE) as slow:
        site["/feed"] = slow

        answer = start_server().sign_in().post("/api/feeds", json={"feed_url": site.url()})

    assert problem(answer) == FAILED
    assert "took more than 0.2 s" in answer.text


def test_a_site_that_has_closed(client):
    with Site() as site:
        feed = client.subscribe(site.publish("One"))

    answer = client.post(f"/api/feeds/{feed['id']}/refresh")

    assert (problem(answer), client.titles()) == (FAILED, ["One"])
    assert "connection refused" in answer.text


def test_a_private_address_is_refused_by_default(start_server, site):
    client = start_server(FETCH_ALLOW_PRIVATE_NETWORKS="").sign_in()
    url = site.publish("One")

    for answer in (
        client.post("/api/feeds", json={"feed_url": url}),
        client.post("/api/feed-discovery", json={"url": url}),
    ):
        assert answer.status_code == 502
        assert "FETCH_ALLOW_PRIVATE_NETWORKS=true" in answer.text
    assert site.seen == []
