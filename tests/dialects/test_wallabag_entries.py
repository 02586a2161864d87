"""Each app's own sequence of requests, and then the rules that they lean on."""

import hashlib
import io
import re
import zipfile
from datetime import datetime
from unittest.mock import ANY

import pytest

from tests.support.apps import Apps
from tests.support.client import eventually
from tests.support.site import Reply, item, page

RANGE = {"start": "/p[1]", "startOffset": 0, "end": "/p[1]", "endOffset": 5}


def ok(answer):
    """Some apps take any other status, or a charset, for a failure."""
    assert (answer.status_code, answer.headers["content-type"]) == (200, "application/json"), answer.text
    return answer.json()


def sha1(url):
    return hashlib.sha1(url.encode()).hexdigest()


def save(apps, site, title, **more):
    site[f"/{title}"] = page(title)
    return ok(apps.wallabag.post("/entries.json", data={"url": site.url(f"/{title}"), **more}))


def listed(apps, query=""):
    return ok(apps.wallabag.get(f"/entries.json?{query}"))["_embedded"]["items"]


def titles(apps, query=""):
    return [entry["title"] for entry in listed(apps, query)]


def labels(entry):
    return [tag["label"] for tag in entry["tags"]]


def test_koreader(apps, site):
    app, finished, unwanted = apps.wallabag, save(apps, site, "Finished"), save(apps, site, "Unwanted")
    site["/queued"] = page("Queued", "Words for the train.")

    ok(app.post("/entries.json", json={"url": site.url("/queued"), "tags": ""}))
    ok(app.post(f"/entries/{finished['id']}/tags.json", json={"tags": "good, long"}))
    ok(app.patch(f"/entries/{finished['id']}.json", json={"archive": 1}))
    assert ok(app.delete(f"/entries/{unwanted['id']}.json")) == unwanted
    (entry,) = listed(apps, "archive=0&page=1&perPage=30")
    book = app.get(f"/entries/{entry['id']}/export.epub")

    assert app.get("/entries.json?archive=0&page=2&perPage=30").status_code == 404
    assert book.headers["content-type"] == "application/epub+zip"
    assert book.headers["content-disposition"].startswith('attachment; filename="Queued.epub"')
    with zipfile.ZipFile(io.BytesIO(book.content)) as archive:
        assert any(b"Words for the train." in archive.read(name) for name in archive.namelist())
    assert [labels(entry) for entry in listed(apps, "archive=1")] == [["good", "long"]]


def test_wallabagger(apps, server, site):
    app, url = apps.wallabag, site.url("/members")
    captured = page("Members", "Only for me.", extra="<script>alert(1)</script>").body
    assert ok(app.get("/tags.json")) == []
    assert ok(app.get("/entries/exists.json", params={"url": url})) == {"exists": False}

    entry = ok(
        app.post("/entries.json", json={"url": url, "title": "Tab", "content": captured, "archive": 0})
    )
    path = f"/entries/{entry['id']}"
    ok(app.patch(f"{path}.json", json={"title": "Mine", "starred": True, "tags": "a,b"}))
    a, _ = ok(app.patch(f"{path}.json", json={"tags": ""}))["tags"]
    changed = ok(app.delete(f"{path}/tags/{a['id']}.json"))

    assert (entry["title"], "Only for me." in entry["content"], "alert" in entry["content"]) == (
        "Tab",
        True,
        False,
    )
    assert site.seen == []
    assert (changed["title"], changed["is_starred"], labels(changed)) == ("Mine", 1, ["b"])
    assert labels(ok(app.patch(f"{path}.json", json={"tags": "c"}))) == ["c"]
    assert ok(app.get("/entries/exists.json", params={"hashed_url": sha1(url)})) == {"exists": True}
    assert server.stranger().get(f"/wallabag/view/{entry['id']}").headers["location"] == f"/all/{entry['id']}"


def test_android(start_server, site):
    server = start_server()
    apps = Apps(server, server.sign_in())
    app = apps.wallabag
    assert ok(app.get("/entries/exists.json?url=wallabag-test")) == {"exists": False}
    empty = ok(app.get(f"/entries.json?since={server.now() + 10**6}&perPage=1"))
    assert empty == {"page": 1, "limit": 1, "pages": 1, "total": 0, "_embedded": {"items": []}}
    entries = [save(apps, site, title) for title in ("Noted", "Tagged", "Starred", "Gone", "Same")]
    noted, tagged, starred, gone, _ = (entry["id"] for entry in entries)
    first_sync = [titles(apps, f"sort=created&order=asc&perPage=3&page={number}") for number in (1, 2)]
    assert first_sync == [["Noted", "Tagged", "Starred"], ["Gone", "Same"]]

    server.skip(100)
    since = server.now()
    ok(app.patch(f"/entries/{starred}.json", data={"starred": "1"}))
    server.skip(10)
    apps.web.mark("Tagged", labels=["tea"])
    server.skip(10)
    note = ok(
        app.post(f"/annotations/{noted}.json", json={"text": "Hm", "quote": "First", "ranges": [RANGE]})
    )
    assert ok(app.delete(f"/entries/{gone}.json?expect=id")) == {"id": gone}

    changed = listed(apps, f"sort=updated&order=asc&since={since}")
    assert [entry["id"] for entry in changed] == [starred, tagged, noted]
    assert changed[2]["annotations"] == [note]
    assert (note["text"], note["quote"], note["ranges"]) == ("Hm", "First", [RANGE])
    hashes = [entry["hashed_url"] for entry in entries[2:4]]
    assert ok(app.get("/entries/exists.json", params={"hashed_urls[]": hashes})) == {
        hashes[0]: True,
        hashes[1]: False,
    }
    assert app.get(f"/entries/{gone}/tags.json").status_code == 404
    edited = ok(app.put(f"/annotations/{note['id']}.json", json={"text": "Yes"}))
    assert edited == note | {"text": "Yes", "updated_at": ANY}
    assert ok(app.get(f"/annotations/{noted}.json")) == {"total": 1, "rows": [edited]}
    assert ok(app.delete(f"/annotations/{note['id']}.json")) == edited
    assert ok(app.get(f"/annotations/{noted}.json")) == {"total": 0, "rows": []}


def test_ios(apps, site):
    app = apps.wallabag
    app.headers["Content-Type"] = "application/json"  # Even with no body.
    site["/late"] = Reply(status=404)

    entry = ok(app.post("/entries", json={"url": site.url("/late"), "title": None, "content": None}))
    path = f"/entries/{entry['id']}"
    site["/late"] = page("Late")

    assert entry["title"] == site.url("/late")
    assert ok(app.patch(f"{path}/reload"))["title"] == "Late"
    assert ok(app.patch(f"{path}.json", json={"archive": 1}))["is_archived"] == 1
    (tag,) = ok(app.post(f"{path}/tags", json={"tags": "Green tea"}))["tags"]
    assert tag == {"id": ANY, "label": "Green tea", "slug": "green-tea"}
    assert ok(app.delete(f"{path}/tags/{tag['id']}"))["tags"] == []
    assert titles(apps, "page=1&perPage=30&order=desc") == ["Late"]
    ok(app.delete(path))
    assert titles(apps) == []


def test_an_entry(apps, site):
    entry, url = save(apps, site, "Hello"), site.url("/Hello")

    assert entry == {
        **dict.fromkeys(("id", "content", "created_at", "updated_at", "user_id"), ANY),
        **dict.fromkeys(
            ("origin_url", "preview_picture", "uid", "published_at", "archived_at", "starred_at")
        ),
        "url": url,
        "given_url": url,
        "hashed_url": sha1(url),
        "hashed_given_url": sha1(url),
        "title": "Hello",
        "domain_name": re.search(r"//([^:]+)", url)[1],
        "mimetype": "text/html",
        "language": "en",
        "reading_time": 1,
        "published_by": [],
        "is_archived": 0,
        "is_starred": 0,
        "is_public": False,
        "user_name": apps.username,
        "user_email": "",
        "tags": [],
        "annotations": [],
    }
    assert [type(entry[name]) for name in ("is_archived", "is_starred", "reading_time", "is_public")] == [
        int,
        int,
        int,
        bool,
    ]
    assert (
        datetime.strptime(entry["created_at"], "%Y-%m-%dT%H:%M:%S%z").strftime("%FT%T+0000")
        == entry["created_at"]
    )
    assert listed(apps, "detail=metadata") == [entry | {"content": None, "updated_at": ANY}]


def test_a_page_is_found_under_every_spelling_that_was_submitted(apps, server, site):
    key = save(apps, site, "Hello")["id"]
    spellings = [site.url("/Hello?utm_source=a b"), site.url("/Hello/#top").replace("http", "HTTP")]
    other = Apps(server, server.sign_in())

    for url in spellings:
        again = ok(apps.wallabag.post("/entries", data={"url": url}))
        assert (again["id"], again["given_url"], again["hashed_given_url"]) == (key, url, sha1(url))

    for name, values in (("urls[]", spellings), ("hashed_urls[]", list(map(sha1, spellings)))):
        asked = {name: [*values, "other"], "return_id": 1}
        assert ok(apps.wallabag.get("/entries/exists", params=asked)) == dict.fromkeys(values, key) | {
            "other": None
        }
        assert set(ok(other.wallabag.get("/entries/exists", params=asked)).values()) == {None}


def test_a_password_in_an_address_is_not_kept(apps, site):
    answer = apps.wallabag.post("/entries", data={"url": site.url("/page").replace("//", "//ann:secret@")})

    assert ok(answer)["given_url"] == site.url("/page")


def test_only_saved_items_are_entries_whatever_their_address(apps, site):
    linkless = "<item><title>Linkless</title><description>Words</description></item>"
    apps.web.subscribe(site.publish("Unsaved", linkless, item("Broken", link="http://[broken/")))
    for title in ("Linkless", "Broken"):
        apps.web.mark(title, is_saved=True)
    entries, unsaved = listed(apps), apps.web.article("Unsaved")

    assert {entry["title"] for entry in entries} == {"Linkless", "Broken"}
    assert apps.wallabag.get(f"/entries/{unsaved['id']}").status_code == 404
    assert ok(apps.wallabag.get("/entries/exists", params={"url": unsaved["url"]})) == {"exists": False}
    for entry in entries:
        assert ok(apps.wallabag.get(f"/entries/exists?hashed_url={entry['hashed_url']}")) == {"exists": True}
        ok(apps.wallabag.delete(f"/entries/{entry['id']}"))
    assert (listed(apps), len(apps.web.articles())) == ([], 3)


def test_filters(apps, site):
    save(apps, site, "Archived", archive=1, tags="a")
    save(apps, site, "Starred", starred=1, tags="a,B")
    save(apps, site, "Plain")
    expected = {
        "since=0&archive=-1&unknown=1": ["Plain", "Starred", "Archived"],
        f"perPage={2**63 - 1}&order=ASC": ["Archived", "Starred", "Plain"],
        "archive=0&starred=0": ["Plain"],
        "starred=1": ["Starred"],
        "tags=a": ["Starred", "Archived"],
        "tags=A,b": ["Starred"],
        "tags=a,unknown": [],
        "sort=archived&perPage=1": ["Archived"],
    }

    assert {query: titles(apps, query) for query in expected} == expected
    assert [tag["label"] for tag in ok(apps.wallabag.delete("/tags/label?tags=b,unknown"))] == ["B"]
    assert ok(apps.wallabag.get("/tags")) == [{"id": ANY, "label": "a", "slug": "a", "nbEntries": 2}]


def test_a_long_list_comes_whole(apps, site):
    lines = "".join(f"{site.url(f'/{number}')}\n" for number in range(201))
    apps.web.post("/api/imports", files={"file": ("links.csv", f"url\n{lines}")})
    eventually(lambda: ok(apps.wallabag.get("/entries?perPage=1"))["total"] == 201)

    assert len({entry["url"] for entry in listed(apps, "perPage=1000")}) == 201


@pytest.mark.parametrize(
    ("passage", "places"),
    [
        pytest.param({"quote": "two"}, ("/p[1]", 4, "/p[1]", 7), id="first-of-two"),
        pytest.param({"quote": "two", "prefix": "😀 "}, ("/p[2]", 3, "/p[2]", 6), id="by-context-in-utf-16"),
        pytest.param({"quote": "& three\n\nItem"}, ("/p[1]", 8, "/ul[1]", 4), id="across-blocks"),
        pytest.param({"quote": "text"}, ("", 30, "", 34), id="outside-any-element"),
        pytest.param({"quote": "absent"}, None, id="not-there"),
        pytest.param({"quote": "", "note": "On the whole"}, None, id="no-quote"),
    ],
)
def test_a_highlight_from_the_web_app_gets_a_range(apps, site, passage, places):
    body = "<p>One <b>two</b> &amp; three</p><ul><li>Item</li></ul><p>😀 two</p>bare text"
    apps.web.subscribe(site.publish(item("Marked", body)))
    key = apps.web.mark("Marked", is_saved=True)["id"]

    made = apps.web.data(f"/api/articles/{key}/highlights", "POST", passage)

    expected = [dict(zip(RANGE, places, strict=True))] if places else []
    assert listed(apps)[0]["annotations"][0]["ranges"] == expected
    assert ok(apps.wallabag.put(f"/annotations/{made['id']}", json={"text": "Hm"}))["ranges"] == expected


def test_ranges_move_with_the_full_export(apps, server, site):
    ranges = [RANGE, RANGE | {"startOffset": "1", "endOffset": "3"}]
    ok(
        apps.wallabag.post(
            f"/annotations/{save(apps, site, 'One')['id']}", json={"quote": "irst", "ranges": ranges}
        )
    )
    moved = Apps(server, server.sign_in())

    moved.web.post("/api/imports", files={"file": ("all.zip", apps.web.get("/api/exports/full").content)})

    assert eventually(lambda: listed(moved))[0]["annotations"][0]["ranges"] == ranges


def owned(apps, site):
    """A request that succeeds for each route that takes an id, with what removes things last."""
    saved = save(apps, site, "Mine", tags="tea")
    entry, tag, notes = (
        f"/entries/{saved['id']}",
        f"/tags/{saved['tags'][0]['id']}",
        f"/annotations/{saved['id']}",
    )
    note = f"/annotations/{ok(apps.wallabag.post(notes, json={'quote': 'First'}))['id']}"
    return [
        *(("GET", path, {}) for path in (entry, f"{entry}/tags", f"{entry}/export.epub", notes)),
        ("PATCH", entry, {"archive": 1, "starred": 1, "title": "Changed", "tags": "tea,new"}),
        ("PATCH", f"{entry}/reload", {}),
        ("POST", f"{entry}/tags", {"tags": "more"}),
        ("POST", notes, {"quote": "Second", "text": "New", "ranges": [RANGE]}),
        ("PUT", note, {"text": "Changed"}),
        *(("DELETE", path, {}) for path in (note, entry + tag, tag, entry)),
    ]


def test_another_users_ids_are_missing(apps, server, site):
    requests, other = owned(apps, site), Apps(server, server.sign_in())
    before = listed(apps), ok(apps.wallabag.get("/tags"))

    for method, path, body in [*requests, ("DELETE", "/tags/label", {"tags": "tea"})]:
        answer = other.wallabag.request(method, path, json=body)
        assert (answer.status_code, [*answer.json()]) == (404, ["error", "error_description"]), (method, path)

    assert (listed(apps), ok(apps.wallabag.get("/tags"))) == before
    for method, path, body in requests:
        assert apps.wallabag.request(method, path, json=body).status_code == 200, (method, path)


def test_a_refusal_names_its_cause_and_changes_nothing(apps, site):
    entry = save(apps, site, "Kept")
    path, notes = f"/entries/{entry['id']}", f"/annotations/{entry['id']}"

    for method, target, body, cause in [
        ("POST", "/entries", {}, "The address is empty."),
        ("GET", "/entries?page=x", None, "page must be a whole number."),
        ("GET", "/entries/exists", None, "Give url, hashed_url, urls[] or hashed_urls[]."),
        ("GET", f"{path}/export.pdf", None, "Leafpost exports an entry as EPUB only."),
        ("PATCH", path, {"tags": list(map(str, range(101)))}, "A request may name at most 100 tags."),
        ("DELETE", path, [], "The body is not a JSON object."),
        ("POST", notes, {}, "A highlight needs a quote or a note."),
        (
            "POST",
            notes,
            {"quote": "A", "ranges": [RANGE | {"end": []}]},
            "ranges.[0].end: Expected str, got array.",
        ),
    ]:
        answer = apps.wallabag.request(method, target, json=body)
        assert (answer.status_code, answer.json()["error_description"]) == (400, cause)
    assert listed(apps) == [entry]


def test_no_odd_value_is_a_server_error(apps, site):
    app, requests = apps.wallabag, [request for request in owned(apps, site) if request[0] != "DELETE"]
    new = {"url": site.url("/Mine"), "title": "A", "content": "", "tags": "a", "archive": 0, "origin_url": ""}
    queries = {
        "/entries": "archive starred tags since sort order page perPage detail",
        "/entries/exists": "url urls[] hashed_url hashed_urls[] return_id",
    }
    answers = [
        app.request(method, path, json=body | {name: odd})
        for method, path, body in [*requests, ("POST", "/entries", new)]
        for name in body
        for odd in ("\0", "", "http://[", site.url("/new#a\0"), ["\0"], [{}], {})
    ]
    answers += [
        app.get(path, params={name: odd})
        for path, names in queries.items()
        for name in names.split()
        for odd in ("\0", "²", "-1", "9" * 25, "9" * 5_000, "http://[")
    ]
    answers += [
        app.request(method, re.sub(r"\d+", key, path), json=body)
        for method, path, body in requests
        for key in ("0", "x", str(2**63 - 1), "9" * 5_000)
    ]

    for answer in answers:
        assert answer.status_code in (200, 400, 404), (answer.request.url, answer.request.content)
        assert answer.is_success or [*answer.json()] == ["error", "error_description"]
