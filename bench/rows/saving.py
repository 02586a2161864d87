"""Saved pages, and their summaries."""

from bench.harness.calls import ids_of, some
from bench.harness.rows import row
from bench.harness.run import Run
from tests.support.client import eventually
from tests.support.site import pdf


@row()
def pages(run: Run) -> None:
    before = run.counts()["saved"]
    ids = ids_of(
        run.api("POST /api/articles", {"is_saved": True}, json=lambda _: {"url": run.world.new_page()})
    )
    assert {run.web.settled(key)["title"] for key in ids} == {"A page"}

    def save(_: int) -> bool:
        ids.append((saved := run.web.save(run.world.new_page()))["id"])
        return saved["content"]

    run.each("saving a page, until it can be read", save, range(10), within=None)
    run.api(
        "GET /api/exports/epub", b"epub+zip", each=ids, how="one page", params=lambda key: {"article_id": key}
    )
    run.api("POST /api/articles/{}/fetch", {"title": "A page"}, each=ids)
    run.world.site["/paper.pdf"] = pdf("A paper")
    ids.append(run.web.save(run.world.site.url("/paper.pdf"))["id"])
    run.api("GET /api/articles/{}/file", b"%PDF", each=ids[-1:] * 20)
    run.api("DELETE /api/articles/{}", None, each=ids)
    assert run.counts()["saved"] == before
    run.api("GET /api/extension", b"manifest.json")


@row()
def summaries(run: Run) -> None:
    """The model answers at once."""
    ids = ids_of(sorted(run.web.articles(), key=lambda article: -article["reading_minutes"])[:10])
    run.api("GET /api/summaries/service", {"is_enabled": True})
    run.api("POST /api/articles/{}/summary", {"error": None}, each=ids)
    eventually(lambda: all(run.web.data(f"/api/articles/{key}/summary")["summary"] for key in ids), 120)
    run.api("DELETE /api/articles/{}/summary/request", None, each=ids)
    run.api("GET /api/articles/{}/summary", {"summary": some}, each=ids)
    run.api("DELETE /api/articles/{}/summary", None, each=ids)
    assert run.web.data(f"/api/articles/{ids[0]}/summary")["summary"] is None
