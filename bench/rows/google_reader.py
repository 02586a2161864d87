"""The Google Reader API."""

from bench.harness.calls import exactly, some
from bench.harness.figures import INSTANT
from bench.harness.rows import row
from bench.harness.run import Run
from tests.support.apps import LABEL, STATE
from tests.support.client import PASSWORD


@row(grows=True)
def pages(run: Run) -> None:
    app = run.calls(run.apps.reader)
    for how, params in {
        "all": {},
        "unread": {"xt": STATE + "read"},
        "starred": {"s": STATE + "starred"},
        "a folder": {"s": LABEL + "Folder 1"},
        "a label": {"s": LABEL + "Topic"},
        "a feed": {"s": f"feed/{run.feed_ids()[0]}"},
    }.items():
        first = run.apps.reader.get("/stream/contents", params=params | {"n": 10}).json()
        second = params | {"n": 20, "c": first["continuation"]}
        app(
            "GET /stream/contents",
            {"items": exactly(20)},
            how=how,
            within=INSTANT,
            is_page=True,
            params=second,
        )


@row()
def reading(run: Run) -> None:
    app, counts = run.calls(run.apps.reader), run.counts()
    run.public(
        "POST /accounts/ClientLogin", "Auth=", each=range(10), data={"Email": "reader", "Passwd": PASSWORD}
    )
    run.public("GET /api/greader.php", "OK")
    app("GET /token", some)
    app("GET /user-info", {"userName": "reader"})
    app("GET /subscription/list", {"subscriptions": lambda feeds: len(feeds) > run.shape.readers_feeds})
    app("GET /subscription/export", run.world.urls[0])
    app("GET /tag/list", {"tags": some})
    app("GET /unread-count", {"max": counts["unread"]}, within=INSTANT)
    unread = {"xt": STATE + "read", "n": 10_000}
    app(
        "GET /stream/items/ids",
        {"itemRefs": exactly(min(counts["unread"], 10_000))},
        how="unread",
        params=unread,
    )
    future = {"s": STATE + "read", "ot": 2**32}
    app("GET /stream/items/ids", {"itemRefs": []}, how="read since the last sync", params=future)
    app("POST /stream/items/contents", {"items": exactly(100)}, data={"i": run.apps.ids(n=100)})
    run.public(f"GET /reader/atom/{STATE}reading-list", "<entry", headers=run.apps.reader.headers)


@row()
def writing(run: Run) -> None:
    app, ids, before = run.calls(run.apps.reader), run.article_ids(filter="unread"), run.counts()
    for how, field, unread in (("read", "a", before["unread"] - len(ids)), ("unread", "r", before["unread"])):
        forms = [{"i": key, field: STATE + "read"} for key in ids]
        app("POST /edit-tag", "OK", each=forms, how=how, within=INSTANT, data=lambda form: form)
        assert run.counts()["unread"] == unread
    added = app(
        "POST /subscription/quickadd",
        {"numResults": 1},
        each=range(10),
        data=lambda _: {"quickadd": run.world.new_feed()},
    )
    streams = [feed["streamId"] for feed in added]
    for route, how, form in (
        ("subscription/edit", "moving", lambda s: {"ac": "edit", "s": s, "a": LABEL + s}),
        ("rename-tag", "", lambda s: {"s": LABEL + s, "dest": f"{LABEL}new {s}"}),
        ("mark-all-as-read", "a feed", lambda s: {"s": s}),
        ("disable-tag", "", lambda s: {"s": f"{LABEL}new {s}"}),
        ("subscription/edit", "leaving", lambda s: {"ac": "unsubscribe", "s": s}),
    ):
        app(f"POST /{route}", "OK", each=streams, how=how, data=form)
    run.server.await_jobs()
    assert run.counts() == before
