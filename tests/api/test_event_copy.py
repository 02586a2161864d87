"""Another program keeps a copy of a user's data from events alone."""

import json

from sqlalchemy import select

from leafpost.domain.clock import DAY
from leafpost.schema.infra import events
from tests.support.client import eventually
from tests.support.events import listening
from tests.support.site import Reply, folder, item, opml, outline, page

MARKS = ("is_read", "is_favorite", "is_saved", "is_archived")
FEED = ("name", "is_active", "full_text", "selector", "is_local", "last_error_code")
LABEL = ("name", "color", "description", "position", "share_status")
RULE = ("name", "is_enabled", "scope", "match", "conditions")
SEARCH = ("name", "q", "filter", "order", "feed_id", "category_id", "label_id")


def picked(thing, names):
    return {name: thing[name] for name in names}


def by_id(things, names):
    return {thing["id"]: picked(thing, names) for thing in things}


def states_in(subject, body):
    """Each as its kind, its id and its state, which is None once it is deleted."""
    kind = subject.partition(".")[0]
    match subject:
        case "articles.added":
            for key in body["ids"]:
                yield "marks", key, dict.fromkeys(MARKS, False) | {"is_read": key in body["read_ids"]}
                yield "places", key, body | {"label_ids": []}
        case "articles.marked":
            yield from (("marks", article["id"], article) for article in body["articles"])
        case "article.updated":
            yield from ((part, body["id"], body) for part in ("marks", "places"))
        case "articles.changed":
            for part in ("marks", "places"):
                yield from ((part, key, group) for group in body[part] for key in group["ids"])
                yield from ((part, key, None) for key in body["deleted"])
        case "feeds.changed" | "labels.changed" | "rules.changed" | "searches.changed":
            yield from ((kind, thing["id"], thing) for thing in body[kind])
            yield from ((kind, key, None) for key in body["deleted"])
            yield from (("categories", thing["id"], thing) for thing in body.get("categories", ()))
            yield from (("categories", key, None) for key in body.get("deleted_categories", ()))


def copy_from(rows):
    held = {}
    for row in rows:
        for kind, key, state in states_in(row.subject, json.loads(row.payload)):
            if row.id > held.get((kind, key), (0,))[0]:
                held[kind, key] = row.id, state

    def live(wanted):
        return {key: state for (kind, key), (_, state) in held.items() if kind == wanted and state}

    feeds, folders, labels, marks = live("feeds"), live("categories"), live("labels"), live("marks")
    homes = {"feed_id": feeds, "category_id": folders, "label_id": labels}
    return {
        "feeds": by_id(feeds.values(), (*FEED, "category_id")),
        "folders": by_id(folders.values(), ["name"]),
        "labels": by_id(labels.values(), LABEL),
        "rules": {
            key: picked(rule, RULE) | {"label": labels.get(rule["label_id"], {}).get("name")}
            for key, rule in live("rules").items()
        },
        "searches": {
            key: picked(search, SEARCH)
            for key, search in live("searches").items()
            if all(search[name] in (None, *home) for name, home in homes.items())
        },
        "articles": {
            key: picked(marks[key], MARKS)
            | {
                "feed_id": place["feed_id"] if place["feed_id"] in feeds else None,
                "category_id": place["category_id"],
                "labels": sorted(labels[label_id]["name"] for label_id in place["label_ids"]),
            }
            for key, place in live("places").items()
        },
    }


def from_the_api(client):
    def id_of(thing):
        return thing and thing["id"]

    feeds = {
        feed["id"]: picked(feed, FEED) | {"category_id": id_of(feed["category"])}
        for feed in client.data("/api/feeds")
    }
    return {
        "feeds": feeds,
        "folders": by_id(client.data("/api/categories"), ["name"]),
        "labels": by_id(client.data("/api/labels"), LABEL),
        "rules": {
            rule["id"]: picked(rule, RULE) | {"label": rule["actions"]["label"]}
            for rule in client.data("/api/rules")
        },
        "searches": by_id(client.data("/api/searches"), SEARCH),
        "articles": {
            article["id"]: picked(article, MARKS)
            | {
                "feed_id": id_of(article["feed"]) if id_of(article["feed"]) in feeds else None,
                "category_id": article["feed"] and id_of(article["feed"]["category"]),
                "labels": sorted(article["labels"]),
            }
            for article in client.articles()
        },
    }


def told(server, client):
    return server.query(select(events).where(events.c.user_id == client.user["id"]).order_by(events.c.id))


def assert_copy_is_right(server, client, earlier=()):
    rows = [*earlier, *told(server, client)]
    assert copy_from(rows) == from_the_api(client)
    assert copy_from(rows[::-1] + rows[::2]) == copy_from(rows)


def imported(client, data):
    job = client.post("/api/imports", files={"file": ("export", data)}).json()["data"]
    eventually(lambda: client.data(f"/api/jobs/{job['id']}")["status"] != "running")


def ids_of(client, *titles):
    return [article["id"] for article in client.articles() if article["title"] in titles]


def test_a_copy_follows_feeds_and_folders(server, client, site):
    work = client.category("Work")
    news = client.subscribe(site.publish("One", "Two", "Kept", title="News"), category_id=work["id"])
    twins = client.subscribe(site.publish("One", "Three", path="/twins"))
    client.import_opml(opml(folder("Tea", outline(site.publish("Leaf", path="/tea")))))
    client.mark("Kept", is_favorite=True)
    assert len(copy_from(told(server, client))["articles"]) == 6
    assert_copy_is_right(server, client)

    client.data(f"/api/categories/{work['id']}", "PATCH", {"name": "Play"})
    client.data(f"/api/feeds/{twins['id']}", "PATCH", {"name": "Mine", "category_id": work["id"]})
    site.publish("One", "Two", "Kept", "Four", title="Renamed")
    client.refresh(news)
    site["/twins"] = Reply(status=404)
    client.post(f"/api/feeds/{twins['id']}/refresh")
    assert_copy_is_right(server, client)

    client.data(f"/api/feeds/{news['id']}", "DELETE")
    assert_copy_is_right(server, client)

    client.data("/api/feeds/restore", "POST", {"ids": [news["id"]]})
    client.data(f"/api/categories/{work['id']}", "DELETE")
    assert_copy_is_right(server, client)

    client.data(f"/api/feeds/{news['id']}", "DELETE")
    client.data(f"/api/feeds/{twins['id']}", "PATCH", {"feed_url": site.url()})
    assert_copy_is_right(server, client)


def test_a_copy_follows_marks_labels_rules_and_searches(server, client, site):
    feed = client.subscribe(site.publish("One", "Two", "Three"))
    client.mark("One", is_favorite=True, labels=["Tea"])
    client.data("/api/articles", "PATCH", {"ids": ids_of(client, "Two", "Three"), "add_labels": ["Moss"]})
    labels = {label["name"]: label["id"] for label in client.data("/api/labels")}
    rules = [
        client.data("/api/rules", "POST", {"name": name, "actions": {"label": name, "favorite": True}})
        for name in ("Moss", "New", "Gone")
    ]
    searches = [
        client.data("/api/searches", "POST", {"q": "about", "label_id": key})
        for key in (*labels.values(), None)
    ]
    site.publish("One", "Two", "Three", "Four")
    client.refresh(feed)
    undo_id = client.data("/api/articles/mark-read", "POST", {})["undo_id"]
    client.data(f"/api/labels/{labels['Tea']}", "PATCH", {"name": "Green", "color": "#00ff00"})
    client.data("/api/labels/order", "PUT", {"ids": [labels["Moss"]]})
    client.data(f"/api/labels/{labels['Tea']}/share", "PUT", {})
    assert_copy_is_right(server, client)

    client.data(f"/api/articles/mark-read/{undo_id}/undo", "POST")
    client.data(f"/api/labels/{labels['Tea']}/share", "DELETE")
    client.data(f"/api/labels/{labels['Moss']}/merge", "POST", {"into_id": labels["Tea"]})
    client.data(f"/api/rules/{rules[1]['id']}", "PATCH", {"is_enabled": False})
    client.data(f"/api/rules/{rules[2]['id']}", "DELETE")
    client.data(f"/api/searches/{searches[0]['id']}", "PATCH", {"name": "Other"})
    client.data(f"/api/searches/{searches[2]['id']}", "DELETE")
    assert_copy_is_right(server, client)

    client.data(f"/api/labels/{labels['Tea']}", "DELETE")
    assert_copy_is_right(server, client)


def test_a_copy_follows_saving_imports_and_retention(start_server, site):
    server = start_server(RETENTION_DAYS="1")
    client, other = server.sign_in(), server.sign_in()
    site["/page"] = page("A page")
    client.subscribe(site.publish("Read", "Unread"), category_id=client.category("Work")["id"])
    client.mark("Read", is_read=True)
    saved = client.save(site.url("/page"), labels=["Tea"])
    client.data("/api/rules", "POST", {"name": "A rule", "actions": {"label": "Ruled"}})
    client.data("/api/searches", "POST", {"q": "about"})
    imported(client, f"title,url,time_added,tags,status\nOld,{site.url('/old')},1700000000,moss,archive\n")
    assert len(client.articles()) == 4
    assert_copy_is_right(server, client)

    imported(other, client.get("/api/exports/full").content)
    assert len(other.articles()) == 4
    assert_copy_is_right(server, other)

    client.data(f"/api/articles/{saved['id']}", "DELETE")
    earlier = told(server, client)
    server.skip(2 * DAY)
    server.keep_house()
    assert sorted(client.titles()) == ["Old", "Unread"]
    assert_copy_is_right(server, client, earlier)


def test_one_article_is_told_whole(server, client, site):
    feed = client.subscribe(site.publish("One"))
    key = client.mark("One", is_read=True, title="Mine", labels=["Tea"])["id"]

    client.data(f"/api/articles/{key}/highlights", "POST", {"quote": "All"})

    assert json.loads(told(server, client)[-1].payload) == {
        "id": key,
        **dict.fromkeys(MARKS, False),
        "is_read": True,
        "feed_id": feed["id"],
        "category_id": None,
        "label_ids": [client.data("/api/labels")[0]["id"]],
        "title": "Mine",
        "page_status": None,
        "highlight_count": 1,
    }


def test_no_event_holds_a_secret(server, client, site):
    url = site.publish(item("One", link="/one?key=hush"), path="/hush/feed") + "?key=hush"
    feed = client.subscribe(url, name=url, credentials={"username": "hush", "password": "hush"})
    client.data(f"/api/feeds/{feed['id']}", "PATCH", {"icon": site.url("/icon?key=hush")})
    site["/hush/feed"] = Reply(status=404)
    client.post(f"/api/feeds/{feed['id']}/refresh")
    client.save(site.url("/missing?key=hush"), labels=["Tea"])
    share = client.data(f"/api/labels/{client.data('/api/labels')[0]['id']}/share", "PUT", {})

    everything = "".join(row.payload for row in told(server, client))

    assert f'"name":"{site.origin}"' in everything
    assert f'"title":"{site.origin}"' in everything
    assert "hush" not in everything
    assert share["url"].rpartition("/")[2] not in everything


def test_events_grow_with_the_change_and_not_with_the_library(server, client, site):
    client.subscribe(site.publish(*(f"Item {n}" for n in range(2_100))))
    before = told(server, client)
    client.subscribe(site.publish("Other", path="/other"))
    subscribed = told(server, client)[len(before) :]
    seen = subscribed[-1].id

    client.data("/api/articles/mark-read", "POST", {})

    assert sum(len(row.payload) for row in subscribed) < 1_000
    chunks = [row for row in told(server, client) if row.id > seen and row.subject == "articles.changed"]
    assert [len(json.loads(row.payload)["marks"][0]["ids"]) for row in chunks] == [2_000, 101]
    with listening(client, params={"last_event_id": seen}) as stream:
        assert [frame.data for frame in stream.until("counts") if frame.name == "articles.changed"] == [{}]
