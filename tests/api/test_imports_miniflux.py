import base64

import pytest
from sqlalchemy import select

from leafpost.domain.clock import MINUTE
from leafpost.schema.infra import job_inputs
from leafpost.schema.library import links
from leafpost.worker.worker import job_handlers
from tests.support.client import problem
from tests.support.imports import ended, result
from tests.support.miniflux import TOKEN, Miniflux, at_hour
from tests.support.replies import Stalled
from tests.support.site import Reply, item


@pytest.fixture
def miniflux(other_site):
    return Miniflux(other_site)


def start(client, miniflux, **login):
    return client.post("/api/imports/miniflux", json={"url": miniflux.url, **(login or {"token": TOKEN})})


def pull(client, miniflux, **login):
    return ended(client, start(client, miniflux, **login))


def states(client):
    return {each["title"]: (each["is_read"], each["is_favorite"]) for each in client.articles()}


def test_entries_keep_their_states_through_later_polls(server, client, site, miniflux):
    listed = [item("Forgotten", hour=1), item("Read", hour=2), item("Unread", hour=3), item("Newer", hour=9)]
    feed = miniflux.feed(site.publish(*listed), "My name", "News", checked_at=at_hour(5))
    miniflux.entry(feed, "Old", 0, starred=True, tags=["history"])
    miniflux.entry(feed, "Read", 2, status="read", starred=True)
    miniflux.entry(feed, "Unread", 3)
    expected = {
        "Old": (False, True),
        "Forgotten": (True, False),
        "Read": (True, True),
        "Unread": (False, False),
        "Newer": (False, False),
    }

    job = pull(client, miniflux)

    assert (job["result"], job["done"], job["total"]) == (result(imported=3, feeds=1), 4, 4)
    assert states(client) == expected
    (subscription,) = client.data("/api/feeds")
    assert (subscription["name"], subscription["category"]["name"]) == ("My name", "News")
    old = client.article("Old")
    assert (old["content"], old["feed"]["id"]) == ("<p>Miniflux's copy of Old.</p>", subscription["id"])
    other = server.sign_in()
    other.subscribe(site.url())
    assert states(other) == dict.fromkeys(("Forgotten", "Read", "Unread", "Newer"), (False, False))

    site.publish(item("Old", hour=0), *listed)
    client.refresh(subscription)
    before = sorted(server.query(select(links)))
    again = pull(client, miniflux, username="admin", password="secret")

    assert again["result"] == result(duplicates=4)
    assert (len(client.articles()), states(client)) == (5, expected)
    assert sorted(server.query(select(links))) == before
    client.assert_counts_add_up()


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        pytest.param('<guid isPermaLink="false">7</guid><description>Hi</description>', "Made up", id="guid"),
        pytest.param("<title>Hi</title>", "Hi", id="title"),
    ],
)
def test_an_item_is_known_although_miniflux_made_up_what_it_lacks(client, site, miniflux, markup, title):
    feed = miniflux.feed(site.publish(f"<item>{markup}</item>"))
    miniflux.entry(feed, title, 4, guid="7", url=site.origin, status="read")

    pull(client, miniflux)

    assert [(each["title"], each["is_read"]) for each in client.articles()] == [("Hi", True)]


@pytest.mark.parametrize("answer", [Reply(status=410), Reply(status=500), "<html>For sale</html>"])
def test_a_dead_feed_keeps_its_subscription_and_entries(client, site, miniflux, answer):
    site["/feed"] = answer
    feed = miniflux.feed(site.url())
    miniflux.entry(feed, "Dated", 0, status="read")
    miniflux.entry(feed, "Undated", 1, status="read")

    job = pull(client, miniflux)

    assert (job["result"], job["report"][0]["status"]) == (result(imported=2, feeds=1), "unreachable")
    site.publish(item("Dated", hour=0), item("Undated"), item("Back", hour=2))
    client.refresh(client.data("/api/feeds")[0])
    assert (client.titles(), client.titles(filter="unread")) == (["Back", "Undated", "Dated"], ["Back"])


@pytest.mark.parametrize(
    ("settings", "carried", "message"),
    [
        pytest.param({"disabled": True}, {"is_active": False, "full_text": "auto"}, None, id="paused"),
        pytest.param(
            {"crawler": True, "scraper_rules": "div.body"},
            {"full_text": "always", "selector": "div.body"},
            None,
            id="crawler",
        ),
        pytest.param(
            {"scraper_rules": "main"}, {"full_text": "never", "selector": "main"}, None, id="no-crawler"
        ),
        pytest.param(
            {"scraper_rules": "[[", "rewrite_rules": "nl2br", "user_agent": "Me", "fetch_via_proxy": True},
            {"selector": None},
            "Not carried over: rewrite rules, user agent, proxy, scraper rules.",
            id="left-out",
        ),
    ],
)
def test_a_feeds_settings(client, site, miniflux, settings, carried, message):
    miniflux.feed(site.publish(), **settings)

    (line,) = pull(client, miniflux)["report"]

    (feed,) = client.data("/api/feeds")
    assert ({name: feed[name] for name in carried}, line["message"]) == (carried, message)


def test_a_feed_keeps_its_credentials(client, site, miniflux):
    miniflux.feed(site.publish(), username="ada", password="hush", cookie="id=1")

    job = pull(client, miniflux)
    client.refresh(client.data("/api/feeds")[0])

    sent = site.requests()[-1].headers
    assert (sent["authorization"], sent["cookie"]) == ("Basic YWRhOmh1c2g=", "id=1")
    assert "x-auth-token" not in sent
    assert "hush" not in str(job)


def test_media_get_their_own_addresses_back(client, site, miniflux):
    def proxied(path):
        return (
            f"{miniflux.url}/proxy/{'s' * 43}=/{base64.urlsafe_b64encode(site.url(path).encode()).decode()}"
        )

    enclosure = {"url": proxied("/a.mp3"), "mime_type": "audio/mpeg", "size": 9}
    content = f'<p>Hear <a href="{proxied("/b.mp3")}">this</a><script>x()</script></p>'
    miniflux.entry(miniflux.feed(site.publish()), "Show", 0, content=content, enclosures=[enclosure])

    pull(client, miniflux)

    article = client.article("Show")
    assert [(each["url"], each["length"]) for each in article["enclosures"]] == [(site.url("/a.mp3"), 9)]
    assert site.url("/b.mp3") in article["content"]
    assert "x()" not in article["content"]


@pytest.mark.parametrize(
    ("path", "login", "refusal"),
    [
        pytest.param("", {"token": "wrong"}, (422, "VALIDATION_ERROR", "token"), id="wrong-key"),
        pytest.param("", {"username": "admin"}, (422, "VALIDATION_ERROR", "token"), id="no-secret"),
        pytest.param(
            "", {"username": "a", "password": "b"}, (422, "VALIDATION_ERROR", "password"), id="wrong-name"
        ),
        pytest.param("/blog", {"token": TOKEN}, (422, "NOT_MINIFLUX"), id="something-else"),
    ],
)
def test_a_wrong_login_is_refused_at_once(client, miniflux, path, login, refusal):
    miniflux.url += path

    assert problem(start(client, miniflux, **login)) == refusal
    assert client.data("/api/jobs") == []


def test_the_api_may_not_dial_a_private_address(start_server, miniflux, other_site):
    answer = start(start_server(FETCH_ALLOW_PRIVATE_NETWORKS="false").sign_in(), miniflux)

    assert "private network" in answer.json()["error"]["message"]
    assert other_site.seen == []


def test_a_pull_resumes_where_it_stopped(start_server, site, miniflux):
    first = start_server()
    name = first.add_user()
    feed = miniflux.feed(site.publish())
    for number in range(130):
        miniflux.entry(feed, f"Post {number}", number)
    with Stalled("") as slow:
        miniflux.before_entries = lambda after: after and slow(None)
        answer = start(first.sign_in(name), miniflux)
        slow.wait_until_asked()
        (given,) = first.query(select(job_inputs))
        assert TOKEN.encode() not in given.secret + given.data.encode()
        first.stop()
    asked = []
    miniflux.before_entries = asked.append

    server = start_server()
    server.skip(MINUTE)
    server.run(server.features.jobs.resume_abandoned(job_handlers(server.features)))

    job = ended(server.sign_in(name), answer)
    assert (job["result"], job["done"], asked) == (result(imported=130, feeds=1), 131, [101, 131])
    assert server.query(select(job_inputs)) == []
