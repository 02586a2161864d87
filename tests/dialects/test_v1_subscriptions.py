"""Subscriptions, folders and OPML."""

import re
from unittest.mock import ANY

import pytest

from tests.support.client import eventually
from tests.support.site import Reply, folder, opml, outline


def said(answer):
    return answer.status_code, answer.json()


def new_folder(apps, name):
    return apps.v1.post("/folders", json={"name": name}).json()["folder"]


def test_a_subscription_is_made_filed_and_deleted(apps, site):
    v1, url = apps.v1, site.publish("One", "Two", title="Blog")

    status, body = said(v1.post("/subscriptions", json={"url": url}))

    key = body["subscription"]["id"]
    feed = {"id": key, "url": url, "title": "Blog", "site_url": site.url("/"), "is_active": True}
    assert (status, body["message"]) == (
        201,
        "Subscription created. Articles are being imported in the background.",
    )
    assert body["subscription"] == {
        "id": key,
        "custom_title": None,
        "custom_icon": None,
        "created_at": ANY,
        "feed": feed | {"last_fetched_at": ANY, "created_at": ANY},
        "folder": None,
        "unread_count": 2,
    }
    later = v1.post("/subscriptions", json={"url": site.publish("Three", path="/b")}).json()["subscription"]
    for place in (new_folder(apps, "Tech"), None):
        filed = v1.patch(f"/subscriptions/{key}", json={"folder_id": place and place["id"]})
        assert said(filed) == (200, {"message": "subscription successfully updated"})
        assert v1.get("/subscriptions").json()["subscriptions"] == [
            later,
            body["subscription"] | {"folder": place},
        ]
    assert said(v1.delete(f"/subscriptions/{key}")) == (200, {"message": "subscription successfully deleted"})
    assert v1.get("/subscriptions").json() == {"subscriptions": [later]}
    assert v1.delete(f"/subscriptions/{key}").status_code == 404


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        pytest.param("", "must be provided", id="empty"),
        pytest.param("{site}/" + "a" * 2_048, "must not be more than 2048 characters long", id="long"),
        pytest.param("not a url", "must be a valid URL", id="words"),
        pytest.param("ftp://127.0.0.1/feed", "must be a valid URL", id="other-scheme"),
        pytest.param("{site}/down", "the feed could not be reached", id="down"),
        pytest.param("{site}/missing", "the feed could not be reached", id="missing"),
        pytest.param("{site}/text", "the URL does not point to a valid RSS feed", id="no-feed"),
        pytest.param("{site}/feed", "you are already subscribed to this feed", id="twice"),
    ],
)
def test_a_refused_address(apps, site, url, complaint):
    site["/down"], site["/text"] = Reply(status=500), "<html><body>Hello</body></html>"
    apps.web.subscribe(site.publish("One"))

    answer = apps.v1.post("/subscriptions", json={"url": url.format(site=site.origin)})

    assert said(answer) == (422, {"error": {"url": complaint}})


def test_a_refused_filing(apps, server, site):
    key, foreign = apps.web.subscribe(site.publish("One"))["id"], server.sign_in().category("Theirs")["id"]

    for body, complaint in [
        ({}, "must be provided"),
        *(({"folder_id": odd}, "no such folder") for odd in (foreign, 0, -1, 2**63)),
    ]:
        assert said(apps.v1.patch(f"/subscriptions/{key}", json=body)) == (
            422,
            {"error": {"folder_id": complaint}},
        )


def test_folders(apps):
    v1, tech = apps.v1, new_folder(apps, " Tech ")
    created = v1.post("/folders", json={"name": "art"})
    path = f"/folders/{created.json()['folder']['id']}"

    assert said(created) == (201, {"folder": {"id": ANY, "name": "art", "created_at": ANY}})
    assert [row["name"] for row in v1.get("/folders").json()["folders"]] == ["art", "Tech"]
    assert v1.patch(path, json={"name": " Zoo "}).json()["folder"]["name"] == "Zoo"
    for name, complaint in [
        (" ", "must be provided"),
        ("a" * 201, "must not be more than 200 characters long"),
        ("tech", "you already have a folder with this name"),
    ]:
        for answer in (v1.post("/folders", json={"name": name}), v1.patch(path, json={"name": name})):
            assert said(answer) == (422, {"error": {"name": complaint}})
    assert said(v1.delete(path)) == (200, {"message": "folder successfully deleted"})
    assert v1.get("/folders").json() == {"folders": [tech]}


def test_an_import_is_a_job_and_comes_out_again(apps, site):
    v1, had, new = apps.v1, site.publish("One"), site.publish("Two", path="/new")
    site["/text"] = "Hello"
    apps.web.subscribe(had)
    assert v1.get("/opml/imports/latest").status_code == 404
    others = map(outline, (had, new, "mailto:a@example.org", site.url("/text"), site.url("/missing")))

    status, started = said(
        v1.post("/opml/import", content=opml(folder("Tech", outline(new, "New")), *others))
    )

    assert (status, started["import"]["status"], started["import"]["total"]) == (202, "running", 4)
    eventually(lambda: v1.get("/opml/imports/latest").json()["import"]["finished_at"])
    job = v1.get("/opml/imports/latest").json()["import"]
    assert job["id"] == started["import"]["id"]
    assert [job[key] for key in ("status", "processed", "imported", "skipped", "failed")] == [
        "completed",
        4,
        1,
        1,
        2,
    ]
    assert job["results"] == [
        {"url": new, "title": "New", "status": "imported"},
        {"url": had, "status": "skipped", "reason": "already subscribed"},
        {"url": site.url("/text"), "status": "failed", "reason": "not a valid RSS feed"},
        {"url": site.url("/missing"), "status": "failed", "reason": "could not be reached"},
    ]
    exported = v1.get("/opml/export")
    assert exported.headers["content-type"] == "application/xml; charset=utf-8"
    assert exported.headers["cache-control"] == "no-store"
    assert re.fullmatch(
        r'attachment; filename="leafpost-subscriptions-\d{4}-\d\d-\d\d.opml"',
        exported.headers["content-disposition"],
    )
    assert re.findall(r'xmlUrl="([^"]+)"', exported.text) in ([had, new], [new, had])


@pytest.mark.parametrize(
    ("document", "status", "error"),
    [
        pytest.param(lambda: b"", 400, "the file could not be read as OPML", id="empty"),
        pytest.param(lambda: b"Hello", 400, "the file could not be read as OPML", id="text"),
        pytest.param(
            lambda: b" " * (10 * 2**20 + 1), 400, "the file must not be larger than 10 MiB", id="large"
        ),
        pytest.param(
            lambda: opml("<outline>" * 300, "</outline>" * 300),
            400,
            "the file nests its folders too deeply",
            id="deep",
        ),
        pytest.param(
            lambda: opml(folder("Empty")), 422, {"file": "no feed was found in this file"}, id="no-feed"
        ),
        pytest.param(
            lambda: opml(*(outline(f"http://127.0.0.1:1/{n}") for n in range(5_001))),
            422,
            {"file": "must not contain more than 5000 feeds"},
            id="many",
        ),
    ],
)
def test_a_refused_file(apps, document, status, error):
    assert said(apps.v1.post("/opml/import", content=document())) == (status, {"error": error})
    assert apps.v1.get("/folders").json() == {"folders": []}
