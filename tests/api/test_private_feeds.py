"""Feeds behind a password, a header or a cookie."""

import logging
from base64 import b64encode

from sqlalchemy import select

from leafpost.domain.clock import DAY
from leafpost.schema import metadata
from leafpost.schema.feeds import feeds
from tests.formats.tables import cases
from tests.support.client import problem
from tests.support.replies import guarded, redirect
from tests.support.site import opml, outline, rss

SECRET = "opensesame"
LOGIN = {"username": "ada", "password": SECRET}
BASIC = f"Basic {b64encode(f'ada:{SECRET}'.encode()).decode()}"


def with_login(url):
    return url.replace("://", f"://ada:{SECRET}@")


def members_feed(site, *titles, path="/feed"):
    site[path] = guarded(rss(*titles), "authorization", BASIC)
    return site.url(path)


@cases(
    ("address", "credentials", "header"),
    {
        "password": (str, LOGIN, ("authorization", BASIC)),
        "password-in-the-address": (with_login, None, ("authorization", BASIC)),
        "cookie": (str, {"cookie": f"id={SECRET}"}, ("cookie", f"id={SECRET}")),
        "header": (str, {"headers": {"X-Key": SECRET}}, ("x-key", SECRET)),
    },
)
def test_credentials_are_sent_and_never_shown(client, site, address, credentials, header):
    site["/feed"] = guarded(rss("One"), *header)

    feed = client.subscribe(address(site.url()), credentials=credentials)

    assert (feed["feed_url"], feed["has_credentials"]) == (site.url(), True)
    assert client.refresh(feed)["not_modified"]
    assert SECRET not in client.get("/api/feeds").text + client.get("/api/opml/export").text


def test_the_secret_is_in_no_table_log_or_report(start_server, site, caplog):
    caplog.set_level(logging.DEBUG, "leafpost")
    server = start_server()
    client = server.sign_in()
    url, dead = with_login(members_feed(site, "One")), with_login(site.url("/none"))
    unfetchable = dead.replace("http", "ftp")

    answers = [
        client.import_opml(opml(*(outline(each, each) for each in (url, dead, unfetchable)))),
        client.post("/api/feeds", json={"feed_url": dead}),
        client.get(f"/api/jobs/{client.data('/api/jobs')[0]['id']}/report"),
        client.get("/api/feeds"),
    ]

    assert client.titles() == ["One"]
    rows = [server.query(select(table)) for table in metadata.tables.values()]
    everything = repr([rows, [answer.text for answer in answers], [vars(line) for line in caplog.records]])
    assert SECRET not in everything
    assert BASIC not in everything


def test_a_private_feed_is_never_shared(server, client, site):
    site["/feed"] = lambda seen: rss("Paid" if seen.headers.get("authorization") == BASIC else "Free")
    client.subscribe(site.url(), credentials=LOGIN)
    anonymous, guesser = server.sign_in(), server.sign_in()

    anonymous.subscribe(site.url())
    guesser.subscribe(site.url(), credentials={"username": "ada", "password": "a guess"})

    assert [each.titles() for each in (client, anonymous, guesser)] == [["Paid"], ["Free"], ["Free"]]
    assert anonymous.found("paid") == []
    assert problem(client.post("/api/feeds", json={"feed_url": site.url()})) == (409, "FEED_ALREADY_EXISTS")


def test_credentials_stay_with_their_origin(client, site, other_site):
    secrets = LOGIN | {"cookie": "id=1", "headers": {"X-Key": "1"}}
    feed = client.subscribe(members_feed(site, "One"), credentials=secrets)

    site["/feed"] = redirect(301, members_feed(site, "One", path="/new"))
    assert client.refresh(feed)["feed"]["feed_url"] == site.url("/new")
    site["/new"] = redirect(301, other_site.publish("One"))
    assert client.refresh(feed)["feed"]["feed_url"] == site.url("/new")
    moved = client.data(f"/api/feeds/{feed['id']}", "PATCH", {"feed_url": other_site.url()})

    assert not moved["has_credentials"]
    assert len(other_site.seen) == 2
    assert not {"authorization", "cookie", "x-key"} & {name for s in other_site.seen for name in s.headers}


def test_credentials_follow_a_new_address_on_the_same_origin(client, site):
    feed = client.subscribe(members_feed(site, "One"), credentials=LOGIN)

    client.data(
        f"/api/feeds/{feed['id']}", "PATCH", {"feed_url": members_feed(site, "One", "Two", path="/2")}
    )

    assert client.refresh(feed)["feed"]["has_credentials"]
    assert client.titles() == ["Two", "One"]


def test_a_wrong_new_password_changes_nothing(client, site):
    feed = client.subscribe(members_feed(site, "One"), credentials=LOGIN)

    answer = client.patch(f"/api/feeds/{feed['id']}", json={"credentials": LOGIN | {"password": "typo"}})

    assert problem(answer) == (502, "FEED_FETCH_FAILED")
    assert "user name and password" in answer.text
    assert client.data("/api/feeds") == [feed]
    assert client.refresh(feed)["not_modified"]


def test_credentials_are_added_replaced_and_removed(client, site):
    feed = client.subscribe(site.publish("One"))

    for credentials, cookie in (({"cookie": "a=1"}, "a=1"), ({"cookie": "a=2"}, "a=2"), (None, None)):
        changed = client.data(f"/api/feeds/{feed['id']}", "PATCH", {"credentials": credentials})
        client.refresh(feed)
        assert (changed["has_credentials"], site.seen[-1].headers.get("cookie")) == (bool(cookie), cookie)
        assert client.titles() == ["One"]


def test_credentials_that_cannot_be_sent_are_refused(client, site):
    for credentials in ({"headers": {"Host": "a"}}, {"cookie": "a\r\nb: c"}, {"username": "a:b"}):
        answer = client.post("/api/feeds", json={"feed_url": site.url(), "credentials": credentials})
        assert problem(answer) == (422, "VALIDATION_ERROR", "credentials"), credentials
    assert site.seen == []


def test_credentials_go_after_unsubscribing_even_if_favourites_stay(start_server, site):
    server = start_server()
    client = server.sign_in()
    feed = client.subscribe(members_feed(site, "One"), credentials=LOGIN)
    client.mark("One", is_favorite=True)
    client.data(f"/api/feeds/{feed['id']}", "DELETE")

    server.skip(DAY + 1)
    server.keep_house()

    assert (server.query(select(feeds.c.credentials)), client.titles()) == ([(None,)], ["One"])
