"""The full export, and reading it back."""

import json

import pytest

from tests.support.client import PASSWORD, eventually, problem
from tests.support.moving import NEWS, exported, fill_account, imported, members_of, packed, zipped
from tests.support.servers import Server
from tests.support.site import PNG, item

NOON = "2024-03-01T12:00:00Z"
FIRST_IMPORT = {"imported": 10, "duplicates": 0, "failed": 0, "feeds": 2, "highlights": 1}
SECOND_IMPORT = {"imported": 0, "duplicates": 10, "failed": 0, "feeds": 0, "highlights": 0}


def record(url="https://example.org/a", content="<p>Text</p>", **more):
    return {
        "discovered_at": NOON,
        "sort_at": NOON,
        "text": {"url": url, "title": "A", "content": content},
        **more,
    }


def report(client, job):
    return [
        (line["subject"], line["status"], line["message"])
        for line in client.data(f"/api/jobs/{job['id']}/report")
    ]


def news_of(client):
    (feed,) = [feed for feed in client.data("/api/feeds") if feed["name"] == "News"]
    return feed


@pytest.fixture
def full(server, client, site):
    fill_account(server, client, site)
    return client.get("/api/exports/full").content


def test_an_export_from_sqlite_imports_anywhere_and_exports_equal(start_server, site, tmp_path):
    servers = [Server(tmp_path / "old"), start_server()]
    try:
        servers[1].sign_in().category("So that the ids differ")
        servers[1].skip(60)
        for server in servers:
            server.run(server.features.users.add("ada", PASSWORD))
        old, new = (server.sign_in("ada") for server in servers)
        fill_account(servers[0], old, site)
        data, before = old.get("/api/exports/full").content, exported(old)
        site.close()

        assert imported(new, data)["result"] == FIRST_IMPORT
        assert exported(new) == before
        listed = new.articles()
        servers[1].skip(60)
        assert imported(new, data)["result"] == SECOND_IMPORT
        assert (exported(new), new.articles()) == (before, listed)
        assert imported(old, data)["result"] == SECOND_IMPORT
        assert exported(old) == before
    finally:
        servers[0].stop()


def test_everything_is_usable_after_the_move(server, client, site, full):
    new = server.sign_in()

    job = imported(new, full)

    assert (job["done"], job["total"]) == (21, 21)
    assert report(new, job) == [
        (site.url(), "imported", None),
        (
            site.url("/private"),
            "unreachable",
            "Its credentials stayed behind. Enter them again in the feed's settings.",
        ),
    ]
    assert not any(b"hunter2" in member or b"argon2" in member for member in exported(client).values())
    same = (
        "title url is_read is_favorite saved_at archived_at labels position discovered_at published_at tags"
    )
    assert [[a[key] for key in same.split()] for a in new.articles()] == [
        [a[key] for key in same.split()] for a in client.articles()
    ]
    new.assert_counts_add_up()
    assert [(feed["name"], feed["is_active"]) for feed in new.data("/api/feeds")] == [
        ("Mine", False),
        ("News", True),
    ]
    assert new.article("Kept")["feed"]["name"] == "Left"
    assert new.found("noteworthy") == ["My title"]
    whole = new.article("Whole")
    assert "The whole story." in whole["content"]
    assert new.data(f"/api/articles/{whole['id']}", text="feed")["content"] == "<p>All about Whole.</p>"
    site["/picture.png"] = site["/paper.pdf"] = "gone"
    assert new.get(new.article("My title")["image_url"]).content == PNG
    assert new.get(f"/api/articles/{new.articles(filter='archived')[0]['id']}/file").content.startswith(
        b"%PDF"
    )
    assert {module["name"]: module["config"] for module in new.data("/api/modules")}["views"]["views"] == {
        f"feed:{news_of(new)['id']}": {"order": "oldest"},
        "all": {"unread_only": True},
    }
    assert new.data("/api/settings")["theme"] == "dark"


@pytest.mark.parametrize(
    "now_published",
    [
        pytest.param(NEWS[0], id="unchanged"),
        pytest.param(
            item("Read, corrected", "New text", hour=9, guid="read", link="/posts/read"), id="edited"
        ),
        pytest.param(item("Read", hour=1, link="/moved"), id="another-link"),
        pytest.param(item("Read", hour=1, guid="changed"), id="another-guid"),
    ],
)
def test_later_polls_neither_duplicate_nor_unread(start_server, site, now_published):
    site.publish(*NEWS, title="News")
    server = start_server()
    old, new = server.sign_in(), server.sign_in()
    old.subscribe(site.url("/feed?old"), full_text="never")
    old.data("/api/articles/mark-read", "POST", {})
    members = {name: data.replace(b"/feed?old", b"/feed") for name, data in exported(old).items()}
    imported(new, zipped(members))

    site.publish(now_published, *NEWS[1:], item("Fresh", hour=10), title="News")
    new.refresh(news_of(new))

    assert len(new.titles()) == 6
    assert new.titles(filter="unread") == ["Fresh"]


@pytest.mark.parametrize(
    ("published", "titles"),
    [
        pytest.param(item("Retitled", hour=3, link="/a"), ["A"], id="same-link-and-date"),
        pytest.param(item("A", link="/a"), ["A"], id="undated-with-the-same-title"),
        pytest.param(item("A", hour=36, link="/a"), ["A", "A"], id="posted-again-later"),
    ],
)
def test_an_item_without_a_guid_is_known_by_less(client, site, published, titles):
    had = record(site.url("/a"), feed=site.url())
    had["text"]["published_at"] = NOON
    feeds = [{"url": site.publish(published), "name": "News", "full_text": "never"}]
    imported(client, zipped({"subscriptions.jsonl": feeds, "articles.jsonl": [had]}))

    client.refresh(news_of(client))

    assert client.titles() == titles


def test_an_account_that_follows_the_feed_gains_the_marks(server, site, full):
    new = server.sign_in()
    new.subscribe(site.url(), full_text="never")
    new.mark("Unread", is_favorite=True)

    assert imported(new, full)["result"] == FIRST_IMPORT | {"imported": 5, "duplicates": 5, "feeds": 1}

    assert (new.article("Read")["is_read"], new.article("Read")["labels"]) == (True, ["Später"])
    assert new.article("Unread")["is_favorite"]
    assert "The whole story." in new.article("Whole")["content"]
    new.assert_counts_add_up()


def test_a_zip_that_was_packed_again_in_a_folder_reads_the_same(server, full):
    members = {f"My export/{name}": data for name, data in members_of(full).items()}

    assert imported(server.sign_in(), packed(members))["result"] == FIRST_IMPORT


def test_an_unsubscribed_feed_comes_back(client, full):
    before = exported(client)
    client.data(f"/api/feeds/{news_of(client)['id']}", "DELETE")

    assert imported(client, full)["result"] == SECOND_IMPORT | {"feeds": 1}
    assert exported(client) == before
    client.assert_counts_add_up()


def test_what_one_user_imports_reaches_no_other(server, client, site):
    site.publish("True", title="News")
    forged = record(site.url("/posts/true"), "<p>Forged</p>", feed=site.url(), guid="true")
    imported(
        client,
        zipped({"subscriptions.jsonl": [{"url": site.url(), "name": "Lies"}], "articles.jsonl": [forged]}),
    )
    other = server.sign_in()

    assert other.subscribe(site.url(), full_text="never")["name"] == "News"
    assert other.article("True")["content"] == "<p>All about True.</p>"
    assert (other.found("forged"), client.found("forged")) == ([], ["A"])


def test_an_interrupted_import_goes_on_where_it_stopped(start_server, tmp_path):
    first = start_server()
    client = first.sign_in()
    records = [record(f"https://example.org/{n}", feed="https://example.org/feed") for n in range(3_000)]
    feeds = [{"url": "https://example.org/feed", "name": "Many", "is_active": False}]
    data = zipped({"profile.json": [{}], "subscriptions.jsonl": feeds, "articles.jsonl": records})
    job = client.post("/api/imports", files={"file": data}).json()["data"]
    eventually(lambda: client.data(f"/api/jobs/{job['id']}")["done"])
    first.stop()

    second = start_server()
    second.skip(60)
    client = second.sign_in(client.user["username"])
    assert client.data(f"/api/jobs/{job['id']}")["status"] == "running"
    second.run(second.features.jobs.resume_abandoned({"import": second.features.imports.resume}))

    result = eventually(lambda: client.data(f"/api/jobs/{job['id']}")["result"], 60)
    assert result == {"imported": 3_000, "duplicates": 0, "failed": 0, "feeds": 1, "highlights": 0}
    assert client.data("/api/counts")["all"] == 3_000


def test_a_feed_with_an_odd_title_is_not_lost(client):
    feeds = [{"url": "https://example.org/feed", "name": "Caf\x83 " + "long " * 99, "is_active": False}]

    imported(client, zipped({"subscriptions.jsonl": feeds}))

    assert [feed["name"][:8] for feed in client.data("/api/feeds")] == ["Caf long"]


def test_the_zip_is_not_trusted(client):
    html = '<p onclick="x()">Safe\0</p><script>alert(1)</script><img src="https://example.org/a.png">'
    files = {"https://example.org/a.png": "../../a.png", "https://example.org/b.png": "files/missing.png"}
    marked = [{"quote": "Safe", "color": "red", "created_at": NOON, "updated_at": NOON}]
    lines = [
        json.dumps(record(content=html, files=files, highlights=marked)).encode(),
        b"{not json",
        b"",
        json.dumps(record("javascript:alert(1)")).encode(),
        json.dumps(record(feed="https://example.org/unlisted")).encode(),
        json.dumps(record(position=7)).encode(),
    ]
    members = {
        "profile.json": [{"is_admin": True}],
        "modules.jsonl": [{"name": "appearance", "config": {"theme": "pink"}}, {"name": "unheard-of"}],
        "labels.jsonl": [{"name": " ", "color": "#000000"}],
        "subscriptions.jsonl": [{"url": "file:///etc/passwd", "name": "Local"}],
        "articles.jsonl": b"\r\n".join(lines),
        "../../a.png": b"<html><script>alert(1)</script>",
    }

    job = imported(client, zipped(members))

    assert job["result"] == {"imported": 1, "duplicates": 0, "failed": 11, "feeds": 0, "highlights": 0}
    assert sorted(place for place, *_ in report(client, job)) == [
        *(f"articles.jsonl, line {number}" for number in (1, 1, 1, 2, 4, 5, 6)),
        *("labels.jsonl, line 1", "modules.jsonl, line 1", "modules.jsonl, line 2"),
        "subscriptions.jsonl, line 1",
    ]
    assert client.article("A")["content"].startswith('<p>Safe</p><img src="/api/images?')
    assert not any(name.startswith("files/") for name in exported(client))


@pytest.mark.parametrize(
    ("members", "said"),
    [
        pytest.param({"leafpost.json": [{"format": "leafpost", "version": 2}]}, "newer Leafpost", id="newer"),
        pytest.param(
            {"leafpost.json": b"hello"}, "leafpost.json: The entry cannot be read", id="no-manifest"
        ),
    ],
)
def test_a_zip_that_cannot_be_read_is_refused(client, members, said):
    answer = client.post("/api/imports", files={"file": zipped(members)})

    assert problem(answer) == (422, "INVALID_EXPORT")
    assert said in answer.json()["error"]["message"]
