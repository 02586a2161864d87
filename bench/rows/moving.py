"""Exports, imports, backups and first syncs, while another user reads and marks."""

import zipfile
from pathlib import Path

from bench.harness.publishers import fill
from bench.harness.rows import row
from bench.harness.run import Run
from bench.studies.first_sync import by_fever, by_google_reader
from leafpost.domain.limits import EXPORT_BYTES
from tests.support.apps import Apps, reader_token_of
from tests.support.client import Client
from tests.support.databases import empty_database
from tests.support.miniflux import TOKEN, Miniflux
from tests.support.site import Site


def _download(run: Run, path: str) -> Path:
    file = run.server.folder / "download"
    with run.job(f"GET {path}"), run.web.stream("GET", path) as answer, file.open("wb") as output:
        output.writelines(answer.raise_for_status().iter_bytes())
    return file


def _saved(client: Client) -> int:
    counts = client.data("/api/counts")
    return counts["saved"] + counts["archived"]


def _unpacked_bytes(file: Path) -> int:
    with zipfile.ZipFile(file) as archive:
        assert archive.testzip() is None
        return sum(member.file_size for member in archive.infolist())


@row(grows=True)
def exports(run: Run) -> None:
    for path in ("/api/exports/csv", "/api/exports/bookmarks"):
        assert _download(run, path).read_text().count("/page?saved=") >= run.shape.saved
    assert _download(run, "/api/highlights/export").read_text().count("Worth keeping") >= run.shape.saved // 3
    for path in ("/api/exports/epub", "/api/exports/full"):
        assert _unpacked_bytes(_download(run, path)) > run.shape.saved * 100
    run.bulk_command("export", "--user", "reader", file := run.server.folder / "export.zip", says="Wrote")
    assert _unpacked_bytes(file) > run.counts()["all"] * 100


@row(grows=True)
def backups(run: Run) -> None:
    ((links,),) = run.server.sql("SELECT count(*) FROM links")
    run.bulk_command("backup", file := run.server.folder / "backup", says=f"articles: {links:,}")
    with empty_database("postgresql" if run.server.environment["DATABASE_URL"] else "sqlite") as url:
        elsewhere = {"DATA_DIR": str(run.server.folder / "restored"), "DATABASE_URL": url}
        run.bulk_command("restore", file, says=f"articles: {links:,}", **elsewhere)


@row(grows=True)
def doctor(run: Run) -> None:
    run.bulk_command("doctor", says=lambda output: output.count("ok") == 6)


@row(grows=True)
def first_syncs(run: Run) -> None:
    total, token, key = run.counts()["all"], reader_token_of(run.web), run.apps.fever_key
    for name, sync, secret in (("Google Reader", by_google_reader, token), ("Fever", by_fever, key)):
        with run.job(f"a first sync by {name}"):
            ids = sync(run.server.origin, secret).ids
        assert len(ids) == len(set(ids)) == total
    app, entries, saved = run.apps.wallabag, set(), _saved(run.web)
    with run.job("a first sync by wallabag"):
        for page in range(1, -(-saved // 100) + 1):
            listed = app.get("/entries", params={"perPage": 100, "page": page}).json()
            entries.update(entry["id"] for entry in listed["_embedded"]["items"])
    assert len(entries) == saved


@row(spoils=True, grows=True)
def importing_feeds(run: Run) -> None:
    """Feeds that the reader has, so their articles are stored already. Then some that nobody has."""
    urls = run.world.urls[: run.shape.readers_feeds]
    web, by_v1, by_app = (run.newcomer(name) for name in ("web", "script", "app"))
    with run.job("importing OPML of known feeds"):
        fill(web, run.world, urls)
    for client, api, path in ((by_v1, "v1", "/opml/import"), (by_app, "reader", "/subscription/import")):
        app = getattr(Apps(run.server, client), api)
        with run.job(f"POST {app.base_url.path.rstrip('/')}{path}"):
            app.post(path, content=run.world.opml(urls)).raise_for_status()
    assert {each.data("/api/counts")["all"] for each in (web, by_v1, by_app)} == {len(urls) * run.shape.items}
    before = run.counts()["all"]
    with run.job("importing OPML of new feeds"):
        fill(run.web, run.world, new := [f"{url}?again" for url in urls[: len(urls) // 5]])
    assert run.counts()["all"] == before + len(new) * run.shape.items


@row(spoils=True, grows=True)
def importing_pages(run: Run) -> None:
    file, saved = run.server.folder / "pages.json", run.shape.saved
    run.world.write_saved_pages(file, saved, "uploaded")
    with run.job("POST /api/imports, saved pages"), file.open("rb") as export:
        run.web.post("/api/imports", files={"file": export}).raise_for_status()
    assert _saved(run.web) == 2 * saved
    run.server.await_quiet()
    run.world.write_saved_pages(file, saved, "named")
    run.bulk_command("import", "--user", "reader", file, says=f"Articles imported: {saved:,}")


@row(spoils=True, grows=True)
def importing_everything(run: Run) -> None:
    file, other = run.server.folder / "export.zip", run.newcomer("mover")
    assert run.server.command("export", "--user", "reader", str(file)).returncode == 0
    assert _unpacked_bytes(file) <= EXPORT_BYTES, "The export is larger than an import may be."
    with run.job("POST /api/imports, a full export"), file.open("rb") as export:
        other.post("/api/imports", files={"file": export}).raise_for_status()
    assert other.data("/api/counts")["all"] == run.counts()["all"]


@row(spoils=True, grows=True)
def importing_from_miniflux(run: Run) -> None:
    """A tenth as many feeds as the reader has, with 100 entries each."""
    feeds, before = run.shape.readers_feeds // 10, run.counts()["all"]
    with Site() as site:
        miniflux = Miniflux(site)
        for number in range(feeds):
            feed = miniflux.feed(site.publish(path=f"/{number}"))
            for hour in range(100):
                miniflux.entry(feed, f"Entry {number} {hour}", hour)
        with run.job("POST /api/imports/miniflux"):
            run.web.data("/api/imports/miniflux", "POST", {"url": site.origin, "token": TOKEN})
    assert run.counts()["all"] == before + feeds * 100
