"""Feeds that move, and feeds that turn out to be one."""

from tests.formats.tables import cases
from tests.support.client import problem
from tests.support.replies import redirect, validated
from tests.support.site import opml, outline, rss


def addresses(client):
    return [feed["feed_url"] for feed in client.data("/api/feeds")]


@cases(
    ("first", "second", "kept"),
    {
        "301-and-308": (301, 308, "/last"),
        "301-then-302": (301, 302, "/middle"),
        "302-then-301": (302, 301, "/feed"),
        "303-and-307": (303, 307, "/feed"),
    },
)
def test_only_permanent_hops_move_a_feed(client, site, first, second, kept):
    feed = client.subscribe(site.publish("One"))
    client.mark("One", is_read=True)
    site["/feed"], site["/middle"] = redirect(first, "/middle"), redirect(second, "/last")
    site.publish("One", "Two", path="/last")

    assert client.refresh(feed)["feed"]["feed_url"] == site.url(kept)
    assert (client.titles(), client.titles(filter="read")) == (["Two", "One"], ["One"])


def test_a_move_to_something_that_is_no_feed_is_not_kept(client, site):
    feed = client.subscribe(site.publish("One"))
    site["/feed"], site["/parked"] = redirect(301, "/parked"), "<html><body>For sale</body></html>"

    assert problem(client.post(f"/api/feeds/{feed['id']}/refresh")) == (422, "INVALID_FEED")
    assert addresses(client) == [site.url()]


def test_subscribing_stores_the_new_address(client, site):
    site["/feed"] = redirect(301, site.publish("One", path="/new"))

    assert client.subscribe(site.url())["feed_url"] == site.url("/new")
    assert client.titles() == ["One"]


def test_the_old_address_of_a_followed_feed_is_a_duplicate_every_time(client, site):
    client.subscribe(site.publish("One", path="/new"))
    site["/feed"] = redirect(301, "/new")

    for _ in range(2):
        assert problem(client.post("/api/feeds", json={"feed_url": site.url()})) == (
            409,
            "FEED_ALREADY_EXISTS",
        )


def test_importing_both_addresses_at_once_follows_one_feed(client, site):
    outlines = []
    for number in range(6):
        site[f"/old{number}"] = redirect(301, site.publish(f"Post {number}", path=f"/new{number}"))
        outlines += [outline(site.url(f"/old{number}")), outline(site.url(f"/new{number}"))]

    counted = client.import_opml(opml(*outlines)).json()["data"]

    assert (counted["imported"], counted["duplicates"], counted["failed"]) == (6, 6, 0)
    assert sorted(addresses(client)) == [site.url(f"/new{number}") for number in range(6)]


def test_a_move_to_a_known_feed_merges_the_two(server, client, site, other_site):
    other = server.sign_in()
    feed = client.subscribe(site.publish("One", "Two"), name="Mine")
    client.mark("One", is_read=True)
    theirs = other.subscribe(other_site.publish("One", "Two", "Three"))
    site["/feed"] = redirect(301, other_site.url())

    moved = client.refresh(feed)["feed"]
    other_site.publish("One", "Two", "Three", "Four")
    other.refresh(theirs)

    assert (moved["id"], moved["name"], moved["feed_url"]) == (feed["id"], "Mine", other_site.url())
    assert client.titles() == other.titles() == ["Four", "Three", "Two", "One"]
    assert (client.titles(filter="read"), other.titles(filter="read")) == (["One"], [])
    client.assert_counts_add_up()


def test_a_user_who_follows_both_keeps_one_with_every_mark(client, site):
    old = client.subscribe(site.publish("One", "Two", "Three"))
    client.mark("One", is_read=True)
    client.mark("Two", is_favorite=True)
    client.subscribe(site.publish("One", "Two", "Three", "Four", path="/new"))
    site["/feed"] = redirect(308, "/new")

    client.refresh(old)

    assert addresses(client) == [site.url("/new")]
    assert client.titles() == ["Four", "Three", "Two", "One"]
    assert (client.titles(filter="read"), client.titles(filter="favorites")) == (["One"], ["Two"])
    client.assert_counts_add_up()


def test_a_merge_does_not_pause_the_feed_that_was_running(server, client, site):
    other = server.sign_in()
    old, theirs = client.subscribe(site.publish("One")), other.subscribe(site.url())
    client.data(f"/api/feeds/{old['id']}", "PATCH", {"is_active": False})
    client.subscribe(site.publish("One", path="/new"))
    site["/feed"] = redirect(301, "/new")

    other.refresh(theirs)

    assert [feed["is_active"] for feed in client.data("/api/feeds")] == [True]


def test_a_feed_cannot_plant_items_under_another_address(server, client, site, other_site):
    site["/feed"], other_site["/feed"] = validated(rss("Planted")), validated(rss("Real"))
    feed = client.subscribe(site.url())
    site["/feed"] = redirect(301, other_site.url())
    assert client.refresh(feed)["not_modified"]
    other = server.sign_in()

    other.subscribe(other_site.url())

    assert other.titles() == ["Real"]


def test_a_move_takes_over_an_address_that_failed_before(client, site):
    feed = client.subscribe(site.publish("One"))
    assert client.post("/api/feeds", json={"feed_url": site.url("/new")}).status_code == 502
    site["/feed"] = redirect(301, site.publish("One", path="/new"))

    assert client.refresh(feed)["feed"]["feed_url"] == site.url("/new")
    assert client.titles() == ["One"]
