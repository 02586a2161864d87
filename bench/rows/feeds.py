"""Following feeds, one at a time."""

from urllib.parse import parse_qsl, urlsplit

from bench.harness.calls import exactly, ids_of, some
from bench.harness.rows import row
from bench.harness.run import Run
from tests.support.client import eventually
from tests.support.hub import Hub
from tests.support.site import PNG


@row()
def listing(run: Run) -> None:
    ids, size = run.feed_ids()[:20], len(run.web.data("/api/feeds"))
    run.api("GET /api/feeds", exactly(size))
    run.api("GET /api/feeds/statistics", exactly(size))
    run.api("GET /api/feeds/{}", {"name": "Journal"}, each=ids)
    run.api("GET /api/opml/export", run.world.urls[0])
    job = run.web.data("/api/jobs")[-1]["id"]
    run.api("GET /api/jobs", some)
    run.api("GET /api/jobs/{}", {"status": "done"}, each=[job] * 20)
    run.api("GET /api/jobs/{}/report", some, each=[job] * 20)


@row()
def following(run: Run) -> None:
    urls, before = [run.world.new_feed() for _ in range(20)], run.counts()["all"]
    run.api("POST /api/feed-discovery", {"feeds": exactly(1)}, each=urls, json=lambda url: {"url": url})
    ids = ids_of(
        run.api("POST /api/feeds", {"name": "A feed"}, each=urls, json=lambda url: {"feed_url": url})
    )
    assert run.counts()["all"] == before + 20 * len(urls)
    run.api("POST /api/feeds/{}/refresh", {"imported_articles": 0}, each=ids)
    run.api("PATCH /api/feeds/{}", {"name": "Renamed"}, each=ids, json={"name": "Renamed"})
    filed = {"category_id": run.id_of("categories", "Folder 2")}
    run.api("PATCH /api/feeds/{}", {"category": {"name": "Folder 2"}}, each=ids, how="moving", json=filed)
    run.api(
        "POST /api/articles/mark-read",
        {"marked": 20},
        each=ids,
        how="a feed",
        json=lambda key: {"feed_id": key},
    )
    run.api("DELETE /api/feeds/{}", None, each=ids)
    run.server.await_jobs()
    assert run.counts()["all"] == before


@row()
def pictures(run: Run) -> None:
    ours = [each for each in run.web.articles() if "picture.png" in (each["image_url"] or "")][:20]
    run.api("GET /api/articles/{}/image", PNG, each=ids_of(ours))
    queries = [dict(parse_qsl(urlsplit(each["image_url"]).query)) for each in ours]
    run.api("GET /api/images", PNG, each=queries, params=lambda query: query)
    run.api("GET /api/feeds/{}/favicon", b"PNG", each=run.feed_ids()[:20])
    listed = run.apps.reader.get("/subscription/list").json()["subscriptions"]
    icon = next(feed["iconUrl"] for feed in listed if feed["iconUrl"])
    run.public("GET /pictures/icon", b"PNG", params=urlsplit(icon).query)


@row()
def websub(run: Run) -> None:
    with Hub(run.server.origin) as hub:
        hub.verifies = False
        hub["/pushed"] = hub.feed(topic := hub.url("/pushed"), "First")
        feed = run.web.subscribe(topic, full_text="never")
        (asked,) = eventually(lambda: hub.asked)
        path = urlsplit(asked.callback).path

        def push(number: int) -> bool:
            run.server.requests.append(("POST", path))
            title = f"Pushed {number}"
            assert hub.push(hub.feed(topic, title)) == 202
            return eventually(lambda: title in run.web.titles(feed_id=feed["id"]))

        def verify(_: int) -> bool:
            run.server.requests.append(("GET", path))
            return hub.verify(asked).is_success

        run.each("a hub's verification", verify, range(1))
        run.each("a hub's push, until it is listed", push, range(10), within=None)
