import pytest
from sqlalchemy import select

from leafpost.domain.clock import MINUTE
from leafpost.formats.exports.overview import overview_of
from leafpost.schema.highlights import highlights
from leafpost.schema.library import labels, link_labels, links
from leafpost.schema.saving import page_fetches
from leafpost.schema.transfer import import_chunks
from leafpost.worker.worker import job_handlers
from tests.formats.exports import zipped
from tests.support.client import eventually, problem
from tests.support.imports import ended, imported, result, upload
from tests.support.replies import Stalled
from tests.support.servers import server_on
from tests.support.site import opml, outline, page, pdf, rss

FORM = {"Content-Type": "multipart/form-data; boundary=b"}


@pytest.fixture(scope="module")
def server(database_kind, tmp_path_factory):
    """Nothing works through its queue, which these tests fill."""
    with server_on(database_kind, tmp_path_factory.mktemp("data")) as running:
        yield running


def wallabag(url, title="A page", **more):
    entry = {"url": url, "title": title, "is_archived": 0, "is_starred": 0, "tags": [], "content": ""}
    return entry | {"created_at": "2019-05-06T07:08:09+0000", "annotations": [], **more}


def pocket(*rows):
    return "title,url,time_added,tags,status\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def queued(server, article):
    return [row.task for row in server.query(select(page_fetches).where(page_fetches.c.id == article["id"]))]


def stored(server):
    tables = (links, labels, link_labels, highlights, page_fetches)
    return [sorted(server.query(select(table))) for table in tables]


def test_everything_about_a_link_carries_over(server, client, site):
    entry = wallabag(
        site.url("/a"),
        "Tides",
        is_archived=1,
        is_starred=1,
        tags=["sea", "Moon"],
        content='<p onclick="x()">The moon pulls. <a href="/b">More</a></p><script>x()</script>',
        annotations=[{"quote": "moon pulls", "text": "Gravity"}],
        published_by=["Ada"],
    )

    job = imported(client, [entry])

    assert (job["kind"], job["done"], job["total"]) == ("import", 1, 1)
    assert (job["result"], job["report"]) == (result(imported=1, highlights=1), [])
    article = client.article("Tides")
    assert (article["saved_at"], article["author"]) == ("2019-05-06T07:08:09Z", "Ada")
    assert article["labels"] == ["sea", "Moon"]
    assert (article["is_archived"], article["is_favorite"], article["is_full_page"]) == (True, True, True)
    assert article["content"].startswith(f'<p>The moon pulls. <a href="{site.url("/b")}"')
    assert "x()" not in article["content"]
    assert [(each["quote"], each["note"]) for each in article["highlights"]] == [("moon pulls", "Gravity")]
    assert client.found("pulls") == ["Tides"]
    assert (queued(server, article), site.seen) == (["images"], [])
    assert server.query(select(import_chunks.c.job_id)) == []
    client.assert_counts_add_up()


def test_a_pdf_a_note_and_the_position_carry_over(client, site):
    saved = {"slug": "p", "savedAt": "2024-01-01T00:00:00Z", "url": site.url("/p.pdf"), "title": "Paper"}
    file = pdf("Of tides").body.encode()
    members = {"content/p.pdf": file, "highlights/p.md": "Read again"}

    imported(client, zipped({"metadata_0_to_1.json": [saved | {"readingProgress": 40}], **members}))

    article = client.article("Paper")
    assert (article["kind"], article["position"], article["content"]) == ("pdf", 0.4, "<p>Of tides</p>")
    assert [(each["quote"], each["note"]) for each in article["highlights"]] == [("", "Read again")]
    assert client.get(f"/api/articles/{article['id']}/file").content == file


def test_links_are_in_order_of_saving_and_get_their_pages_afterwards(start_server, site):
    server = start_server()
    client = server.sign_in()
    site["/a"], site["/b"] = page("Page A"), page("Page B")
    a, b = site.url("/a"), site.url("/b")

    imported(client, pocket(("Mine", a, 1_600_000_000, "", "unread"), (b, b, 1_500_000_000, "", "unread")))

    assert client.titles() == client.titles(filter="saved") == ["Mine", b]
    assert ([each["page_status"] for each in client.articles()], site.seen) == (["pending"] * 2, [])

    def is_fetched():
        server.run(server.features.fetching.fetch_due())
        return not any(each["page_status"] for each in client.articles())

    eventually(is_fetched)
    assert client.titles() == ["Mine", "Page B"]


def test_a_repeated_address_is_one_link(client, site):
    url = site.url("/a")
    rows = [(url, url, 1_600_000_000, "a", "unread"), ("Named", f"{url}?utm_source=x", 0, "A|b", "archive")]

    assert imported(client, pocket(*rows))["result"] == result(imported=1, duplicates=1)

    article = client.article("Named")
    assert (article["labels"], article["is_archived"]) == (["a", "b"], True)


def test_what_the_user_has_is_only_added_to(client, site):
    site["/a"] = page("Theirs", "Fetched text.")
    had = client.save(site.url("/a"), labels=["old"])
    client.mark("Theirs", is_archived=True, is_favorite=True)
    client.data(f"/api/articles/{had['id']}/highlights", "POST", {"quote": "Fetched"})
    marks = [{"quote": "Fetched", "text": "Why?"}, {"quote": "text"}]

    job = imported(client, [wallabag(site.url("/a"), tags=["new"], content="<p>Old</p>", annotations=marks)])

    assert job["result"] == result(duplicates=1, highlights=2)
    article = client.article("Theirs")
    assert (article["labels"], article["is_archived"], article["is_favorite"]) == (["old", "new"], True, True)
    assert (article["content"], article["saved_at"]) == (had["content"], had["saved_at"])
    kept = sorted((each["quote"], each["note"]) for each in article["highlights"])
    assert kept == [("", "Why?"), ("Fetched", ""), ("text", "")]


def test_a_feeds_item_is_saved_with_text_that_only_its_user_sees(server, client, site):
    other = server.sign_in()
    for each in (client, other):
        each.subscribe(site.publish("Post"), full_text="never")

    job = imported(
        client, [wallabag(site.url("/posts/post"), content="<p>The whole of the private copy.</p>")]
    )

    article = client.article("Post")
    assert (job["result"], article["saved_at"]) == (result(imported=1), "2019-05-06T07:08:09Z")
    assert (article["content"], queued(server, article)) == (
        "<p>The whole of the private copy.</p>",
        ["images"],
    )
    assert (other.article("Post")["content"], other.found("private")) == ("<p>All about Post.</p>", [])


def test_a_bad_row_is_reported_and_the_rest_go_in(client, site):
    rows = [
        ("Script", "javascript:x()", 1_600_000_000, "", "unread"),
        ("Undated", site.url("/a"), "some day", "", "unread"),
        ("Good", site.url("/b").replace("//", "//ada:secret@"), 1_600_000_000, "", "unread"),
    ]

    job = imported(client, pocket(*rows))

    assert job["result"] == result(imported=2, failed=1)
    assert [(line["subject"], line["status"]) for line in job["report"]] == [
        ("line 2", "failed"),
        ("line 3", "imported"),
    ]
    assert [each["url"] for each in client.articles()] == [site.url("/a"), site.url("/b")]


def test_what_is_too_long_is_made_to_fit(client, site):
    marks = [{"quote": "a" * 20_000 + "tail", "text": "b" * 40_001}]

    imported(client, [wallabag(site.url("/a"), tags=["x" * 500, "\x7f", "o\x7fk"], annotations=marks)])

    article = client.article("A page")
    assert article["labels"] == ["x" * 199 + "…", "ok"]
    sizes = sorted((len(each["quote"]), len(each["note"])) for each in article["highlights"])
    assert sizes == [(0, 1), (4, 20_000), (20_000, 20_000)]


def test_opml_is_subscribed_to(client, site):
    document = opml(outline(site.publish("Post")), outline(site.url("/gone")), outline("ftp://ada:secret@x"))

    job = ended(client, client.post("/api/imports", content=document))

    assert (job["result"], job["done"], job["total"]) == (result(feeds=1, failed=2), 3, 3)
    assert [line["status"] for line in job["report"]] == ["imported", "failed", "failed"]
    assert "secret" not in str(job)
    assert client.titles() == ["Post"]


@pytest.mark.parametrize(
    ("request_", "refusal"),
    [
        pytest.param({"files": {"file": b"Dear diary"}}, (422, "UNKNOWN_FORMAT"), id="unknown"),
        pytest.param({"content": b""}, (422, "UNKNOWN_FORMAT"), id="empty"),
        pytest.param({"files": {"other": b"url\n"}}, (422, "VALIDATION_ERROR", "file"), id="wrong-field"),
        pytest.param({"files": [("file", b"a")] * 2}, (422, "VALIDATION_ERROR", "file"), id="two-files"),
        pytest.param({"content": b"--b\r\n", "headers": FORM}, (400, "BAD_REQUEST"), id="form-cut-short"),
        pytest.param({"content": b"PK\x03\x04 cut"}, (422, "INVALID_EXPORT"), id="damaged-zip"),
    ],
)
def test_a_refused_upload_makes_no_job(client, request_, refusal):
    assert problem(client.post("/api/imports", **request_)) == refusal
    assert client.data("/api/jobs") == []


def test_an_import_resumes_from_the_file_in_the_database(start_server, site):
    first = start_server()
    name = first.add_user()
    client = first.sign_in(name)
    rows = [(f"Page {n}", site.url(f"/{n}"), 1_600_000_000 + n, "", "unread") for n in range(250)]
    export = zipped(
        {"a.csv": pocket(("Bad", "ftp://x", 0, "", "unread"), *rows), "b.opml": opml(outline(site.url()))}
    )
    with Stalled(rss()) as slow:
        site["/feed"] = slow
        answer = upload(client, export)
        slow.wait_until_asked()
        first.stop()
    site.publish("Post")

    server = start_server()
    server.skip(MINUTE)
    server.run(server.features.jobs.resume_abandoned(job_handlers(server.features)))

    job = ended(server.sign_in(name), answer)
    assert (job["result"], job["done"], job["total"]) == (result(imported=250, failed=1, feeds=1), 252, 252)
    assert len(job["report"]) == 2
    assert server.query(select(import_chunks.c.job_id)) == []


def test_public_exports_import_whole_and_only_once(start_server, shared):
    server = start_server()  # It has no worker, so none of these addresses is fetched.
    paths = [
        path for path in (shared / "corpus/exports").rglob("*") if path.is_file() and path.suffix != ".md"
    ]
    checked = 0
    for path in paths:
        overview = overview_of(path)
        if overview.feeds:
            continue
        client = server.sign_in()

        first = imported(client, path.read_bytes())["result"]
        before = stored(server)
        second = imported(client, path.read_bytes())["result"]

        assert first["imported"] == client.data("/api/counts")["all"] == len(overview.items), path
        assert client.data("/api/counts")["archived"] == sum(item.is_archived for item in overview.items), (
            path
        )
        assert (second["imported"], second["highlights"], stored(server)) == (0, 0, before), path
        checked += 1
    assert checked >= 25
    assert not [row for row in server.query(select(page_fetches)) if row.attempts or row.lease_holder]
