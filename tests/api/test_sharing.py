import logging

import feedparser
import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.client import problem
from tests.support.sharing import publish, share_path, shared_titles
from tests.support.site import item


def share_two(client, site):
    client.subscribe(site.publish("One", "Two", "Unlabelled"), full_text="never")
    client.mark("One", labels=["Tea"])
    client.mark("Two", labels=["Tea", "Other"])
    return publish(client)


@pytest.fixture
def share(client, site):
    return share_two(client, site)


@pytest.fixture
def visitor(server):
    return server.stranger()


def statuses(visitor, share):
    return [visitor.get(share[name]).status_code for name in ("url", "feed_url")]


def test_the_page_and_the_feed_have_titles_links_and_excerpts(client, site, share, visitor):
    page, feed = visitor.get(share["url"]), feedparser.parse(visitor.get(share["feed_url"]).content)

    expected = [(name, site.url(f"/posts/{name.lower()}"), f"All about {name}.") for name in ("Two", "One")]
    assert [
        (each.css_first("a").text(), each.css_first("a").attributes["href"], each.css("p")[1].text())
        for each in LexborHTMLParser(page.text).css("article")
    ] == expected
    assert (feed.bozo, feed.version, feed.feed.title, feed.feed.link) == (
        False,
        "atom10",
        "Tea",
        share["url"],
    )
    assert [(e.title, e.link, LexborHTMLParser(e.summary).text().strip()) for e in feed.entries] == expected
    assert client.user["username"] not in page.text + str(feed)
    assert "Other" not in page.text
    assert (page.headers["referrer-policy"], page.headers["x-robots-tag"]) == (
        "no-referrer",
        "noindex, nofollow",
    )
    assert page.headers["content-security-policy"].startswith("default-src 'none'")
    assert "set-cookie" not in page.headers
    assert client.data("/api/shares") == [share]
    assert [label["share_status"] for label in client.data("/api/labels")] == ["published", "private"]


def test_everyones_words_stay_text(client, site, visitor):
    odd = '<script>x</script> & "]]>'
    client.subscribe(site.publish("One"), full_text="never")
    article = client.mark("One", labels=[odd], title=odd)
    client.data(f"/api/articles/{article['id']}/highlights", "POST", {"quote": odd, "note": odd})
    share = publish(client, odd, shows_highlights=True, shows_notes=True)

    page = LexborHTMLParser(visitor.get(share["url"]).text)
    feed = feedparser.parse(visitor.get(share["feed_url"]).content, sanitize_html=False)

    assert [node.text() for node in page.css("h1, h2 a, mark, .note, script")] == [odd] * 4
    assert (feed.feed.title, feed.entries[0].title) == (odd, odd)
    assert [node.text() for node in LexborHTMLParser(feed.entries[0].summary).css("mark, script")] == [odd]


def test_highlights_and_notes_show_only_if_chosen(client, share, visitor):
    path = f"/api/articles/{client.article('One')['id']}/highlights"
    client.data(path, "POST", {"quote": "QUOTED", "prefix": "BEFORE", "note": "NOTED"})
    client.data(path, "POST", {"quote": "", "note": "OVERALL"})

    for options, expected in [
        ({"shows_highlights": True}, ["QUOTED"]),
        ({"shows_notes": True}, ["NOTED", "OVERALL"]),
        ({"shows_highlights": True, "shows_notes": True}, ["QUOTED", "NOTED", "OVERALL"]),
        ({}, []),
    ]:
        assert publish(client, **options)["url"] == share["url"]
        for text in (visitor.get(share["url"]).text, visitor.get(share["feed_url"]).text):
            assert [word for word in ("QUOTED", "BEFORE", "NOTED", "OVERALL") if word in text] == expected


def test_the_feed_changes_only_with_what_it_shows(start_server, site):
    server = start_server()
    client, visitor = server.sign_in(), server.stranger()
    share = share_two(client, site)
    known = {"If-None-Match": visitor.head(share["feed_url"]).headers["etag"]}
    server.skip(2)
    client.mark("One", is_read=True, is_favorite=True)
    assert visitor.get(share["feed_url"], headers=known).status_code == 304

    client.mark("One", labels=[])
    assert visitor.get(share["feed_url"], headers=known).status_code == 200
    client.mark("One", labels=["Tea"])
    assert shared_titles(visitor, share) == ["One", "Two"]


def test_leafpost_subscribes_by_the_page_and_follows_a_new_address(server, client, share):
    friend = server.sign_in()
    assert share["feed_url"] in friend.post("/api/feed-discovery", json={"url": share["url"]}).text
    feed = friend.subscribe(share["feed_url"], full_text="never")
    renewed = client.data(f"{share_path(client)}/renew", "POST")
    client.mark("Unlabelled", labels=["Tea"])

    friend.data(f"/api/feeds/{feed['id']}", "PATCH", {"feed_url": renewed["feed_url"]})

    assert (feed["name"], sorted(friend.titles())) == ("Tea", ["One", "Two", "Unlabelled"])


@pytest.mark.parametrize("how", ["revoked", "renewed", "label-deleted", "banned", "user-deleted"])
def test_an_address_ends_at_once(server, client, share, visitor, how):
    path, features = share_path(client), server.features
    assert statuses(visitor, share) == [200, 200]

    {
        "revoked": lambda: client.data(path, "DELETE"),
        "renewed": lambda: client.data(f"{path}/renew", "POST"),
        "label-deleted": lambda: client.data(path.removesuffix("/share"), "DELETE"),
        "banned": lambda: server.run(features.users.set_banned(client.user["id"], True)),
        "user-deleted": lambda: server.run(features.erasure.erase(client.user["id"])),
    }[how]()

    assert statuses(visitor, share) == [404, 404]


def test_a_revoked_address_does_not_come_back(client, share, visitor):
    client.data(share_path(client), "DELETE")
    assert problem(client.post(f"{share_path(client)}/renew")) == (404, "SHARE_NOT_FOUND")

    again = publish(client)

    assert (statuses(visitor, share), statuses(visitor, again)) == ([404, 404], [200, 200])


def test_wrong_addresses_are_404_and_no_token_is_logged(share, visitor, caplog):
    caplog.set_level(logging.INFO, "leafpost")
    url = share["url"]
    wrong = [
        url[:-1],
        "/shared",
        "/shared/x",
        "/shared?token=%00",
        f"{url}&before=x",
        f"{url}&before={2**64}-1",
    ]

    assert [visitor.get(address).status_code for address in (url, *wrong)] == [200] + [404] * 6
    ours = [vars(record) for record in caplog.records if record.name.startswith("leafpost")]
    assert "/shared" in [record.get("path") for record in ours]
    assert url.partition("=")[2] not in str(ours)


def test_the_page_is_in_its_owners_language_or_else_the_visitors(client, share, visitor):
    def language(accepted):
        page = visitor.get(share["url"], headers={"Accept-Language": accepted})
        return LexborHTMLParser(page.text).css_first("html").attributes["lang"]

    assert [language("de, fr-CH;q=0.9, en;q=0.8"), language("de")] == ["fr", "en"]
    client.data("/api/modules/appearance", "PATCH", {"revision": 0, "config": {"language": "fr"}})
    assert language("en") == "fr"


def test_pages_skip_nothing_and_look_only_so_far(client, site, visitor):
    withheld = [item(f"W{n}", link=f"/w?token={n}", hour=n) for n in range(100, 600)]
    client.subscribe(site.publish(*(f"P{n}" for n in range(51)), *withheld), full_text="never")
    ids = [article["id"] for page in range(1, 7) for article in client.articles(page=page)]
    client.data("/api/articles", "PATCH", {"ids": ids, "add_labels": ["Tea"]})

    pages, address = [], publish(client)["url"]
    while address:
        page = LexborHTMLParser(visitor.get(address).text)
        pages.append([title.text(strip=True) for title in page.css("h2")])
        address = (older := page.css_first("[rel=next]")) and older.attributes["href"]

    assert pages == [[], [f"P{n}" for n in range(50, 0, -1)], ["P0"]]


def test_visits_are_limited(start_server):
    visitor = start_server(RATE_LIMITER_ENABLED="true").stranger()

    assert 429 in (visitor.get("/shared?token=x").status_code for _ in range(300))
