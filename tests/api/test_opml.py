import json
from contextlib import closing

from lxml import etree

from leafpost.domain.clock import MINUTE
from leafpost.domain.limits import MIB, OPML_BYTES, OPML_FEEDS
from leafpost.formats.opml import parse_opml
from leafpost.worker.worker import job_handlers
from tests.formats.tables import cases
from tests.support.client import eventually, problem
from tests.support.replies import Stalled
from tests.support.servers import Process
from tests.support.site import Reply, folder, opml, outline, rss

ASYNC = {"headers": {"Prefer": "respond-async"}}
INVALID, TOO_LARGE = (422, "INVALID_OPML"), (413, "OPML_TOO_LARGE")


def counted(answer):
    assert answer.status_code == 200, answer.text
    data = answer.json()["data"]
    return data["imported"], data["duplicates"], data["failed"], data["categories_created"]


def filed(client):
    return [(feed["name"], (feed["category"] or {}).get("name")) for feed in client.data("/api/feeds")]


def finished(client, path):
    return eventually(lambda: (job := client.data(path))["status"] != "running" and job)


def test_each_feed_is_counted_and_reported(client, site):
    client.category("NEWS")
    client.subscribe(site.publish(path="/had", title="Had"))
    site["/page"], site["/down"] = "<html></html>", Reply(status=500)
    document = opml(
        folder("News", outline(site.publish("One", path="/new"), "My name"), outline(site.url("/had"))),
        folder("Tech", folder("Languages", outline(site.publish(path="/go", title="Go")))),
        folder("Empty"),
        outline(site.url("/down"), "Down"),
        outline(site.url("/page")),
        outline(site.url("/missing")),
        outline("newsletter:1"),
    )

    assert counted(client.import_opml(document)) == (3, 1, 3, 2)

    assert filed(client) == [("Down", None), ("Go", "Tech / Languages"), ("Had", None), ("My name", "NEWS")]
    assert client.titles() == ["One"]
    report = client.data(f"/api/jobs/{client.data('/api/jobs')[0]['id']}/report")
    assert [
        (line["subject"].removeprefix(site.origin), line["status"], line["message"]) for line in report
    ] == [
        ("/new", "imported", None),
        ("/had", "duplicate", None),
        ("/go", "imported", None),
        ("/down", "unreachable", "The site has a problem (HTTP 500 Internal Server Error)."),
        ("/page", "failed", "This is a web page, not a feed."),
        ("/missing", "failed", "The site has nothing at this address (HTTP 404 Not Found)."),
        ("newsletter:1", "failed", "This is not a web address."),
    ]
    assert counted(client.import_opml(document)) == (0, 4, 3, 0)


def test_a_feed_that_was_down_says_so_and_fills_later(client, site):
    site["/feed"] = Reply(status=503)
    client.import_opml(opml(outline(site.url())))
    (feed,) = client.data("/api/feeds")
    site.publish("One")

    assert "unavailable for now" in feed["last_error"]
    assert (client.refresh(feed)["feed"]["name"], client.titles()) == ("A feed", ["One"])


def test_two_spellings_of_an_address_are_fetched_once(client, site):
    url = site.publish("One")

    assert counted(client.import_opml(opml(outline(url), outline(f"{url}#top")))) == (1, 1, 0, 0)
    assert len(site.seen) == 1


def test_odd_names_cost_no_feed(client, site):
    document = opml(
        folder("“Quoted â€\x9d \x7f", outline(site.publish(path="/1"), "Garbled \x81 name")),
        folder("\x7f", outline(site.publish(path="/2"), "\x90")),
        folder("\u0958" * 200, outline(site.publish(path="/3"), "long " * 100)),
    )

    assert counted(client.import_opml(document)) == (3, 0, 0, 2)
    assert filed(client)[:2] == [("A feed", None), ("Garbled name", "“Quoted â€")]


@cases(
    ("document", "expected", "cause"),
    {
        "empty": (b"", INVALID, "is empty"),
        "a-feed": (rss("One").encode(), INVALID, "starts with <rss>"),
        "a-picture": (b"\x89PNG\r\n\x1a\n\0\0", INVALID, "not XML"),
        "entities": (b'<!DOCTYPE opml [<!ENTITY a "b">]><opml><body>&a;</body></opml>', INVALID, "entit"),
        "one-byte-too-large": (opml().ljust(OPML_BYTES + 1), TOO_LARGE, "10 MiB"),
        "far-too-large": (opml().ljust(OPML_BYTES + MIB), TOO_LARGE, "10 MiB"),
        "too-many-feeds": (
            opml(folder("A", *(outline(f"none:{number}") for number in range(OPML_FEEDS + 1)))),
            TOO_LARGE,
            "5,000 feeds",
        ),
    },
)
def test_refused_files(client, document, expected, cause):
    answer = client.import_opml(document)

    assert problem(answer) == expected
    assert cause in answer.json()["error"]["message"]
    assert client.data("/api/categories") == client.data("/api/jobs") == []


def test_the_file_comes_in_a_form(client):
    path = "/api/opml/import"

    assert problem(client.post(path, content=opml())) == (415, "UNSUPPORTED_MEDIA_TYPE")
    assert problem(client.post(path, files={"other": ("a", opml())})) == (422, "VALIDATION_ERROR", "file")
    assert counted(client.post(path, files={"file": ("../a.exe", opml(), "image/png")})) == (0, 0, 0, 0)


def test_imports_have_their_own_rate(start_server):
    client = start_server(RATE_LIMITER_ENABLED="true").sign_in()

    assert [client.import_opml(opml()).status_code for _ in range(11)] == [200] * 10 + [429]


def test_asked_not_to_wait_it_answers_with_a_job_that_shows_progress(server, client, site):
    with Stalled(rss("Slow")) as slow:
        site["/slow"] = slow
        answer = client.import_opml(opml(outline(site.url("/slow")), outline(site.publish("Quick"))), **ASYNC)
        path = answer.headers["Location"]

        assert (answer.status_code, answer.json()["data"]["total"]) == (202, 2)
        eventually(lambda: client.data(path)["done"] == 1)
        assert [line["subject"] for line in client.data(f"{path}/report")] == [site.url()]

    job = finished(client, path)
    assert (job["status"], job["done"], job["result"]["imported"]) == ("done", 2, 2)
    assert problem(server.sign_in().get(f"{path}/report")) == (404, "JOB_NOT_FOUND")


def test_an_import_resumes_after_the_server_is_killed(start_server, database_url, tmp_path, site):
    outlines = [outline(site.publish(f"Post {number}", path=f"/{number}")) for number in range(4)]
    with Process(tmp_path / "data", "--no-worker", DATABASE_URL=database_url) as process:
        with closing(process.sign_in(process.add_user("ada"))) as client, Stalled(rss()) as slow:
            site["/3"] = slow
            path = client.import_opml(opml(folder("News", *outlines)), **ASYNC).headers["Location"]
            eventually(lambda: client.data(path)["done"] == 3)
            slow.wait_until_asked()
            process.kill()
        site.publish("Post 3", path="/3")

    server = start_server()
    server.skip(MINUTE)
    server.run(server.features.jobs.resume_abandoned(job_handlers(server.features)))

    client = server.sign_in("ada")
    result = finished(client, path)["result"]
    assert result == {"imported": 4, "duplicates": 0, "failed": 0, "categories_created": 1}
    assert [len(site.requests(f"/{number}")) for number in range(4)] == [1, 1, 1, 2]
    assert len(client.titles()) == 4


def test_export_round_trips(server, client, site):
    odd = "R&D <\"'> 日本"
    client.category("Empty")
    client.subscribe(site.publish(path="/a?x=1&y=2"), name=odd, category_id=client.category(odd)["id"])
    client.subscribe(site.publish(path="/b"))
    client.data(f"/api/feeds/{client.subscribe(site.publish(path='/left'))['id']}", "DELETE")
    other = server.sign_in()

    answer = client.get("/api/opml/export")

    assert answer.headers["Content-Type"].startswith("application/xml")
    assert answer.headers["Content-Disposition"].startswith("attachment")
    assert [each.get("text") for each in etree.fromstring(answer.content).find("body")] == [
        "Empty",
        odd,
        "A feed",
    ]
    assert counted(other.import_opml(answer.content)) == (2, 0, 0, 2)
    assert other.get("/api/opml/export").content == answer.content


def expected_of(shared, kind):
    return json.loads((shared / "corpus" / kind / "expected.json").read_text("utf-8"))["files"]


def test_public_lists_import(client, site, shared):
    files = expected_of(shared, "opml")
    smallest = {name.split("/")[0]: name for name in sorted(files, key=lambda name: -files[name]["feeds"])}
    tried = [name for name in smallest.values() if files[name]["feeds"] < 250]

    for name in tried:
        document = site.localised((shared / "corpus" / "opml" / name).read_bytes())
        listed = parse_opml(document)
        for feed in listed.feeds:
            site.publish(path=feed.url.removeprefix(site.origin))
        assert all(feed.url.startswith(site.origin) for feed in listed.feeds)
        imported, _, failed, _ = counted(client.import_opml(document))
        assert (imported, failed) == (files[name]["feeds"], len(listed.skipped)), name
    assert len(tried) >= 4


def test_public_feeds_import(client, site, shared):
    files = expected_of(shared, "feeds")
    for name in files:
        site[f"/{name}"] = site.localised((shared / "corpus" / "feeds" / name).read_bytes())

    answer = client.import_opml(opml(*(outline(site.url(f"/{name}"), name) for name in files)))

    assert counted(answer) == (len(files), 0, 0, 0)
    totals = {row["feed_id"]: row["total"] for row in client.data("/api/feeds/statistics")}
    stored = {feed["name"]: totals[feed["id"]] for feed in client.data("/api/feeds")}
    # An item with no title, link, text or media has nothing to show.
    with_a_blank_item = {
        "feedparser/rss-item_guid_not_permalink.xml",
        "feedparser/rss-item_guid_not_permalink_not_url.xml",
        "miniflux/no_encoding_ISO-8859-1.xml",
    }
    assert stored == {name: file["items"] - (name in with_a_blank_item) for name, file in files.items()}
