"""The wallabag API."""

from bench.harness.calls import exactly, ids_of, some
from bench.harness.figures import INSTANT
from bench.harness.rows import row
from bench.harness.run import Run
from tests.support.client import PASSWORD


@row()
def reading(run: Run) -> None:
    app, counts = run.calls(run.apps.wallabag), run.counts()
    grant = {"grant_type": "password", "username": "reader", "password": PASSWORD}
    run.public("POST /wallabag/oauth/v2/token", {"access_token": some}, each=range(10), json=grant)
    run.public("GET /wallabag", "wallabag logo")
    app("GET /version", "2.")
    app("GET /info", {"appname": "wallabag"})
    app("GET /tags", some)
    for how, params, total in (
        ("all", {}, counts["saved"] + counts["archived"]),
        ("unread", {"archive": 0}, counts["saved"]),
        ("starred", {"starred": 1}, some),
        ("a tag", {"tags": run.world.prose.vocabulary[100]}, some),
        ("by last change", {"sort": "updated"}, some),
        ("changed since the last sync", {"since": 2**32}, 0),
    ):
        app("GET /entries", {"total": total}, how=how, params=params)
    entry = run.apps.wallabag.get("/entries").json()["_embedded"]["items"][0]
    for name in ("url", "hashed_url"):
        app("GET /entries/exists", {"exists": True}, how=name, params={name: entry[name]})
    app("GET /entries/exists", {"exists": False}, how="an unknown hash", params={"hashed_url": "0" * 40})
    run.public("GET /wallabag/view/{}", lambda body: not body, each=[entry["id"]] * 10)


@row()
def writing(run: Run) -> None:
    app, before = run.calls(run.apps.wallabag), run.counts()
    # The answer waits for the page.
    ids = ids_of(
        app(
            "POST /entries", {"title": "A page"}, each=range(20), json=lambda _: {"url": run.world.new_page()}
        )
    )
    app("GET /entries/{}", {"content": some}, each=ids)
    app("GET /entries/{}/export.epub", b"epub+zip", each=ids)
    run.each(
        "GET /wallabag/api/entries/{}/export.pdf, which is refused",
        lambda key: "EPUB only" in run.apps.wallabag.get(f"/entries/{key}/export.pdf").text,
        ids,
    )
    app("PATCH /entries/{}", {"is_archived": 1}, each=ids, within=INSTANT, json={"archive": 1})
    app("PATCH /entries/{}/reload", {"title": "A page"}, each=ids)
    app("POST /entries/{}/tags", {"tags": exactly(2)}, each=ids, json=lambda key: {"tags": f"a{key},b{key}"})
    tags = [each[0]["id"] for each in app("GET /entries/{}/tags", exactly(2), each=ids)]
    app("DELETE /entries/{0[0]}/tags/{0[1]}", {"tags": exactly(1)}, each=zip(ids, tags, strict=True))
    app("DELETE /tags/label", exactly(1), each=ids, params=lambda key: {"tags": f"b{key}"})
    app("DELETE /tags/{}", {"label": "a"}, each=tags)
    notes = ids_of(app("POST /annotations/{}", {"quote": "First"}, each=ids, json={"quote": "First."}))
    app("GET /annotations/{}", {"total": 1}, each=ids)
    app("PUT /annotations/{}", {"text": "Noted"}, each=notes, json={"text": "Noted"})
    app("DELETE /annotations/{}", {"text": "Noted"}, each=notes)
    app("DELETE /entries/{}", {"title": "A page"}, each=ids)
    assert run.counts() == before
