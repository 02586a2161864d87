"""Unsubscribing and its Undo, retention, tombstones, and clearing away what nobody has."""

from sqlalchemy import func, select

from leafpost.domain.clock import DAY, HOUR
from leafpost.domain.errors import UnavailableError
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.library import articles, bodies, links
from tests.support.client import problem
from tests.support.replies import validated
from tests.support.site import item, rss


def rows(server, *tables):
    return [server.query(select(func.count()).select_from(table))[0][0] for table in tables]


def leave(client, feed):
    assert client.delete(f"/api/feeds/{feed['id']}").status_code == 204


def restore(client, feed):
    return client.post("/api/feeds/restore", json={"ids": [feed["id"]]})


def days_pass(server, days):
    server.skip(days * DAY + 1)
    server.keep_house()


def test_unsubscribing_hides_all_but_favourites_and_can_be_undone(client, site):
    feed = client.subscribe(site.publish("Read", "Kept", "Unread"), category_id=client.category("News")["id"])
    hidden = client.mark("Read", is_read=True)
    client.mark("Kept", is_favorite=True)
    before = client.articles()

    leave(client, feed)

    assert client.data("/api/feeds") == []
    assert client.titles() == client.titles(category="uncategorized") == client.found("about") == ["Kept"]
    assert client.article("Kept")["feed"] == {
        "id": feed["id"],
        "name": "A feed",
        "category": None,
        "site_url": site.url("/"),
        "is_followed": False,
    }
    for path in (f"/api/articles/{hidden['id']}", f"/api/feeds/{feed['id']}"):
        assert problem(client.get(path))[0] == 404
    client.assert_counts_add_up()

    assert restore(client, feed).json()["data"] == [feed]
    assert client.articles() == before
    client.assert_counts_add_up()


def test_a_day_later_only_favourites_are_left(start_server, site):
    server = start_server()
    client = server.sign_in()
    feed = client.subscribe(site.publish("Kept", *(f"Post {number}" for number in range(260))))
    client.data(f"/api/articles/{client.articles(order='oldest')[0]['id']}", "PATCH", {"is_favorite": True})
    leave(client, feed)

    days_pass(server, 0)
    assert rows(server, links) == [261]
    days_pass(server, 1)

    assert rows(server, links) == [1]
    assert problem(restore(client, feed)) == (404, "FEED_NOT_FOUND")
    assert client.article("Kept")["content"] == "<p>All about Kept.</p>"
    client.subscribe(site.url())
    counts = client.data("/api/counts")
    assert (counts["all"], counts["favorites"]) == (261, 1)
    client.assert_counts_add_up()


def test_a_subscription_that_moved_is_purged_like_any_other(start_server, site):
    server = start_server()
    client = server.sign_in()
    feed = client.subscribe(site.publish("Kept", "Purged"))
    client.mark("Kept", is_favorite=True)
    client.data(f"/api/feeds/{feed['id']}", "PATCH", {"feed_url": site.publish(path="/new")})
    leave(client, feed)

    days_pass(server, 1)

    assert rows(server, links) == [1]
    assert client.article("Kept")["content"] == "<p>All about Kept.</p>"


def test_a_feed_goes_with_its_last_subscriber(start_server, site):
    server = start_server()
    first, second = server.sign_in(), server.sign_in()
    site["/feed"] = validated(rss("One", "Two"))
    feed, theirs = first.subscribe(site.url()), second.subscribe(site.url())
    assert first.post("/api/feeds", json={"feed_url": site.url("/none")}).status_code == 502

    leave(first, feed)
    days_pass(server, 1)
    assert (second.found("about"), rows(server, feeds)) == (["Two", "One"], [1])
    leave(second, theirs)
    days_pass(server, 1)
    assert rows(server, feeds, subscriptions, articles, bodies, links) == [0] * 5

    first.subscribe(site.url())
    assert first.found("about") == ["Two", "One"]


def test_a_feed_that_is_being_followed_again_is_not_swept(start_server, site, monkeypatch):
    server = start_server()
    client = server.sign_in()
    site["/feed"] = validated(rss("One"))
    feed = client.subscribe(site.url())
    client.data(f"/api/feeds/{feed['id']}", "PATCH", {"feed_url": site.publish(path="/new")})
    server.skip(2 * DAY)
    db, scan = server.features.db, server.features.db.scan

    async def check_it_after_the_search(*work):
        monkeypatch.undo()
        found = await scan(*work)
        just_checked = feeds.update().values(checked_at=server.now())
        await db.write(lambda connection: connection.run(just_checked))
        return found

    monkeypatch.setattr(db, "scan", check_it_after_the_search)
    server.run(server.features.sweeping.unfollowed_feeds())

    assert server.query(select(feeds.c.etag).where(feeds.c.url == site.url())) == [('"1"',)]


def test_nothing_is_purged_by_default(start_server, site):
    server = start_server(SESSION_TTL="4000d")
    client = server.sign_in()
    client.subscribe(site.publish("One"))
    client.mark("One", is_read=True)

    days_pass(server, 3_000)

    assert client.titles() == ["One"]


def test_retention_takes_only_old_read_articles_and_they_do_not_come_back(start_server, site):
    server = start_server(RETENTION_DAYS="7")
    client = server.sign_in()
    titles = ["Listed", "Dropped", "Unread", "Favourite"]
    feed = client.subscribe(site.publish(*titles))
    for title in ("Listed", "Dropped", "Favourite"):
        client.mark(title, is_read=True, is_favorite=title == "Favourite")
    server.skip(5 * DAY)
    site.publish(item("Listed", hour=0), item("Found late", hour=-9))
    client.refresh(feed)
    client.mark("Found late", is_read=True)

    days_pass(server, 2)

    left = ["Favourite", "Unread", "Found late"]
    assert client.titles() == client.found("about") == left
    assert rows(server, articles, bodies) == [5, 4]
    site.publish(item("Listed", "Edited", hour=0), item("Dropped", hour=1))
    assert client.refresh(feed)["imported_articles"] == 0
    for change in (
        {"is_active": False},
        {"is_active": True},
        {"feed_url": site.publish("Listed", "Dropped", path="/new")},
    ):
        client.data(f"/api/feeds/{feed['id']}", "PATCH", change)
        assert client.titles() == left, change
    client.assert_counts_add_up()

    newcomer = server.sign_in()
    newcomer.subscribe(site.url())
    assert newcomer.titles() == ["Dropped", "Listed"]


def test_a_long_document_that_was_stored_in_part_is_completed(start_server, site, monkeypatch):
    server = start_server()
    client = server.sign_in()
    url = site.publish(*(f"Post {number}" for number in range(250)))
    write_bulk = server.features.db.write_bulk

    async def fail_after_the_first_part(*work):
        result = await write_bulk(*work)
        if work[0].__name__ != "_store_items":
            return result
        monkeypatch.undo()
        raise UnavailableError

    monkeypatch.setattr(server.features.db, "write_bulk", fail_after_the_first_part)
    assert client.post("/api/feeds", json={"feed_url": url}).status_code == 503
    server.keep_house()
    assert rows(server, bodies) == [100]
    server.skip(HOUR)
    server.keep_house()

    client.subscribe(url)

    assert client.get("/api/search?q=post").json()["pagination"]["total_items"] == 250
