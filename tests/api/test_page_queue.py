"""What happens while pages wait, are being fetched, or cannot be had."""

import threading

import pytest
from sqlalchemy import func, select

from leafpost.domain.clock import DAY, MINUTE
from leafpost.infra.db.errors import StorageFullError
from leafpost.schema import metadata
from tests.support.client import eventually
from tests.support.site import PNG, Reply, item, page

PICTURE = '<figure><img src="/hedge.png" width="800" height="600"></figure>'


@pytest.fixture
def server(start_server):
    """A queue of the test's own."""
    return start_server()


def work(server, rounds=3):
    for _ in range(rounds):
        server.run(server.features.fetching.fetch_due())
        server.run(server.features.fetching.wait())


def rows_in(server, *tables):
    return {
        name: server.query(select(func.count()).select_from(metadata.tables[name]))[0][0] for name in tables
    }


@pytest.mark.parametrize(
    ("error", "message", "tries"),
    [
        pytest.param(StorageFullError(), StorageFullError.message, 5, id="full-disk"),
        pytest.param(KeyError("bug"), "Leafpost could not read this page.", 1, id="bug"),
    ],
)
def test_our_own_failure_is_told_and_not_tried_for_ever(
    server, client, site, monkeypatch, error, message, tries
):
    asked = []

    async def fail(url, **_):
        asked.append(url)
        raise error

    monkeypatch.setattr(server.features.pages, "get", fail)
    assert client.save(site.url("/a"))["page_error"] == message

    server.skip(MINUTE)
    work(server)
    assert len(asked) == 1
    for _ in range(7):
        server.skip(DAY + 1)
        work(server, 1)
    assert len(asked) == tries


@pytest.mark.parametrize(
    ("meanwhile", "titles", "found"),
    [
        pytest.param("retitle", ["Mine"], ["Mine"], id="retitled"),
        pytest.param("send", ["From the browser"], [], id="sent-by-the-extension"),
        pytest.param("delete", [], [], id="deleted"),
    ],
)
def test_a_change_during_a_fetch_stands(server, client, site, meanwhile, titles, found):
    may_answer = threading.Event()
    site["/a"] = lambda _: may_answer.wait(30) and page("Theirs", "Public words.", "More.", "And more.")
    key = client.data("/api/articles", "POST", {"url": site.url("/a")})["id"]
    eventually(lambda: site.requests("/a"))

    if meanwhile == "retitle":
        client.data(f"/api/articles/{key}", "PATCH", {"title": "Mine"})
    elif meanwhile == "send":
        client.data("/api/articles", "POST", {"url": site.url("/a"), "html": page("From the browser").body})
    else:
        client.data(f"/api/articles/{key}", "DELETE")
    may_answer.set()
    work(server)

    assert (client.titles(), client.found("public")) == (titles, found)
    assert rows_in(server, "page_fetches") == {"page_fetches": 0}


def test_a_fetch_that_a_restart_broke_off_is_taken_up(start_server, server, client, site):
    may_answer = threading.Event()
    site["/a"] = lambda _: may_answer.wait(30) and page("At last")
    client.data("/api/articles", "POST", {"url": site.url("/a")})
    eventually(lambda: site.requests("/a"))
    server.stop()
    may_answer.set()

    restarted = start_server()
    work(restarted)

    assert restarted.sign_in(client.user["username"]).titles() == ["At last"]


def test_a_site_that_has_had_enough_is_left_alone(server, client, site):
    for name in ("one", "two", "three"):
        site[f"/posts/{name}"] = Reply(status=429)
    client.subscribe(site.publish("One", "Two", "Three"), full_text="always")

    work(server)

    assert len({seen.path for seen in site.seen if seen.path.startswith("/posts")}) == 1


def test_a_site_with_many_pages_gets_one_request_at_a_time_and_holds_up_no_other(
    server, client, site, other_site
):
    one_at_a_time, other_is_done = threading.Lock(), threading.Event()

    def alone(_):
        assert one_at_a_time.acquire(blocking=False)
        other_is_done.wait(30)
        one_at_a_time.release()
        return page("Whole", "Unabridged.")

    titles = [f"n{number}" for number in range(12)]
    other_site["/posts/other"] = lambda _: other_is_done.set() or page("Whole", "Unabridged.")
    for title in titles:
        site[f"/posts/{title}"] = alone
    client.subscribe(other_site.publish("Other"), full_text="always")
    client.subscribe(site.publish(*titles), full_text="always")

    work(server, len(titles))

    assert len(client.found("unabridged")) == len(titles) + 1


def test_turning_full_text_off_calls_off_what_waits(server, client, site):
    feed = client.subscribe(site.publish("One"), full_text="always")
    client.data(f"/api/feeds/{feed['id']}", "PATCH", {"full_text": "never"})

    work(server)

    assert site.requests("/posts/one") == []


def test_a_broken_link_does_not_stop_its_feed(server, client, site):
    client.subscribe(site.publish(item("Broken", link="http://[broken/a"), "Whole"), full_text="always")

    assert sorted(client.titles()) == ["Broken", "Whole"]


def test_full_text_is_found_by_its_teaser_and_follows_an_edit(server, client, site):
    site["/posts/one"] = page("One", "A first draft.")
    feed = client.subscribe(site.publish(item("One", "Standfirst")))
    work(server)
    assert client.found("standfirst") == client.found("draft") == ["One"]

    site["/posts/one"] = page("One", "Corrected since.")
    site.publish(item("One", "Standfirst, updated"))
    client.refresh(feed)
    work(server)
    client.mark("One", title="Mine")

    assert client.found("standfirst") == client.found("corrected") == ["Mine"]


def test_a_page_that_a_password_in_its_address_got_is_not_reused(server, client, site):
    site["/a"] = lambda seen: page("One", "For members." if "authorization" in seen.headers else "Join us.")
    client.subscribe(site.publish(item("One", link=site.url("/a").replace("//", "//me:secret@"))))
    work(server)
    assert client.found("members") == ["One"]

    assert "Join us." in server.sign_in().save(site.url("/a"))["content"]


def test_a_page_that_repeats_its_readers_address_is_not_reused(server, client, site):
    site["/a"] = lambda seen: page("One", f'You can <a href="{seen.path}&amp;print">print this</a>.', "More.")

    assert "reader-7" in client.save(site.url("/a?mc_eid=reader-7"))["content"]
    assert "reader-7" not in server.sign_in().save(site.url("/a"))["content"]


def test_a_saved_item_whose_page_is_down_keeps_its_text_and_images(server, client, site):
    site["/posts/one"] = site["/hedge.png"] = Reply(status=502)
    client.subscribe(site.publish(item("One", f"<p>The feed's words</p>{PICTURE}")))
    article = client.settled(client.mark("One", is_saved=True)["id"])
    assert (article["page_status"], "feed's words" in article["content"]) == ("failed", True)
    work(server)

    site["/hedge.png"] = PNG
    server.skip(DAY)
    work(server)
    site["/hedge.png"] = Reply(status=404)

    assert client.get(article["image_url"]).content == PNG


def test_a_deleted_user_leaves_nothing_behind(server, client, site):
    site["/hedge.png"] = PNG
    site["/posts/one"] = page("One", extra=PICTURE)
    client.subscribe(site.publish("One"))
    for path in ("/posts/one", "/dead"):
        article = client.save(site.url(path), labels=["Walks"])
        client.data(f"/api/articles/{article['id']}/highlights", "POST", {"quote": "First"})
    client.save(site.url("/paid"), html=page("Paid", extra=PICTURE).body)
    work(server)

    server.run(server.features.erasure.erase(client.user["id"]))
    server.skip(2 * DAY)
    server.keep_house()

    tables = (
        "articles bodies media links link_files labels highlights page_fetches recent_pages subscriptions"
    )
    assert set(rows_in(server, *tables.split()).values()) == {0}
