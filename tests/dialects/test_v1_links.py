"""Links (also called articles), search, labels and highlights."""

from unittest.mock import ANY

import pytest

from tests.support.apps import Apps
from tests.support.client import eventually
from tests.support.site import PNG, Reply, item, page

NOT_FOUND = (404, {"error": "the requested resource could not be found"})


def said(answer):
    return answer.status_code, answer.json()


def slugs(apps):
    return {link["title"]: link["slug"] for link in apps.v1.get("/links").json()["links"]}


def titles(apps, path, key="links"):
    return [link["title"] for link in apps.v1.get(path).json()[key]]


@pytest.mark.parametrize("noun", ["link", "article"])
def test_a_link_in_a_list_and_in_full(apps, site, noun):
    body = "<p><b>Bold</b> " + "word " * 299 + "</p>"
    feed = apps.web.subscribe(site.publish(item("Hello", body, hour=1), title="Blog"))
    key = apps.web.article("Hello")["id"]
    link = {
        "id": key,
        "slug": f"{key:012x}",
        "article_url": site.url("/posts/hello"),
        "title": "Hello",
        "author": "",
        "feed_id": feed["id"],
        "feed_title": "Blog",
        "labels": [],
        "reading_progress": 0,
        "reading_progress_anchor_index": 0,
        "reading_time_minutes": 1.5,
        "published_at": "2024-03-01T10:00:00Z",
        "archived_at": None,
        **dict.fromkeys(("is_read", "is_starred", "is_saved"), False),
        **dict.fromkeys(("saved_at", "created_at", "updated_at"), ANY),
    }

    assert apps.v1.get(f"/{noun}s/{key:012x}").json() == {
        noun: link | {"text_content": "**Bold**" + " word" * 299, "highlights": []}
    }
    for path in (f"/{noun}s", f"/subscriptions/{feed['id']}/{noun}s"):
        assert apps.v1.get(path).json() == {
            f"{noun}s": [link | {"description": ANY}],
            "metadata": {"current_page": 1, "page_size": 20, "has_more": False},
        }


def test_a_link_without_a_picture_has_its_feeds(apps, server, site):
    site["/favicon.ico"] = Reply(PNG, headers={"Content-Type": "image/png"})
    apps.web.subscribe(site.publish("Plain", item("Pictured", '<img src="/own.png">', hour=5)))
    eventually(
        lambda: (
            server.run(server.features.icons.fetch_due()) or apps.web.data("/api/feeds")[0]["favicon_hash"]
        )
    )

    pictured, plain = (link["image_url"] for link in apps.v1.get("/links").json()["links"])

    assert pictured == site.url("/own.png")
    assert server.stranger().get(plain).headers["content-type"] == "image/png"


def test_deep_markup_becomes_markdown(apps, site):
    apps.web.subscribe(site.publish(item("Deep", "<blockquote>" * 250 + "Bottom")))

    assert apps.v1.get(f"/links/{slugs(apps)['Deep']}").json()["link"]["text_content"].endswith("> Bottom")


def test_filters_and_pages(apps, site):
    place = apps.web.category("Tech")["id"]
    feed = apps.web.subscribe(site.publish("Read", "Starred", "Archived"), category_id=place)["id"]
    apps.web.subscribe(site.publish(item("Other", hour=9), path="/other"))
    slug = slugs(apps)
    for title, field in (("Read", "is_read"), ("Starred", "is_starred"), ("Archived", "archived")):
        changed = apps.v1.patch(f"/links/{slug[title]}", json={field: True})
        assert said(changed) == (200, {"message": "link successfully updated"})
    expected = {
        "": ["Other", "Starred", "Read"],
        "is_read=t": ["Read"],
        "is_read=0&is_starred=false": ["Other"],
        "is_starred=1": ["Starred"],
        "archived=true": ["Archived"],
        f"feed_id={feed}": ["Starred", "Read"],
        f"folder_id={place}": ["Starred", "Read"],
        "feed_id=999999999": [],
        "page=2&page_size=2": ["Read"],
        "page=101&page_size=100": [],
    }

    assert {query: titles(apps, f"/links?{query}") for query in expected} == expected
    assert [apps.v1.get(f"/links?page_size={size}").json()["metadata"]["has_more"] for size in (2, 3)] == [
        True,
        False,
    ]
    assert apps.v1.get("/subscriptions").json()["subscriptions"][1]["unread_count"] == 2


def test_a_saved_page_has_the_date_by_which_it_is_listed(apps, site):
    site["/old"] = page(
        "Old", extra='<meta property="article:published_time" content="2001-01-01T00:00:00Z">'
    )
    apps.web.subscribe(site.publish("Item"))

    created = apps.v1.post("/links", json={"url": site.url("/old"), "labels": ["tea"]})
    apps.web.settled(created.json()["link"]["id"])

    saved, _ = apps.v1.get("/links").json()["links"]
    assert created.status_code == 201
    assert (saved["title"], saved["feed_id"], saved["labels"]) == ("Old", None, ["tea"])
    assert saved["published_at"] == saved["saved_at"]


def test_bad_queries(apps):
    for query, complaint in {
        "page=0": "must be a positive integer",
        "feed_id=x": "must be a positive integer",
        f"folder_id={2**63}": "must be a positive integer",
        "is_read=yes": "must be true or false",
        "archived=2": "must be true or false",
        "since=2024-03-01": "must be an RFC3339 timestamp",
        **dict.fromkeys(("page_size=0", "page_size=101", "page_size=x"), "must be between 1 and 100"),
        "page=502": "must not skip more than 10000 records; narrow the query or raise page_size",
    }.items():
        for path in ("/links", "/search"):
            error = f"invalid {query.partition('=')[0]} parameter: {complaint}"
            assert said(apps.v1.get(f"{path}?{query}")) == (400, {"error": error})


def test_reading_progress_is_checked_stored_and_exported(apps, server, site):
    apps.web.subscribe(site.publish("One"))
    path = f"/links/{slugs(apps)['One']}"
    refused = apps.v1.patch(path, json={"reading_progress": 1.1, "reading_progress_anchor_index": -1})
    apps.v1.patch(path, json={"reading_progress": 0.5, "reading_progress_anchor_index": 7})
    moved = Apps(server, server.sign_in())

    moved.web.post("/api/imports", files={"file": ("all.zip", apps.web.get("/api/exports/full").content)})

    assert said(refused) == (
        422,
        {
            "error": {
                "reading_progress": "must be between 0 and 1",
                "reading_progress_anchor_index": "must not be negative",
            }
        },
    )
    for holder in (apps, moved):
        (link,) = eventually(lambda holder=holder: holder.v1.get("/links").json()["links"])
        assert (link["reading_progress"], link["reading_progress_anchor_index"]) == (0.5, 7)


@pytest.mark.parametrize("body", [{}, {"is_read": None}])
def test_no_change_needs_no_link(apps, body):
    assert said(apps.v1.patch("/links/unknown", json=body)) == (200, {"message": "no changes applied"})


def test_search(apps, site):
    feed = apps.web.subscribe(
        site.publish(item("Tea", "say hello", hour=1), item("Hello", "again", hour=2), "Cake")
    )
    apps.v1.patch(f"/links/{slugs(apps)['Tea']}", json={"archived": True})
    expected = {
        "q=hel": ["Hello", "Tea"],
        "q=hello&archived=false&lang=fr": ["Hello"],
        "q=hello&is_read=true": [],
        "q=hello&since=2024-03-01T10:30:00Z": ["Hello"],
        f"q=hello&feed_id={feed['id']}&page=2&page_size=1": ["Tea"],
        "q=hello&feed_id=999999999": [],
        "q=!!": [],
        "q=": ["Cake", "Hello", "Tea"],
    }

    found = apps.v1.get("/search?q=say").json()

    assert found["metadata"] == {"query": "say", "current_page": 1, "page_size": 20, "has_more": False}
    assert found["results"][0]["snippet"] == "[[hl]]say[[/hl]] hello"
    assert found["results"][0].keys() == {
        *("id", "slug", "title", "snippet", "feed_id", "feed_title", "rank", "reading_time_minutes"),
        *("is_read", "is_starred", "archived_at", "saved_at", "published_at"),
    }
    assert {query: titles(apps, f"/search?{query}", "results") for query in expected} == expected
    assert apps.v1.get("/search?q=hello&page_size=1").json()["metadata"]["has_more"]
    for q, complaint in (("a", "must be at least 2"), ("a" * 201, "must not be more than 200")):
        assert said(apps.v1.get(f"/search?q={q}")) == (422, {"error": {"q": f"{complaint} characters long"}})


def test_labels(apps, site):
    apps.web.subscribe(site.publish("One", "Two"))
    v1, created = apps.v1, apps.v1.post("/labels", json={"name": "Tea", "color": "#00FF00"})
    key = created.json()["label"]["id"]

    v1.patch(f"/links/{slugs(apps)['One']}", json={"labels": ["tea"]})
    v1.patch(f"/labels/{key}", json={"name": "Chai"})

    assert created.status_code == 201
    assert v1.get("/labels").json() == {
        "labels": [
            {"id": key, "name": "Chai", "color": "#00ff00", "description": "", "position": 0, "count": 1}
        ]
    }
    assert titles(apps, f"/links?label_id={key}") == ["One"]
    for name, complaint in (("chai", "you already have a label with this name"), ("", "must be provided")):
        assert said(v1.post("/labels", json={"name": name})) == (422, {"error": {"name": complaint}})
    assert said(v1.delete(f"/labels/{key}")) == (200, {"message": "label successfully deleted"})
    assert v1.get("/labels").json() == {"labels": []}


def test_highlights(apps, site):
    apps.web.subscribe(site.publish("One"))
    v1, path = apps.v1, f"/articles/{slugs(apps)['One']}/highlights"

    created = v1.post(path, json={"quote": "All about", "annotation": "Really?"})
    own = f"/highlights/{created.json()['highlight']['id']}"
    changed = v1.patch(own, json={"annotation": "Yes"}).json()["highlight"]

    assert (created.status_code, changed["quote"], changed["annotation"]) == (201, "All about", "Yes")
    assert v1.get(path).json() == {"highlights": [changed]}
    assert said(v1.post(path, json={})) == (422, {"error": {"quote": "must be provided"}})
    assert said(v1.delete(own)) == (200, {"message": "highlight successfully deleted"})
    assert v1.get(path).json() == {"highlights": []}


def owned(apps, site):
    """A request that succeeds for each route that takes an id, with what removes things last."""
    place = apps.web.category("Tech")["id"]
    feed = apps.web.subscribe(site.publish("One"))["id"]
    link, label = (
        f"/links/{slugs(apps)['One']}",
        apps.v1.post("/labels", json={"name": "Tea"}).json()["label"],
    )
    passage = apps.v1.post(f"{link}/highlights", json={"quote": "All"}).json()["highlight"]
    changes = {
        f"/highlights/{passage['id']}": {"annotation": "Changed", "color": "#000000"},
        f"/labels/{label['id']}": {"name": "Changed", "color": "#000000", "description": "Changed"},
        f"/subscriptions/{feed}": {"folder_id": None},
        f"/folders/{place}": {"name": "Changed"},
    }
    marks = {"is_read": True, "is_starred": True, "labels": ["New"]}
    return [
        *(("GET", path, {}) for path in (link, f"{link}/highlights", f"/subscriptions/{feed}/articles")),
        ("PATCH", link, marks),
        ("PATCH", link, {"reading_progress": 1, "reading_progress_anchor_index": 1}),
        ("POST", f"{link}/highlights", {"quote": "about", "annotation": "New", "color": "#000000"}),
        *(("PATCH", path, body) for path, body in changes.items()),
        *(("DELETE", path, {}) for path in changes),
    ]


def test_another_users_ids_are_missing(apps, server, site):
    requests, other = owned(apps, site), Apps(server, server.sign_in())
    lists = ("/links", "/labels", "/folders", "/subscriptions", requests[0][1])
    before = [apps.v1.get(path).json() for path in lists]

    for method, path, body in requests:
        assert said(other.v1.request(method, path, json=body)) == NOT_FOUND, (method, path)

    assert [apps.v1.get(path).json() for path in lists] == before
    assert (titles(other, "/search?q=about", "results"), other.v1.get("/labels").json()) == (
        [],
        {"labels": []},
    )
    for method, path, body in requests:
        assert apps.v1.request(method, path, json=body).is_success, (method, path)


def test_no_odd_value_is_a_server_error(apps, site):
    requests = [request for request in owned(apps, site) if request[0] != "DELETE"]
    creations = [
        ("POST", "/links", {"url": site.url("/page"), "title": "A", "labels": []}),
        ("POST", "/folders", {"name": "A"}),
        ("POST", "/labels", {"name": "A", "color": "#000000", "description": "A"}),
        ("POST", "/subscriptions", {"url": site.url()}),
    ]
    names = "q page page_size is_read is_starred is_saved archived feed_id folder_id label_id since lang"
    answers = [
        apps.v1.request(method, path, json=body | {name: odd})
        for method, path, body in requests + creations
        for name in body
        for odd in ("\0", "", -1, 2**63, 1e300, ["\0"], {})
    ]
    answers += [
        apps.v1.get(path, params={"q": "about", name: odd})
        for path in ("/links", "/search")
        for name in names.split()
        for odd in ("\0\0", "²", "9" * 5_000, 2**63 - 1, "0001-01-01T00:00:00+23:00")
    ]

    for answer in answers:
        assert answer.is_success or (answer.status_code < 500 and answer.json()["error"]), answer.request.url
    for key in ("0", "-1", "x", "0" * 12, "f" * 12, "9" * 5_000):
        for method, path, body in requests:
            parts = path.split("/")
            assert (
                said(apps.v1.request(method, "/".join([*parts[:2], key, *parts[3:]]), json=body)) == NOT_FOUND
            )
