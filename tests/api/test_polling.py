"""Manners towards publishers: conditional requests, holds, leases and the schedule."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from email.utils import formatdate

from sqlalchemy import update

from leafpost.domain.clock import DAY, HOUR, MINUTE, WEEK
from leafpost.schema.feeds import feeds
from tests.formats.tables import cases
from tests.support.client import eventually, problem
from tests.support.replies import Stalled, validated
from tests.support.site import Reply, item, rss

FRIDAY = "Fri, 01 Mar 2024 10:00:00 GMT"
ETAG_AND_DATE = {"ETag": 'W/"5e"', "Last-Modified": FRIDAY}


def try_refresh(client, feed):
    return client.post(f"/api/feeds/{feed['id']}/refresh")


def stored(client, feed):
    return client.data(f"/api/feeds/{feed['id']}")


def assert_comes_back_after(seconds, feed):
    """Up to a tenth is added at random."""
    last, following = (datetime.fromisoformat(feed[key]) for key in ("last_checked_at", "next_check_at"))
    assert seconds <= (following - last).total_seconds() <= seconds * 1.1 + MINUTE


def posted(*hours_ago):
    dates = [formatdate(time.time() - hours * HOUR, usegmt=True) for hours in hours_ago]
    return [item(date, extra=f"<pubDate>{date}</pubDate>") for date in dates]


def test_the_request(client, site):
    site["/feed"] = Reply(rss("One"), headers={"Set-Cookie": "seen=1"})

    client.refresh(client.subscribe(site.url()))

    assert [(seen.method, seen.path) for seen in site.seen] == [("GET", "/feed")] * 2
    headers = site.seen[1].headers
    assert set(headers) == {"host", "user-agent", "accept", "accept-encoding"}
    assert headers["user-agent"].startswith("Leafpost/")
    assert headers["accept"].startswith("application/rss+xml, application/atom+xml, application/feed+json")


@cases(
    ("reply", "outcome", "sent_next"),
    {
        "bare-304-keeps-both": (Reply(status=304), (0, True), ('W/"5e"', FRIDAY)),
        "304-replaces-one": (Reply(status=304, headers={"ETag": '"6f"'}), (0, True), ('"6f"', FRIDAY)),
        "same-body-new-etag": (Reply(rss("One"), headers={"ETag": "6f"}), (0, True), ("6f", None)),
        "new-body-without-any": (Reply(rss("One", "Two")), (1, False), (None, None)),
        "not-a-feed-keeps-both": (Reply("<html>", headers={"ETag": "x"}), None, ('W/"5e"', FRIDAY)),
        "failure-keeps-both": (Reply(status=500), None, ('W/"5e"', FRIDAY)),
    },
)
def test_validators(client, site, reply, outcome, sent_next):
    site["/feed"] = Reply(rss("One"), headers=ETAG_AND_DATE)
    feed = client.subscribe(site.url())
    site["/feed"] = reply

    data = try_refresh(client, feed).json().get("data")
    try_refresh(client, feed)

    sent = [(seen.headers.get("if-none-match"), seen.headers.get("if-modified-since")) for seen in site.seen]
    assert sent == [(None, None), ('W/"5e"', FRIDAY), sent_next]
    assert (data and (data["imported_articles"], data["not_modified"])) == outcome


def test_a_304_leaves_no_new_subscriber_without_items(start_server, site):
    server = start_server()
    first, second = server.sign_in(), server.sign_in()
    site["/feed"] = validated(rss("One"))
    first.data(f"/api/feeds/{first.subscribe(site.url())['id']}", "DELETE")
    server.skip(HOUR)

    second.subscribe(site.url())

    assert [seen.headers.get("if-none-match") for seen in site.seen] == [None, '"1"']
    assert second.titles() == ["One"]


def test_when_to_come_back(client, site):
    ttl, daily = "<ttl>300</ttl>", '<updatePeriod xmlns="http://purl.org/rss/1.0/modules/syndication/">daily'
    busy = posted(0, 1)
    table = {
        "no-history": (rss(item("Undated")), {}, 6 * HOUR),
        "half-the-mean-gap": (rss(*posted(1, 9, 17)), {}, 4 * HOUR),
        "only-the-last-ten": (rss(*posted(*range(0, 60, 6), 900)), {}, 3 * HOUR),
        "half-the-silence": (rss(*posted(20, 21)), {}, 10 * HOUR),
        "an-hour-at-least": (rss(*busy), {}, HOUR),
        "a-day-at-most": (rss("Old"), {}, DAY),
        "max-age-less-age": (rss(*busy), {"Cache-Control": "max-age=10800", "Age": "3600"}, 2 * HOUR),
        "no-cache": (rss(*busy), {"Cache-Control": "no-cache, max-age=10800"}, HOUR),
        "hint-of-a-day-at-most": (rss(*busy), {"Cache-Control": "max-age=9999999"}, DAY),
        "hints-never-shorten": (rss("Old", extra=ttl), {}, DAY),
        "ttl": (rss(*busy, extra=ttl), {}, 5 * HOUR),
        "update-period": (rss(*busy, extra=f"{daily}</updatePeriod>"), {}, DAY),
    }

    for case, (body, headers, seconds) in table.items():
        site[f"/{case}"] = Reply(body, headers=headers | {"ETag": "1"})
        feed = client.subscribe(site.url(f"/{case}"))
        assert_comes_back_after(seconds, feed)
        site[f"/{case}"] = Reply(status=304)
        assert_comes_back_after(seconds, client.refresh(feed)["feed"])


def test_failures_back_off_and_one_success_ends_that(client, site):
    items = posted(0, 1)
    feed = client.subscribe(site.publish(*items))
    site["/feed"] = Reply(status=500)

    for count, hours in enumerate((1, 2, 4, 8, 16, 24, 24), start=1):
        assert problem(try_refresh(client, feed)) == (502, "FEED_FETCH_FAILED")
        failing = stored(client, feed)
        assert (failing["error_count"], failing["last_error_code"]) == (count, "http-500")
        assert_comes_back_after(hours * HOUR, failing)

    site.publish(*items)
    well = client.refresh(feed)["feed"]
    assert (well["error_count"], well["last_error"]) == (0, None)
    assert_comes_back_after(HOUR, well)


def test_weekly_only_after_a_month_of_failures(start_server, site):
    server = start_server(SESSION_TTL="400d")
    client = server.sign_in()
    feed = client.subscribe(site.publish("One"))
    site["/feed"] = Reply(status=500)
    server.skip(90 * DAY)  # The server was off, and did not see the feed fail.

    for _ in range(7):
        try_refresh(client, feed)
        assert_comes_back_after(DAY, stored(client, feed))
    for _ in range(23):
        server.skip(DAY)
        try_refresh(client, feed)

    assert_comes_back_after(WEEK, stored(client, feed))


def test_a_gone_feed_keeps_its_items_and_can_revive(client, site):
    feed = client.subscribe(site.publish("One"))
    site["/feed"] = Reply(status=410)

    try_refresh(client, feed)

    gone = stored(client, feed)
    assert "gone for good" in gone["last_error"]
    assert_comes_back_after(30 * DAY, gone)
    assert client.titles() == ["One"]
    site.publish("One")
    assert_comes_back_after(DAY, client.refresh(feed)["feed"])


@cases(
    ("status", "retry_after", "seconds"),
    {
        "longer-than-the-back-off": (429, 3 * DAY, 3 * DAY),
        "shorter-than-the-back-off": (503, 600, DAY),
        "a-week-at-most": (429, 400 * DAY, WEEK),
    },
)
def test_retry_after_holds_the_whole_host(client, site, other_site, status, retry_after, seconds):
    feed, neighbour = client.subscribe(site.publish("One")), client.subscribe(site.publish("Two", path="/2"))
    elsewhere = client.subscribe(other_site.publish("Three"))
    site["/feed"] = Reply(status=status, headers={"Retry-After": retry_after})

    try_refresh(client, feed)
    held = [try_refresh(client, each) for each in (feed, neighbour)]

    assert_comes_back_after(seconds, stored(client, feed))
    assert [problem(answer) for answer in held] == [(502, "FEED_FETCH_FAILED")] * 2
    assert "asked us to wait" in held[1].text
    assert (len(site.seen), stored(client, neighbour)["error_count"]) == (3, 0)
    assert client.refresh(elsewhere)["not_modified"]


def test_retry_after_past_a_redirect_holds_only_the_host_that_sent_it(start_server, site, other_site):
    server = start_server()
    client = server.sign_in()
    feed, neighbour = client.subscribe(site.publish("One")), client.subscribe(site.publish("Two", path="/2"))
    elsewhere = client.subscribe(other_site.publish("Three"))
    site["/feed"] = Reply(status=302, headers={"Location": other_site.url("/busy")})
    other_site["/busy"] = Reply(status=429, headers={"Retry-After": HOUR})
    try_refresh(client, feed)
    server.stop()

    client = start_server().sign_in(client.user["username"])

    assert client.refresh(neighbour)["not_modified"]
    assert "asked us to wait" in try_refresh(client, elsewhere).text
    assert [seen.path for seen in other_site.seen] == ["/feed", "/busy"]


def test_a_503_without_retry_after_holds_no_manual_refresh(client, site):
    feed = client.subscribe(site.publish("One"))
    site["/feed"] = Reply(status=503)
    try_refresh(client, feed)
    site.publish("One", "Two")

    assert client.refresh(feed)["imported_articles"] == 1


def test_a_hold_outlasts_a_restart_and_then_ends(start_server, site):
    server = start_server()
    client = server.sign_in()
    feed = client.subscribe(site.publish("One"))
    site["/feed"] = Reply(status=429, headers={"Retry-After": HOUR})
    try_refresh(client, feed)
    server.stop()
    site.publish("One", "Two")

    server = start_server()
    client = server.sign_in(client.user["username"])
    assert problem(try_refresh(client, feed))[0] == 502
    assert problem(client.post("/api/feeds", json={"feed_url": site.publish(path="/new")}))[0] == 502
    assert len(site.seen) == 2
    server.skip(HOUR + 1)
    assert client.refresh(feed)["imported_articles"] == 1


def test_a_feed_being_refreshed_is_busy(client, site):
    feed = client.subscribe(site.publish("One"))
    with ThreadPoolExecutor() as threads, Stalled(rss("One", "Two")) as slow:
        site["/feed"] = slow
        first = threads.submit(client.refresh, feed)
        slow.wait_until_asked()

        assert problem(try_refresh(client, feed)) == (409, "FEED_BUSY")
        (result,) = client.data("/api/feeds/refresh", "POST")["results"]
        assert (result["status"], result["error"]["code"]) == ("error", "FEED_BUSY")
        assert (stored(client, feed), len(site.seen)) == (feed, 2)

    assert first.result()["imported_articles"] == 1


def test_a_feed_is_free_again_while_the_rest_of_its_round_goes_on(client, site):
    client.subscribe(site.publish(path="/slow"))
    quick = client.subscribe(site.publish())
    site.publish("One")
    with ThreadPoolExecutor() as threads, Stalled(rss()) as slow:
        site["/slow"] = slow
        threads.submit(client.post, "/api/feeds/refresh")
        eventually(client.titles)

        assert eventually(lambda: try_refresh(client, quick).is_success, 10)


def test_a_dead_holders_lease_expires(start_server, site):
    server = start_server()
    client = server.sign_in()
    feed = client.subscribe(site.publish("One"))

    async def leave_a_lease():
        leased = update(feeds).values(lease_holder=1, lease_until=server.now() + MINUTE)
        await server.features.db.write(lambda connection: connection.run(leased))

    server.run(leave_a_lease())
    assert problem(try_refresh(client, feed)) == (409, "FEED_BUSY")
    server.skip(MINUTE + 1)
    assert client.refresh(feed)["not_modified"]


def test_a_holder_that_lost_its_lease_stores_nothing(start_server, site):
    slow_node, quick_node = start_server(), start_server()
    client = slow_node.sign_in()
    feed = client.subscribe(site.publish("One"))
    with ThreadPoolExecutor() as threads, Stalled(rss("One", "Stale")) as slow:
        site["/feed"] = slow
        late = threads.submit(try_refresh, client, feed)
        slow.wait_until_asked()
        site.publish("One", "Fresh")
        quick_node.skip(HOUR)
        quick_node.sign_in(client.user["username"]).refresh(feed)

    assert problem(late.result()) == (409, "FEED_BUSY")
    assert client.titles() == ["Fresh", "One"]


def test_refreshing_all_reports_each_feed(client, site):
    grown, same, broken = (client.subscribe(site.publish("One", path=f"/{n}"))["id"] for n in range(3))
    site.publish("One", "Two", "Three", path="/0")
    site["/2"] = Reply(status=404)

    assert client.data("/api/feeds/refresh", "POST")["results"] == [
        {"feed_id": grown, "status": "success", "imported_articles": 2, "not_modified": False},
        {"feed_id": same, "status": "success", "imported_articles": 0, "not_modified": True},
        {
            "feed_id": broken,
            "status": "error",
            "error": {
                "code": "FEED_FETCH_FAILED",
                "message": "The site has nothing at this address (HTTP 404 Not Found).",
            },
        },
    ]

    site.publish("One", "Two", path="/1")
    answer = client.post("/api/feeds/refresh", headers={"Prefer": "respond-async"})
    job = eventually(lambda: (job := client.data(answer.headers["Location"]))["status"] == "done" and job)
    assert (answer.status_code, job["done"], job["total"]) == (202, 3, 3)
    assert job["result"] == {"imported_articles": 1, "failed": 1}


def test_the_worker_polls_what_is_due_and_a_restart_fetches_nothing_extra(start_server, site):
    server = start_server()
    client, other = server.sign_in(), server.sign_in()
    names = ("due", "not-due", "paused", "left")
    ids = {name: client.subscribe(site.publish(name, path=f"/{name}"))["id"] for name in names}
    other.subscribe(site.url("/due"))
    client.data(f"/api/feeds/{ids['paused']}", "PATCH", {"is_active": False})
    client.data(f"/api/feeds/{ids['left']}", "DELETE")

    async def bring_forward():
        earlier = update(feeds).where(feeds.c.url != site.url("/not-due")).values(next_check_at=server.now())
        await server.features.db.write(lambda connection: connection.run(earlier))

    server.run(bring_forward())
    server.run(server.features.icons.fetch_due())
    site.publish("due", "Fresh", path="/due")

    start_server(has_worker=True)

    eventually(lambda: "Fresh" in other.titles())
    assert "Fresh" in client.titles()
    assert [len(site.requests(f"/{name}")) for name in names] == [2, 1, 1, 1]


def test_a_slow_host_holds_up_no_other(start_server, site, other_site):
    server = start_server()
    client = server.sign_in()
    for number in range(4):
        client.subscribe(site.publish(path=f"/{number}"))
    client.subscribe(other_site.publish("One"))

    def has_been_polled(title):
        server.run(server.features.refreshing.poll_due(lambda: None))
        return title in client.titles()

    with Stalled(rss()) as slow:
        for number in range(4):
            site[f"/{number}"] = slow
        for title in ("Two", "Three"):
            other_site.publish(title)
            server.skip(2 * DAY)
            eventually(lambda: has_been_polled(title), 10)  # noqa: B023
        eventually(lambda: len(site.seen) >= 4 + 2)
        assert len(site.seen) == 4 + 2


def test_requests_go_through_the_outbound_proxy(start_server, site, other_site):
    other_site[site.url()] = rss("By proxy")
    client = start_server(FETCH_PROXY=other_site.origin).sign_in()

    client.subscribe(site.url())

    assert (client.titles(), site.seen) == (["By proxy"], [])
