"""A form with an `owner` is also a feed."""

import json

import pytest
from selectolax.lexbor import LexborHTMLParser

from leafpost.domain.clock import DAY
from tests.support.client import PASSWORD, problem
from tests.support.forms import CONTACT, NO_MAIL, form, forms_config
from tests.support.moving import exported, imported


@pytest.fixture
def gateway(start_server, tmp_path):
    forms = form(owner="Olga"), form("other", type="contact", path="/other", owner="later")
    return start_server(**forms_config(tmp_path, NO_MAIL, *forms))


@pytest.fixture
def owner(gateway):
    gateway.run(gateway.features.users.add("olga", PASSWORD))
    return gateway.sign_in("olga")


def submit(gateway, *names, path="/forms/contact", **fields):
    for name in names:
        assert gateway.stranger().post(path, json=CONTACT | {"name": name} | fields).status_code == 200


def authors(client):
    return sorted(article["author"] for article in client.articles())


def feed_path(client):
    (feed,) = client.data("/api/feeds")
    return f"/api/feeds/{feed['id']}"


def test_a_message_is_an_article_for_the_owner_alone(gateway, owner):
    typed, other = '<img src=x onerror="a()"> &amp; zebra', gateway.sign_in()

    submit(gateway, "<b>Ann</b>", message=f"{typed}\nTwo", **{"<i>": typed})
    submit(gateway, "Bob", path="/other")

    article = owner.article("New message from <b>Ann</b> (contact)")
    page = LexborHTMLParser(article["content"])
    assert (page.css_first("p").text(separator="\n"), page.css("img, b, i")) == (f"{typed}\nTwo", [])
    assert (authors(owner), len(owner.found("zebra"))) == (["<b>Ann</b>"], 1)
    assert (other.articles(), other.found("zebra"), other.data("/api/feeds")) == ([], [], [])
    assert other.get(f"/api/articles/{article['id']}").status_code == 404
    assert other.post("/api/feeds", json={"feed_url": "leafpost:forms/contact"}).status_code == 422


def test_the_same_words_twice_are_two_unread_articles(gateway, owner):
    submit(gateway, "Ann", "Ann")

    assert [article["is_read"] for article in owner.articles()] == [False, False]
    owner.assert_counts_add_up()


def test_it_is_never_fetched(gateway, owner):
    submit(gateway, "Ann")
    owner.data(feed_path(owner), "PATCH", {"full_text": "always"})
    submit(gateway, "Bob")

    gateway.run(gateway.features.refreshing.poll_due(lambda: None))
    gateway.run(gateway.features.icons.fetch_due())
    owner.data(f"{feed_path(owner)}/refresh", "POST")
    owner.data("/api/feeds/refresh", "POST")
    saved = owner.mark("New message from Bob (contact)", is_saved=True)

    (feed,) = owner.data("/api/feeds")
    assert (feed["name"], feed["last_error"], authors(owner)) == ("contact", None, ["Ann", "Bob"])
    assert saved["page_status"] != "pending"


def test_its_address_is_fixed_and_not_in_opml(gateway, owner, site):
    submit(gateway, "Ann")
    site.publish("Item")
    path = feed_path(owner)

    for change in ({"feed_url": site.url()}, {"credentials": {"cookie": "a=b"}}):
        assert problem(owner.patch(path, json=change))[::2] == (422, "feed_url")

    assert owner.data(path, "PATCH", {"feed_url": "leafpost:forms/contact", "name": "Post"})["name"] == "Post"
    opml = owner.get("/api/opml/export")
    assert (opml.status_code, "<outline" in opml.text) == (200, False)


def test_resuming_brings_what_came_during_the_pause(gateway, owner):
    submit(gateway, "Ann")
    owner.data(feed_path(owner), "PATCH", {"is_active": False})
    submit(gateway, "Bob")
    assert authors(owner) == ["Ann"]

    owner.data(feed_path(owner), "PATCH", {"is_active": True})

    assert authors(owner) == ["Ann", "Bob"]


@pytest.mark.parametrize("kept", [[], ["Ann"]], ids=["nothing-kept", "a-favourite"])
def test_after_unsubscribing_it_returns_once_undo_has_run_out(gateway, owner, kept):
    submit(gateway, "Ann", "Bob")
    owner.mark("New message from Ann (contact)", is_favorite=bool(kept))
    owner.data(feed_path(owner), "DELETE")
    submit(gateway, "Cy")
    assert (owner.data("/api/feeds"), authors(owner)) == ([], kept)

    gateway.skip(DAY + 1)
    gateway.keep_house()
    submit(gateway, "Di")

    owner = gateway.sign_in("olga")
    assert (len(owner.data("/api/feeds")), authors(owner)) == (1, [*kept, "Di"])
    owner.assert_counts_add_up()


def test_the_full_export_round_trips(gateway, owner):
    submit(gateway, "Ann", "Ann", "Bob", message="<One>\nTwo")
    owner.mark("New message from Bob (contact)", is_favorite=True, labels=["Reply"])
    archive, members = owner.get("/api/exports/full").content, exported(owner)
    assert json.loads(members["subscriptions.jsonl"])["needs_credentials"] is False
    gateway.run(gateway.features.users.add("later", PASSWORD))
    heir = gateway.sign_in("later")

    for client in (heir, heir, owner):
        job = imported(client, archive)
        assert (job["status"], authors(client)) == ("done", ["Ann", "Ann", "Bob"]), job

    again = exported(heir)
    assert all(again[name] == members[name] for name in ("subscriptions.jsonl", "articles.jsonl"))
    submit(gateway, "Cy")
    assert (len(authors(owner)), len(authors(heir))) == (4, 3)


def test_a_restored_feed_takes_the_new_messages(gateway, owner, start_server, tmp_path):
    submit(gateway, "Ann")
    archive = owner.get("/api/exports/full").content
    gateway.run(gateway.features.users.add("heir", PASSWORD))
    moved = start_server(**forms_config(tmp_path, NO_MAIL, form(owner="heir")))
    heir = moved.sign_in("heir")
    imported(heir, archive)

    submit(moved, "Ann")

    assert (len(heir.data("/api/feeds")), authors(heir)) == (1, ["Ann", "Ann"])
