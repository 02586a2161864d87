"""What a published label must never show, and what imports must not publish."""

import json

import pytest

from leafpost.features.feeds.local import LocalFeeds
from leafpost.features.library.delivery import Delivery
from leafpost.features.saving.queue import queue_full_text
from leafpost.formats.articles import prepare_article
from leafpost.formats.feeds.model import Item
from tests.support.imports import ended
from tests.support.miniflux import TOKEN, Miniflux
from tests.support.moving import imported
from tests.support.sharing import publish, share_path, shared_titles
from tests.support.site import Reply, item, page

WITHHELD = {"mail": 1, "credentials": 1, "secret_feed": 1, "secret_link": 2, "local_link": 0}
EVERYTHING = {"shows_highlights": True, "shows_notes": True}


def post_mail(server, client):
    features = server.features
    local = LocalFeeds(Delivery(queue_full_text, [], features.bus, server.now), features.bus, server.now)
    article = prepare_article(Item(title="Hush mail"), "<p>Hush</p>", "", has_usable_guid=False)

    async def post():
        await features.db.write(local.post, client.user["id"], "letters/ann", "Ann", article)

    server.run(post())


@pytest.fixture
def mixed(server, client, site):
    """A label with one public article, and one of each private kind. All that is private says "Hush"."""
    with_password = site.url("/hush").replace("://", "://ann:pw@")
    links = item("Hush password", link=with_password), item("Hush key", link="/hush?access_token=1")
    client.subscribe(site.publish("Public", *links), full_text="never")
    feeds = [
        client.subscribe(
            site.publish("Hush cookie", path="/members"), credentials={"cookie": "a=b"}, full_text="never"
        ),
        client.subscribe(site.publish("Hush address", path="/k3v9x0qpl2m7zt4a"), full_text="never"),
    ]
    post_mail(server, client)
    ids = [article["id"] for article in client.articles()]
    client.data("/api/articles", "PATCH", {"ids": ids, "add_labels": ["Tea"]})
    return feeds


def assert_only_the_public_one_shows(server, client):
    share, visitor = publish(client, **EVERYTHING), server.stranger()
    assert (share["shown"], share["withheld"]) == (1, WITHHELD)
    assert shared_titles(visitor, share) == ["Public"]
    assert "hush" not in (visitor.get(share["url"]).text + visitor.get(share["feed_url"]).text).lower()


def moved_in(server, client):
    other = server.sign_in()
    assert imported(other, client.get("/api/exports/full").content)["result"]["failed"] == 0
    return other


def test_private_articles_stay_so_whatever_is_done_to_them(server, client, mixed):
    assert client.data(share_path(client))["withheld"] == WITHHELD
    assert_only_the_public_one_shows(server, client)

    for article in client.articles():
        if article["title"] != "Public":
            path = f"/api/articles/{article['id']}"
            client.data(path, "PATCH", {"is_saved": True, "title": "Hush, retitled"})
            client.data(f"{path}/highlights", "POST", {"quote": "Hush", "note": "Hush"})
    assert_only_the_public_one_shows(server, client)

    client.data("/api/feeds/unsubscribe", "POST", {"ids": [feed["id"] for feed in client.data("/api/feeds")]})
    assert_only_the_public_one_shows(server, client)
    assert_only_the_public_one_shows(server, moved_in(server, client))


def test_they_stay_private_when_their_feeds_become_public(server, client, site, mixed):
    with_cookie, with_secret = mixed
    client.data(f"/api/feeds/{with_cookie['id']}", "PATCH", {"credentials": None})
    site["/k3v9x0qpl2m7zt4a"] = Reply(status=301, headers={"Location": site.publish("Later", path="/open")})
    client.refresh(with_secret)

    assert client.data(f"/api/feeds/{with_secret['id']}")["feed_url"] == site.url("/open")
    assert_only_the_public_one_shows(server, client)
    assert_only_the_public_one_shows(server, moved_in(server, client))


@pytest.mark.parametrize("way", ["new-page", "over-a-feeds-item", "content", "excerpt"])
def test_text_that_the_server_did_not_fetch_is_left_out(server, client, site, way):
    html, url = page("Minutes", "Hush.", "Hush again.").body, site.url("/posts/minutes")
    if way == "over-a-feeds-item":
        client.subscribe(site.publish("Minutes"), full_text="never")
    if way == "excerpt":
        imported(client, f"url,title,excerpt\n{url},Minutes,Hush.\n".encode())
    elif way == "content":
        entry = {"url": url, "title": "Minutes", "is_archived": 0, "is_starred": 0, "content": "<p>Hush.</p>"}
        imported(client, json.dumps([entry]).encode())
    else:
        client.save(url, html=html)
    article = client.mark("Minutes", labels=["Tea"])
    client.data(f"/api/articles/{article['id']}/highlights", "POST", {"quote": "Hush."})
    assert "Hush" in article["summary"]

    for owner in (client, moved_in(server, client)):
        share, visitor = publish(owner, **EVERYTHING), server.stranger()
        assert (share["shown"], share["without_text"], shared_titles(visitor, share)) == (1, 1, ["Minutes"])
        assert "Hush" not in visitor.get(share["url"]).text + visitor.get(share["feed_url"]).text


@pytest.mark.parametrize(
    ("path", "settings", "reason"),
    [
        pytest.param("/feed", {"cookie": "a=b"}, "credentials", id="cookie"),
        pytest.param("/feed", {"cookie": "a=b\nc"}, "credentials", id="cookie-that-is-left-out"),
        pytest.param("/moved?token=1", {}, "secret_feed", id="secret-address-that-has-moved"),
    ],
)
def test_entries_of_a_private_miniflux_feed(server, client, site, other_site, path, settings, reason):
    site["/moved"] = site["/moved?token=1"] = Reply(status=301, headers={"Location": site.publish()})
    miniflux = Miniflux(other_site)
    miniflux.entry(miniflux.feed(site.url(path), **settings), "Hush", 0)
    ended(client, client.post("/api/imports/miniflux", json={"url": miniflux.url, "token": TOKEN}))
    client.mark("Hush", labels=["Tea"])

    share = publish(client)

    assert (share["withheld"][reason], shared_titles(server.stranger(), share)) == (1, [])


def test_a_restored_share_waits_for_its_owner(server, client, site):
    site["/page"] = page("A page")
    client.save(site.url("/page").replace("://", "://ann:pw@"), labels=["Tea"])
    old = publish(client, shows_highlights=True)

    other = moved_in(server, client)

    (restored,) = other.data("/api/shares")
    assert (restored["status"], restored["url"], restored["shows_highlights"]) == ("paused", None, True)
    new = publish(other)
    assert new["url"] != old["url"]
    assert shared_titles(server.stranger(), new) == ["A page"]
    assert "ann:" not in server.stranger().get(new["url"]).text


@pytest.mark.parametrize("kind", ["ours", "another-product's"])
def test_an_import_pauses_the_share_that_it_adds_to(server, client, site, kind):
    source = server.sign_in()
    source.save(site.url("/new"), title="New", labels=["tea"])
    csv = f"url,title,tags\n{site.url('/new')},New,tea\n".encode()
    export = source.get("/api/exports/full").content if kind == "ours" else csv
    for name in ("Tea", "Untouched"):
        client.data("/api/labels", "POST", {"name": name})
    share, visitor = publish(client), server.stranger()
    publish(client, "Untouched")

    imported(client, export)
    assert [each["status"] for each in client.data("/api/shares")] == ["paused", "published"]
    assert visitor.get(share["url"]).status_code == 404

    publish(client)
    imported(client, export)
    assert shared_titles(visitor, share) == ["New"]
