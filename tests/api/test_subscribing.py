"""Following a feed, changing the subscription, and leaving it."""

from tests.formats.tables import cases
from tests.support.client import problem
from tests.support.site import Reply, item, rss

MISSING = 2**40


def change(client, feed, **fields):
    return client.data(f"/api/feeds/{feed['id']}", "PATCH", fields)


def test_subscribing_answers_with_the_feed_once_its_articles_are_stored(client, site):
    news = client.category("News")

    answer = client.post(
        "/api/feeds",
        json={"feed_url": site.publish("One", "Two", title="Harbour"), "category_id": news["id"]},
    )

    feed = answer.json()["data"]
    expected = {
        "name": "Harbour",
        "feed_url": site.url(),
        "site_url": site.url("/"),
        "category": {"id": news["id"], "name": "News"},
        "is_active": True,
        "favicon_url": None,
        "has_credentials": False,
        "last_error": None,
    }
    assert (answer.status_code, {key: feed[key] for key in expected}) == (201, expected)
    assert feed["last_checked_at"] == feed["last_success_at"] < feed["next_check_at"]
    assert client.data("/api/feeds") == [feed] == [client.data(f"/api/feeds/{feed['id']}")]
    assert client.titles() == ["Two", "One"]
    assert len(site.seen) == 1


def test_refused_bodies_fetch_nothing(server, client, site):
    url, foreign = site.publish("One"), server.sign_in().category("Theirs")
    table = {
        "no-address": ({}, (422, "VALIDATION_ERROR", "feed_url")),
        "blank-address": ({"feed_url": " "}, (422, "VALIDATION_ERROR", "feed_url")),
        "another-scheme": ({"feed_url": url.replace("http", "ftp")}, (422, "VALIDATION_ERROR", "feed_url")),
        "long-address": ({"feed_url": url + "x" * 2_048}, (422, "VALIDATION_ERROR", "feed_url")),
        "blank-name": ({"feed_url": url, "name": ""}, (422, "VALIDATION_ERROR", "name")),
        "unknown-field": ({"feed_url": url, "colour": 1}, (422, "VALIDATION_ERROR", "colour")),
        "category-as-text": ({"feed_url": url, "category_id": "1"}, (422, "VALIDATION_ERROR", "category_id")),
        "foreign-category": ({"feed_url": url, "category_id": foreign["id"]}, (404, "CATEGORY_NOT_FOUND")),
    }

    for case, (body, expected) in table.items():
        assert problem(client.post("/api/feeds", json=body)) == expected, case
    assert (client.data("/api/feeds"), site.seen) == ([], [])


def test_no_spelling_of_an_address_is_followed_twice(client, site):
    url = site.publish("One")
    client.subscribe(url)

    for spelling in (url, f" {url}\n", f"{url}#top", url.replace("http", "HTTP"), f"feed:{url}"):
        answer = client.post("/api/feeds", json={"feed_url": spelling})
        assert problem(answer) == (409, "FEED_ALREADY_EXISTS"), spelling
    assert len(site.seen) == 1


@cases(
    ("title", "given", "at_first", "later"),
    {
        "follows-the-feed": ("Old", None, "Old", "New"),
        "own-name-stays": ("Old", " Mine ", "Mine", "Mine"),
        "no-title": ("", None, "{host}", "New"),
    },
)
def test_name(client, site, title, given, at_first, later):
    feed = client.subscribe(site.publish("One", title=title), name=given)
    site.publish("One", title="New")

    assert feed["name"] == at_first.format(host=site.origin.removeprefix("http://"))
    assert client.refresh(feed)["feed"]["name"] == client.article("One")["feed"]["name"] == later
    assert change(client, feed, name=None)["name"] == "New"


def test_a_feed_with_no_items_can_be_followed(client, site):
    feed = client.subscribe(site.publish())
    site.publish("First")

    assert client.refresh(feed)["imported_articles"] == 1


def test_list_is_sorted_and_filtered(client, site):
    news = client.category("News")
    client.subscribe(site.publish(path="/1", title="zulu"), category_id=news["id"])
    paused = client.subscribe(site.publish(path="/2", title="Écho"), category_id=news["id"])
    client.subscribe(site.publish(path="/3", title="alpha"))
    change(client, paused, is_active=False)

    def names(**filters):
        return [feed["name"] for feed in client.data("/api/feeds", **filters)]

    assert names() == ["alpha", "Écho", "zulu"]
    assert names(category_id=news["id"]) == ["Écho", "zulu"]
    assert (names(active="true"), names(active="0")) == (["alpha", "zulu"], ["Écho"])
    assert problem(client.get("/api/feeds?active=maybe")) == (422, "VALIDATION_ERROR", "active")
    assert problem(client.get(f"/api/feeds?category_id={MISSING}")) == (404, "CATEGORY_NOT_FOUND")


def test_refused_changes_change_nothing(client, site):
    feed = client.subscribe(site.publish("One"))
    elsewhere = site.publish("Other", path="/other")
    table = {
        "empty": ({}, (422, "VALIDATION_ERROR", "body")),
        "unknown-field": ({"name": "A", "colour": 1}, (422, "VALIDATION_ERROR", "colour")),
        "blank-name": ({"name": " ", "feed_url": elsewhere}, (422, "VALIDATION_ERROR", "name")),
        "active-as-number": ({"is_active": 0}, (422, "VALIDATION_ERROR", "is_active")),
        "long-icon": ({"icon": "x" * 17}, (422, "VALIDATION_ERROR", "icon")),
        "icon-without-host": ({"icon": "http://"}, (422, "VALIDATION_ERROR", "icon")),
        "no-such-category": ({"name": "A", "category_id": MISSING}, (404, "CATEGORY_NOT_FOUND")),
        "no-address": ({"feed_url": ""}, (422, "VALIDATION_ERROR", "feed_url")),
        "dead-address": ({"name": "A", "feed_url": site.url("/none")}, (502, "FEED_FETCH_FAILED")),
    }

    for case, (body, expected) in table.items():
        assert problem(client.patch(f"/api/feeds/{feed['id']}", json=body)) == expected, case
    assert client.data("/api/feeds") == [feed]


def test_articles_follow_their_feed_to_another_category(client, site):
    news, art = client.category("News"), client.category("Art")
    feed = client.subscribe(site.publish(*(f"Post {n}" for n in range(520))), category_id=news["id"])

    assert change(client, feed, category_id=art["id"])["category"]["name"] == "Art"

    assert client.titles(category_id=news["id"]) == []
    assert client.titles(category_id=art["id"], page=6)[-1] == "Post 0"
    client.assert_counts_add_up()


def test_a_paused_feed_brings_nothing_until_it_is_resumed(server, client, site):
    other = server.sign_in()
    feed, theirs = client.subscribe(site.publish("One")), other.subscribe(site.url())

    assert change(client, feed, is_active=False)["next_check_at"] is None
    assert problem(client.post(f"/api/feeds/{feed['id']}/refresh")) == (409, "FEED_DISABLED")
    assert client.data("/api/feeds/refresh", "POST") == {"results": []}
    site.publish("One", "Two")
    other.refresh(theirs)
    assert client.titles() == ["One"]

    change(client, feed, is_active=True)
    assert client.titles() == ["Two", "One"]
    assert len(site.seen) == 2


def test_many_feeds_change_at_once_and_foreign_ids_are_passed_over(server, client, site):
    news, other = client.category("News"), server.sign_in()
    ids = [client.subscribe(site.publish(name, path=f"/{name}"))["id"] for name in "AB"]
    theirs = other.subscribe(site.url("/A"))
    everyones = {"ids": [*ids, theirs["id"]]}

    changed = client.data("/api/feeds", "PATCH", everyones | {"category_id": news["id"], "is_active": False})
    assert [(feed["category"]["name"], feed["is_active"]) for feed in changed] == [("News", False)] * 2
    client.data("/api/feeds/unsubscribe", "POST", everyones)
    assert client.titles() == []
    assert [feed["id"] for feed in client.data("/api/feeds/restore", "POST", everyones)] == ids

    assert sorted(client.titles(category_id=news["id"])) == ["A", "B"]
    assert other.data("/api/feeds") == [theirs]
    assert problem(client.post("/api/feeds/unsubscribe", json={"ids": [theirs["id"]]}))[0] == 404


def test_statistics(client, site):
    feed = client.subscribe(site.publish("One", "Two"))
    client.mark("One", is_read=True)

    assert client.data("/api/feeds/statistics") == [
        {"feed_id": feed["id"], "total": 2, "unread": 1, "last_post_at": "2024-03-01T10:00:00Z"}
    ]


def test_a_second_subscriber_gets_the_current_items_from_what_is_stored(server, client, site):
    feed = client.subscribe(site.publish("Dropped", "Kept"), name="Secret name")
    site.publish(item("Kept", hour=1), item("Fresh", hour=2))
    client.refresh(feed)
    client.mark("Kept", is_read=True, is_favorite=True)
    site["/feed"], other = Reply(status=500), server.sign_in()

    theirs = other.subscribe(site.url())

    assert (theirs["name"], len(site.seen)) == ("A feed", 2)
    assert [(a["title"], a["is_read"], a["is_favorite"]) for a in other.articles()] == [
        ("Fresh", False, False),
        ("Kept", False, False),
    ]
    assert other.found("dropped") == []


def test_one_fetch_serves_every_subscriber(server, client, site):
    other = server.sign_in()
    feed, theirs = client.subscribe(site.publish("One")), other.subscribe(site.url())
    site.publish("One", "Two")

    client.refresh(feed)
    other.data(f"/api/feeds/{theirs['id']}", "DELETE")
    assert (client.titles(), other.titles()) == (["Two", "One"], [])
    other.data("/api/feeds/restore", "POST", {"ids": [theirs["id"]]})

    assert (other.titles(), len(site.seen)) == (["Two", "One"], 2)


def test_changing_the_address_moves_one_subscription_and_repeats_nothing(server, client, site, other_site):
    other = server.sign_in()
    feed = client.subscribe(site.publish("One", "Two"))
    other.subscribe(site.url())
    client.mark("One", is_read=True)

    moved = change(client, feed, feed_url=other_site.publish("One", "Two", "Three"))

    assert (moved["id"], moved["feed_url"]) == (feed["id"], other_site.url())
    assert (client.titles(), client.titles(filter="read")) == (["Three", "Two", "One"], ["One"])
    assert [theirs["feed_url"] for theirs in other.data("/api/feeds")] == [site.url()]
    assert other.titles() == ["Two", "One"]
    client.assert_counts_add_up()


@cases("is_paused", {"then-paused": False, "while-paused": True})
def test_resuming_after_a_change_of_address_repeats_nothing(client, site, other_site, is_paused):
    feed = client.subscribe(site.publish("One", "Two"))
    change(client, feed, is_active=not is_paused)

    change(client, feed, feed_url=other_site.publish("One", "Two"))
    change(client, feed, is_active=False)
    change(client, feed, is_active=True)

    assert client.titles() == ["Two", "One"]


def test_the_address_cannot_change_to_one_that_is_followed(client, site):
    feed = client.subscribe(site.publish("One"))
    taken = client.subscribe(site.publish("Two", path="/two"))["feed_url"]

    answer = client.patch(f"/api/feeds/{feed['id']}", json={"feed_url": taken})

    assert problem(answer) == (409, "FEED_ALREADY_EXISTS")


def test_another_users_feed_is_missing(server, client, site):
    site["/feed"] = rss("One")
    path = f"/api/feeds/{server.sign_in().subscribe(site.url())['id']}"
    client.subscribe(site.url())

    for answer in (
        client.get(path),
        client.patch(path, json={"name": "Mine"}),
        client.patch(path, json={"feed_url": site.url("/other")}),
        client.post(f"{path}/refresh"),
        client.delete(path),
    ):
        assert problem(answer) == (404, "FEED_NOT_FOUND"), answer.request
    assert len(site.seen) == 1
