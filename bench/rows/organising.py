"""Folders, labels, saved searches, highlights, rules and sharing."""

from urllib.parse import urlsplit

from bench.harness.calls import exactly, ids_of, some
from bench.harness.rows import row
from bench.harness.run import Run


def named(word: str):
    return lambda value: {"name": f"{word} {value}"}


def life_of(run: Run, things: str, new=None) -> None:
    """Some are made, listed, renamed and deleted."""
    before = run.web.data(path := f"/api/{things}")
    ids = ids_of(run.api(f"POST {path}", {"name": "New"}, each=range(20), json=new or named("New")))
    run.api(f"GET {path}", exactly(len(before) + len(ids)))
    run.api(f"PATCH {path}/{{}}", {"name": "Renamed"}, each=ids, json=named("Renamed"))
    run.api(f"DELETE {path}/{{}}", None, each=ids)
    assert run.web.data(path) == before


@row()
def folders(run: Run) -> None:
    life_of(run, "categories")


@row()
def saved_searches(run: Run) -> None:
    life_of(run, "searches", lambda n: {"name": f"New {n}", "q": f"word{n}"})


@row()
def labels(run: Run) -> None:
    life_of(run, "labels")
    order = ids_of(run.web.data("/api/labels"))[::-1]
    run.api("PUT /api/labels/order", lambda found: ids_of(found) == order, json={"ids": order})


@row()
def highlights(run: Run) -> None:
    passage = {"quote": run.world.prose.vocabulary[0]}
    ids = ids_of(run.api("POST /api/articles/{}/highlights", passage, each=run.article_ids(), json=passage))
    run.api("PATCH /api/highlights/{}", {"note": "Noted"}, each=ids, json={"note": "Noted"})
    run.api("GET /api/highlights", {"data": exactly(25)})
    run.api("GET /api/highlights", {"data": exactly(25)}, how="searching", params={"q": "keeping"})
    run.api("DELETE /api/highlights/{}", None, each=ids)
    assert not run.web.data("/api/highlights", q="Noted")


def rule_on_text(run: Run) -> dict:
    condition = {"field": "text", "operator": "contains", "value": run.world.prose.vocabulary[100]}
    return {
        "name": "Rule",
        "scope": {"kind": "feeds"},
        "conditions": [condition],
        "actions": {"label": "Ruled"},
    }


@row()
def rules(run: Run) -> None:
    rule = rule_on_text(run)
    ids = ids_of(run.api("POST /api/rules", {"name": "Rule"}, json=rule))
    run.api("GET /api/rules", exactly(len(ids)))
    run.api("PUT /api/rules/{}", {"name": "Other"}, each=ids, json=rule | {"name": "Other"})
    run.api("PATCH /api/rules/{}", {"is_enabled": False}, each=ids, json={"is_enabled": False})
    run.api("POST /api/rules/preview", {"matched": some}, json={"conditions": rule["conditions"]})
    run.api("DELETE /api/rules/{}", None, each=ids)
    assert not run.web.data("/api/rules")


@row()
def sharing(run: Run) -> None:
    label = [run.id_of("labels", "Topic")] * 20
    run.api("PUT /api/labels/{}/share", {"url": some}, each=label, json={})
    share = run.api("POST /api/labels/{}/share/renew", {"url": some}, each=label)[-1]
    run.api("GET /api/labels/{}/share", {"url": share["url"]}, each=label)
    run.api("GET /api/shares", exactly(1))
    for address in (urlsplit(share["url"]), urlsplit(share["feed_url"])):
        run.public(f"GET {address.path}", "Topic", params=address.query)
    run.api("DELETE /api/labels/{}/share", None, each=label[:1])
    assert not run.web.data("/api/shares")
