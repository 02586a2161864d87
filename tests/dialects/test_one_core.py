"""Each change, made through each API that has it, is seen through all the others."""

import pytest

from tests.support.apps import STATE
from tests.support.site import page


def subscribe(apps, api, url):
    {
        "api": lambda: apps.web.subscribe(url),
        "v1": lambda: apps.v1.post("/subscriptions", json={"url": url}),
        "reader": lambda: apps.reader.post("/subscription/quickadd", data={"quickadd": url}),
    }[api]()


def folders_seen(apps):
    """By each API: the folder of each feed address."""
    fever = apps.fever("feeds&groups")
    groups = {group["id"]: group["title"] for group in fever["groups"] if group["title"] != "Uncategorized"}
    group_of = {
        key: groups.get(row["group_id"])
        for row in fever["feeds_groups"]
        for key in row["feed_ids"].split(",")
    }
    return [
        {
            feed["feed_url"]: feed["category"] and feed["category"]["name"]
            for feed in apps.web.data("/api/feeds")
        },
        {
            row["feed"]["url"]: row["folder"] and row["folder"]["name"]
            for row in apps.v1.get("/subscriptions").json()["subscriptions"]
        },
        {
            row["url"]: next((folder["label"] for folder in row["categories"]), None)
            for row in apps.reader.get("/subscription/list").json()["subscriptions"]
        },
        {feed["url"]: group_of[str(feed["id"])] for feed in fever["feeds"]},
    ]


def marks_seen(apps, key):
    """By each API: what it knows of one saved article."""
    article = apps.web.data(f"/api/articles/{key}")
    link = apps.v1.get(f"/articles/{key:012x}").json()["article"]
    tags = apps.reader.post("/stream/items/contents", data={"i": key}).json()["items"][0]["categories"]
    item = apps.fever(f"items&with_ids={key}")["items"][0]
    entry = apps.wallabag.get(f"/entries/{key}").json()
    return {
        "read": [article["is_read"], link["is_read"], STATE + "read" in tags, item["is_read"]],
        "favourite": [
            article["is_favorite"],
            link["is_starred"],
            STATE + "starred" in tags,
            item["is_saved"],
            entry["is_starred"],
        ],
        "archive": [article["is_archived"], link["archived_at"] is not None, entry["is_archived"]],
        "label": [
            article["labels"] == ["tea"],
            link["labels"] == ["tea"],
            "user/-/label/tea" in tags,
            [tag["label"] for tag in entry["tags"]] == ["tea"],
        ],
    }


@pytest.mark.parametrize("api", ["api", "v1", "reader"])
def test_subscribe_and_move(apps, site, api):
    subscribe(apps, api, site.publish("One"))
    assert folders_seen(apps) == [{site.url(): None}] * 4

    feed_id, folder_id = apps.web.data("/api/feeds")[0]["id"], apps.web.category("Tech")["id"]
    {
        "api": lambda: apps.web.patch(f"/api/feeds/{feed_id}", json={"category_id": folder_id}),
        "v1": lambda: apps.v1.patch(f"/subscriptions/{feed_id}", json={"folder_id": folder_id}),
        "reader": lambda: apps.reader.post(
            "/subscription/edit", data={"ac": "edit", "s": f"feed/{feed_id}", "a": "user/-/label/Tech"}
        ),
    }[api]()
    assert folders_seen(apps) == [{site.url(): "Tech"}] * 4


@pytest.mark.parametrize(
    ("mark", "api", "change"),
    [
        ("read", "api", {"is_read": True}),
        ("read", "v1", {"is_read": True}),
        ("read", "reader", STATE + "read"),
        ("read", "fever", "read"),
        ("favourite", "api", {"is_favorite": True}),
        ("favourite", "v1", {"is_starred": True}),
        ("favourite", "reader", STATE + "starred"),
        ("favourite", "fever", "saved"),
        ("favourite", "wallabag", {"starred": 1}),
        ("archive", "api", {"is_archived": True}),
        ("archive", "v1", {"archived": True}),
        ("archive", "wallabag", {"archive": "1"}),
        ("label", "api", {"labels": ["tea"]}),
        ("label", "v1", {"labels": ["tea"]}),
        ("label", "reader", "user/-/label/tea"),
        ("label", "wallabag", {"tags": "tea"}),
    ],
)
def test_a_mark(apps, site, mark, api, change):
    apps.web.subscribe(site.publish("One"))
    key = apps.web.mark("One", is_saved=True)["id"]

    {
        "api": lambda: apps.web.patch(f"/api/articles/{key}", json=change),
        "v1": lambda: apps.v1.patch(f"/articles/{key:012x}", json=change),
        "reader": lambda: apps.reader.post("/edit-tag", data={"i": key, "a": change}),
        "fever": lambda: apps.fever(f"mark=item&id={key}&as={change}"),
        "wallabag": lambda: apps.wallabag.patch(f"/entries/{key}.json", json=change),
    }[api]()

    seen = marks_seen(apps, key)
    assert seen == {name: [name == mark] * len(views) for name, views in seen.items()}


@pytest.mark.parametrize("api", ["api", "v1", "wallabag"])
def test_save(apps, site, api):
    site["/a"] = page("Hedges")
    client, path = {
        "api": (apps.web, "/api/articles"),
        "v1": (apps.v1, "/articles"),
        "wallabag": (apps.wallabag, "/entries"),
    }[api]

    client.post(path, json={"url": site.url("/a")})

    apps.web.settled(apps.web.articles()[0]["id"])
    (item,) = apps.reader.get("/stream/contents").json()["items"]
    assert [
        apps.web.titles(filter="saved"),
        [link["title"] for link in apps.v1.get("/articles").json()["articles"]],
        [entry["title"] for entry in apps.wallabag.get("/entries?archive=0").json()["_embedded"]["items"]],
        [item["title"] for item in apps.fever("items")["items"]],
        [item["title"]],
    ] == [["Hedges"]] * 5
    assert [feed["id"] for feed in apps.reader.get("/subscription/list").json()["subscriptions"]] == [
        item["origin"]["streamId"]
    ]
