"""The /v1 API."""

from bench.harness.calls import exactly, ids_of, some
from bench.harness.figures import INSTANT
from bench.harness.rows import row
from bench.harness.run import Run
from bench.rows.organising import named
from bench.rows.reading import typed
from tests.support.client import PASSWORD


@row(grows=True)
def pages(run: Run) -> None:
    app, page = run.calls(run.apps.v1), {"links": exactly(20)}
    for how, params in {
        "all": {},
        "unread": {"is_read": "false"},
        "starred": {"is_starred": "true"},
        "saved": {"is_saved": "true"},
        "a folder": {"folder_id": run.id_of("categories", "Folder 1")},
        "a label": {"label_id": run.id_of("labels", "Topic")},
    }.items():
        app("GET /links", page, how=how, within=INSTANT, is_page=True, params=params | {"page_size": 20})
    feeds = run.feed_ids()[:20]
    app(
        "GET /subscriptions/{}/links",
        page,
        each=feeds,
        within=INSTANT,
        is_page=True,
        params={"page_size": 20},
    )


@row()
def reading(run: Run) -> None:
    app, words = run.calls(run.apps.v1), run.world.prose.vocabulary
    for path in ("healthcheck", "readiness", "config", "opml/imports/latest"):
        app(f"GET /{path}", some)
    app("GET /users/me", {"user": {"username": "reader"}})
    app("GET /subscriptions", {"subscriptions": exactly(len(run.web.data("/api/feeds")))})
    app("GET /opml/export", run.world.urls[0])
    app("GET /links/{:012x}", {"link": {"text_content": some}}, each=run.article_ids())
    app(
        "GET /search",
        {"results": some},
        each=words[:10],
        how="the commonest words",
        params=lambda q: {"q": q},
    )
    texts = [text for word in words[100:108] for text in typed(word)]
    app("GET /search", {"metadata": some}, each=texts, how="typing", params=lambda q: {"q": q})


@row()
def writing(run: Run) -> None:
    app, ids, before = run.calls(run.apps.v1), run.article_ids(filter="unread"), run.counts()
    for state in (True, False):
        app(
            "PATCH /links/{:012x}",
            {"message": "updated"},
            each=ids,
            how=f"is_read {state}",
            within=INSTANT,
            json={"is_read": state},
        )
        assert run.counts()["unread"] == before["unread"] - state * len(ids)
    quote = {"quote": run.world.prose.vocabulary[1]}
    made = ids_of(
        app("POST /links/{:012x}/highlights", {"highlight": quote}, each=ids, json=quote), "highlight"
    )
    app("GET /links/{:012x}/highlights", {"highlights": some}, each=ids)
    app("PATCH /highlights/{}", {"highlight": {"annotation": "Seen"}}, each=made, json={"annotation": "Seen"})
    app("DELETE /highlights/{}", {"message": "deleted"}, each=made)
    for kind in ("folder", "label"):
        made = ids_of(app(f"POST /{kind}s", {kind: {"name": "New"}}, each=range(20), json=named("New")), kind)
        app(f"GET /{kind}s", {f"{kind}s": lambda found: len(found) > 20})
        app(f"PATCH /{kind}s/{{}}", {kind: {"name": "Renamed"}}, each=made, json=named("Renamed"))
        app(f"DELETE /{kind}s/{{}}", {"message": "deleted"}, each=made)
    app(
        "POST /links",
        {"link": {"is_saved": True}},
        each=range(10),
        json=lambda _: {"url": run.world.new_page()},
    )
    added = app(
        "POST /subscriptions",
        {"subscription": {"unread_count": 20}},
        each=range(10),
        json=lambda _: {"url": run.world.new_feed()},
    )
    made, filed = ids_of(added, "subscription"), {"folder_id": run.id_of("categories", "Folder 2")}
    app("PATCH /subscriptions/{}", {"message": "updated"}, each=made, json=filed)
    app("DELETE /subscriptions/{}", {"message": "deleted"}, each=made)


@row()
def accounts(run: Run) -> None:
    new = [{"username": f"v{n}user", "email": f"v{n}@example.org", "password": PASSWORD} for n in range(10)]
    run.public("POST /v1/users", {"user": {"email": "@"}}, each=new, json=lambda user: user)
    script, path = run.calls(run.server.stranger()), "/v1/tokens/authentication"
    issued = script(
        f"POST {path}",
        {"authentication_token": some},
        each=range(10),
        json={"email": "reader", "password": PASSWORD},
    )
    bearers = [{"Authorization": f"Bearer {each['authentication_token']['token']}"} for each in issued]
    script(f"DELETE {path}", {"message": "logged out"}, each=bearers, headers=lambda bearer: bearer)
