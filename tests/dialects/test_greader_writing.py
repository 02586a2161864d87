"""Google Reader: marks, labels, folders and subscriptions."""

import pytest

from tests.support import moving
from tests.support.apps import LABEL, STATE, Apps
from tests.support.shelves import filled, marked, stock
from tests.support.site import folder, opml, outline

READ, STARRED, KEPT = STATE + "read", STATE + "starred", STATE + "kept-unread"


def feeds_of(web):
    return {feed["name"]: feed["category"] and feed["category"]["name"] for feed in web.data("/api/feeds")}


def tags_of(apps):
    return {tag["label"]: tag["type"] for tag in apps.reader.get("/tag/list").json()["tags"][1:]}


def test_edit_tag(apps, shelves):
    steps = [
        ({"i": ["{B}", "999999999", "{C}"], "a": READ}, "ABC", "B"),
        ({"i": "{A}", "r": "user/3/state/com.google/read"}, "BC", "B"),
        ({"i": "{B}", "a": KEPT}, "C", "B"),
        ({"i": "{B}", "r": KEPT}, "C", "B"),
        ({"i": "{D}", "a": [READ, STARRED], "r": KEPT}, "CD", "BD"),
        ({"i": "{C}", "r": READ, "a": [KEPT, STATE + "tracking-kept-unread"]}, "D", "BD"),
        ({"i": "{B}", "r": STARRED, "a": STATE + "like"}, "D", "D"),
        ({"i": "{E}", "a": STATE + "broadcast"}, "D", "D"),
    ]
    for form, read, starred in steps:
        apps.write("edit-tag", **filled(form, shelves))
        assert (marked(apps.web, "read"), marked(apps.web, "favorites")) == (read, starred), form

    apps.write("edit-tag", i=shelves.B, a=[LABEL + "a/b", LABEL + "é"], r=[LABEL + "todo", LABEL + "unknown"])
    assert apps.web.article("B")["labels"] == ["a/b", "é"]
    apps.web.assert_counts_add_up()


def test_mark_all_as_read(apps, shelves):
    table = [
        (STATE + "reading-list", "ABCDE"),
        (STATE + "unread", "ABCDE"),
        (STARRED, "AB"),
        (READ, "A"),
        (STATE + "like", "A"),
        ("feed/{news}", "ADE"),
        ("feed/{url}", "ABC"),
        ("feed/999999999", "A"),
        (LABEL + "Tech", "ABC"),
        (LABEL + "todo", "ABD"),
        (LABEL + "unknown", "A"),
    ]
    for stream, read in table:
        apps.write("mark-all-as-read", s=filled(stream, shelves))
        assert marked(apps.web, "read") == read, stream
        apps.write("edit-tag", i=filled(["{B}", "{C}", "{D}", "{E}"], shelves), r=READ)


def test_marking_spares_what_arrived_later(start_server, site):
    server = start_server()
    apps = Apps(server, server.sign_in())
    feed = apps.web.subscribe(site.publish("A"))
    then = int(apps.reader.get("/stream/contents").json()["items"][0]["crawlTimeMsec"]) // 1_000
    server.skip(100)
    site.publish("A", "B")
    apps.web.refresh(feed)

    table = [
        (then - 1, ""),
        (then, "A"),
        (then * 10**3, "A"),
        (then * 10**6 + 999_999, "A"),
        (0, "AB"),
        ("", "AB"),
    ]
    for stamp, read in table:
        apps.write("mark-all-as-read", s=STATE + "reading-list", ts=stamp)
        assert marked(apps.web, "read") == read, stamp
        apps.write("edit-tag", i=apps.ids(), r=READ)
        apps.fever(f"mark=group&as=read&id=0&before={min(stamp or 0, then)}")
        assert marked(apps.web, "read") == read, stamp
        apps.write("edit-tag", i=apps.ids(), r=READ)


def test_marking_goes_by_time_even_if_restored_articles_have_later_ids(start_server, site):
    server = start_server()
    old = server.sign_in()
    old.subscribe(site.publish("Old"))
    server.skip(2_000)
    apps = Apps(server, server.sign_in())
    apps.web.subscribe(site.publish("New", path="/other"))
    moving.imported(apps.web, old.get("/api/exports/full").content)

    apps.write("mark-all-as-read", s=STATE + "reading-list", ts=server.now() - 1_000)

    assert (apps.titles(), apps.titles(s=READ)) == (["Old", "New"], ["Old"])


def test_quickadd(apps, site):
    url = site.publish("A")
    site["/"] = '<html><link rel="alternate" type="application/rss+xml" href="/feed">'

    answers = [
        apps.reader.post("/subscription/quickadd", data={"quickadd": typed}).json()
        for typed in (site.url("/"), url, f"feed/{url}")
    ]

    stream = f"feed/{apps.web.data('/api/feeds')[0]['id']}"
    assert answers == [{"numResults": 1, "query": url, "streamId": stream, "streamName": "A feed"}] * 3
    assert apps.titles(s=stream) == ["A"]


def test_a_failed_quickadd_is_a_200(apps, site):
    site["/"], site["/picture"] = "<html>No feed", b"\x89PNG\0"

    for typed in ("", site.url("/"), site.url("/gone"), site.url("/picture")):
        answer = apps.reader.post("/subscription/quickadd", data={"quickadd": typed})
        assert (answer.status_code, answer.json()["numResults"], bool(answer.json()["error"])) == (
            200,
            0,
            True,
        )


def test_subscription_edit(apps, shelves, site):
    other = "feed/" + site.publish(path="/other")
    steps = [
        ({"ac": "edit", "s": "feed/{news}", "t": "Daily"}, {"Blog": "Tech", "Daily": None}),
        (
            {"ac": "edit", "s": "feed/{url}", "r": LABEL + "Tech", "a": LABEL + "New"},
            {"Blog": "New", "Daily": None},
        ),
        ({"ac": "edit", "s": "feed/{blog}", "r": LABEL + "New", "t": ""}, {"Blog": None, "Daily": None}),
        (
            {"ac": "edit", "s": ["feed/{blog}", "feed/999999999", "feed/{news}"], "a": LABEL + "tech"},
            {"Blog": "Tech", "Daily": "Tech"},
        ),
        ({"ac": "unsubscribe", "s": ["feed/{url}", "feed/999999999"]}, {"Daily": "Tech"}),
        ({"ac": "subscribe", "s": "feed/{news}", "a": LABEL + "New"}, {"Daily": "New"}),
        ({"ac": "subscribe", "s": other, "t": "Mine", "a": LABEL + "Tech"}, {"Daily": "New", "Mine": "Tech"}),
        ({"ac": "edit", "a": LABEL + "Empty"}, {"Daily": "New", "Mine": "Tech"}),
    ]
    for form, feeds in steps:
        apps.write("subscription/edit", **filled(form, shelves))
        assert feeds_of(apps.web) == feeds, form
    assert tags_of(apps) == {"Empty": "folder", "New": "folder", "Tech": "folder", "todo": "tag"}


def test_renaming_and_deleting_tags(apps, shelves):
    apps.write("rename-tag", s=LABEL + "Tech", dest=LABEL + "Science")
    apps.write("rename-tag", s=LABEL + "todo", dest=LABEL + "later")
    assert (feeds_of(apps.web)["Blog"], apps.web.article("B")["labels"]) == ("Science", ["later"])

    apps.write("disable-tag", s=[LABEL + name for name in ("unknown", "Science", "later", "later")])
    assert (tags_of(apps), feeds_of(apps.web)) == ({}, {"Blog": None, "News": None})
    assert marked(apps.web, "all") == "ABCDE"


@pytest.mark.parametrize(
    ("label", "listed", "titles", "left"),
    [
        pytest.param("Tech", {"Tech": "folder"}, "CBA", {"Tech": "tag"}, id="the-folder-wins"),
        pytest.param(
            "tech", {"Tech": "folder", "tech": "tag"}, "E", {"Tech": "folder"}, id="case-tells-them-apart"
        ),
    ],
)
def test_a_label_named_like_a_folder(apps, shelves, label, listed, titles, left):
    apps.write("disable-tag", s=LABEL + "todo")
    apps.write("edit-tag", i=shelves.E, a=LABEL + label)

    assert (tags_of(apps), "".join(apps.titles(s=LABEL + label))) == (listed, titles)
    apps.write("disable-tag", s=LABEL + label)
    assert tags_of(apps) == left


def test_opml(apps, site):
    document = opml(folder("Tech", outline(site.publish("A"), "R&D")))

    answer = apps.reader.post("/subscription/import", content=document, headers={"Content-Type": "text/xml"})

    assert (answer.status_code, answer.text, feeds_of(apps.web)) == (200, "OK", {"R&D": "Tech"})
    exported = apps.reader.get("/subscription/export")
    assert exported.headers["Content-Type"].startswith("application/xml")
    assert f'xmlUrl="{site.url()}"' in exported.text


def test_another_users_ids_reveal_and_change_nothing(server, apps, site):
    owner = server.sign_in()
    theirs = stock(owner, site)
    ids, feed = filled(["{A}", "{B}", "{C}"], theirs), f"feed/{theirs.blog}"

    for stream in (feed, f"feed/{theirs.url}", LABEL + "Tech", LABEL + "todo"):
        assert apps.ids(s=stream) == []
        apps.write("mark-all-as-read", s=stream)
    assert apps.reader.post("/stream/items/contents", data={"i": ids}).json()["items"] == []
    apps.write("edit-tag", i=ids, a=[READ, LABEL + "mine"], r=[STARRED, LABEL + "todo"])
    for action in ("edit", "subscribe", "unsubscribe"):
        apps.write("subscription/edit", ac=action, s=feed, t="Mine", r=LABEL + "Tech")
    apps.write("disable-tag", s=[LABEL + "Tech", LABEL + "todo"])

    assert (feeds_of(apps.web), feeds_of(owner)) == ({}, {"Blog": "Tech", "News": None})
    assert (marked(owner, "read"), marked(owner, "favorites"), owner.article("B")["labels"]) == (
        "A",
        "B",
        ["todo"],
    )
