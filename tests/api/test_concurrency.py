"""Several users at once, on feeds that they share."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor, wait

from sqlalchemy import select

from leafpost.features.feeds.sources import lock_feeds
from leafpost.schema.feeds import feeds
from tests.support.site import item, rss

FEEDS = 4


def at_once(work, arguments):
    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(work, arguments))


def test_subscribing_together_fetches_once(server, site):
    clients, url = [server.sign_in() for _ in range(3)], site.publish("One", "Two")

    answers = at_once(lambda client: client.post("/api/feeds", json={"feed_url": url}), clients * 2)

    assert sorted(answer.status_code for answer in answers) == [201] * 3 + [409] * 3
    assert [client.titles() for client in clients] == [["Two", "One"]] * 3
    assert len(site.seen) == 1


def test_the_same_mark_sent_together_counts_once(client, site):
    client.subscribe(site.publish("One", "Two"))
    path = f"/api/articles/{client.article('One')['id']}"

    at_once(lambda mark: client.data(path, "PATCH", {mark: True}), ["is_read", "is_favorite"] * 4)

    counts = client.data("/api/counts")
    assert (counts["unread"], counts["favorites"]) == (1, 1)


def test_a_feed_whose_row_is_locked_for_a_moment_is_not_busy(server, client, site):
    feed = client.subscribe(site.publish("One"))
    (row,) = server.query(select(feeds.c.id).where(feeds.c.url == site.url()))
    is_locked, may_unlock = threading.Event(), threading.Event()

    def keep_locked(connection):
        lock_feeds(connection, [row.id])
        is_locked.set()
        may_unlock.wait(30)

    async def lock():
        await server.features.db.write(keep_locked)

    with ThreadPoolExecutor() as threads:
        threads.submit(server.run, lock())
        is_locked.wait(30)
        refreshed = threads.submit(client.refresh, feed)
        wait([refreshed], 0.2)
        may_unlock.set()

    assert refreshed.result()["not_modified"]


def test_counters_stay_exact_and_each_story_arrives_once(server, site):
    """The feeds all carry the same stories, each in its own order."""
    stories = [f"Story {number}" for number in range(5)]
    for number in range(FEEDS):
        site[f"/{number}"] = lambda seen: rss(*map(item, sorted(stories, key=lambda s: hash(s + seen.path))))
    clients = [server.sign_in() for _ in range(3)]

    def follow_all(client):
        return [client.subscribe(site.url(f"/{number}"))["id"] for number in range(FEEDS)]

    followed = at_once(follow_all, clients)
    assert [client.data("/api/counts")["unread"] for client in clients] == [5] * 3

    def keep_busy(seed):
        chance, client, ids = random.Random(seed), clients[seed % 3], followed[seed % 3]
        for step in range(12):
            stories.append(f"Story {seed} {step}")
            some = {"ids": chance.sample(ids, 2)}
            listed = [article["id"] for article in client.articles(per_page=10)] or [1]
            for method, path, body in chance.choice(
                [
                    [("POST", "feeds/refresh", None)],
                    [("POST", "feeds/refresh", None), ("POST", "articles/mark-read", {})],
                    [("PATCH", "articles", {"ids": listed, "is_read": False, "is_favorite": step % 2 == 0})],
                    [("PATCH", "feeds", some | {"is_active": each}) for each in (False, True)],
                    [("POST", f"feeds/{verb}", some) for verb in ("unsubscribe", "restore")],
                ]
            ):
                answer = client.request(method, f"/api/{path}", json=body)
                # The user's other session may have removed or restored the same feeds.
                assert answer.is_success or answer.status_code == 404, answer.text

    at_once(keep_busy, range(6))

    for client, ids in zip(clients, followed, strict=True):
        client.post("/api/feeds/restore", json={"ids": ids})
        client.data("/api/feeds", "PATCH", {"ids": ids, "is_active": True})
        assert {each["status"] for each in client.data("/api/feeds/refresh", "POST")["results"]} == {
            "success"
        }
        assert [row["total"] for row in client.data("/api/feeds/statistics")] == [len(stories)] * FEEDS
        client.assert_counts_add_up()
