"""Google Reader: streams, filters and the shape of what is listed."""

from urllib.parse import quote
from xml.etree import ElementTree

import pytest

from tests.support.apps import LABEL, STATE, Apps
from tests.support.shelves import filled, stock
from tests.support.site import MARCH_1, item, page

LONG = "tag:google.com,2005:reader/item/"
SAVED_PAGES = "feed/2147483647"


def test_streams_and_filters(apps, shelves):
    table = [
        ({}, "EDCBA"),
        ({"s": STATE + "reading-list", "r": "o"}, "ABCDE"),
        ({"s": "user/1005/state/com.google/read"}, "A"),
        ({"s": STATE + "starred"}, "B"),
        ({"s": STATE + "unread", "r": "n"}, "EDCB"),
        ({"s": STATE + "kept-unread", "r": "d"}, "EDCB"),
        ({"s": STATE + "broadcast"}, ""),
        ({"s": "user/-/state/org.freshrss/main"}, ""),
        ({"s": "feed/{blog}"}, "CBA"),
        ({"s": "feed/{url}"}, "CBA"),
        ({"s": "feed/{url}-gone"}, ""),
        ({"s": LABEL + "Tech"}, "CBA"),
        ({"s": "user/7/label/TECH"}, "CBA"),
        ({"s": LABEL + "todo"}, "DB"),
        ({"s": LABEL + "unknown"}, ""),
        ({"xt": STATE + "read"}, "EDCB"),
        ({"xt": STATE + "unread"}, "A"),
        ({"xt": STATE + "reading-list"}, ""),
        ({"xt": STATE + "like", "it": ""}, "EDCBA"),
        ({"xt": LABEL + "Tech"}, "ED"),
        ({"xt": [STATE + "read", LABEL + "todo", "feed/{news}"]}, "C"),
        ({"it": STATE + "read"}, "A"),
        ({"it": [LABEL + "todo", STATE + "starred"]}, "B"),
        ({"n": 2}, "ED"),
        ({"n": 2, "c": "{D}"}, "CB"),
        ({"n": 2, "c": "{B}", "r": "o"}, "CD"),
        ({"c": 0, "ot": 0, "nt": 0, "client": "any", "ck": 1}, "EDCBA"),
    ]
    for params, titles in table:
        assert "".join(apps.titles(**filled(params, shelves))) == titles, params
        assert apps.ids(**filled(params, shelves)) == [vars(shelves)[title] for title in titles], params


@pytest.mark.parametrize("mount", ["", "/api/greader.php"])
def test_a_stream_in_the_path(apps, shelves, mount):
    reader, odd = apps.reader_at(mount), "a//b +%41?é"
    apps.web.mark("E", labels=[odd])
    table = [
        ("", STATE + "reading-list", "EDCBA"),
        ("/", STATE + "reading-list", "EDCBA"),
        ("/reading-list", STATE + "reading-list", "EDCBA"),
        ("/user/9/state/com.google/starred", STATE + "starred", "B"),
        (f"/feed%2F{shelves.blog}", f"feed/{shelves.blog}", "CBA"),
        (f"/feed/{shelves.url}", f"feed/{shelves.url}", "CBA"),
        ("/" + quote(LABEL + odd), LABEL + odd, "E"),
        ("/" + quote(LABEL + odd, safe=""), LABEL + odd, "E"),
    ]
    for path, name, titles in table:
        listed = reader.get(f"/stream/contents{path}").json()
        assert (listed["id"], "".join(each["title"] for each in listed["items"])) == (name, titles), path


@pytest.mark.parametrize(("order", "pages"), [("n", ["ED", "CB"]), ("o", ["BC", "DE"])])
def test_reading_while_paging_skips_nothing(apps, shelves, order, pages):
    params = {"xt": STATE + "read", "n": 2, "r": order}
    first = apps.reader.get("/stream/contents", params=params).json()
    apps.write("edit-tag", i=[each["id"] for each in first["items"]], a=STATE + "read")

    last = apps.reader.get("/stream/contents", params={**params, "c": first["continuation"]}).json()

    assert ["".join(each["title"] for each in listed["items"]) for listed in (first, last)] == pages
    assert (first["continuation"], "continuation" in last) == (str(vars(shelves)[pages[0][1]]), False)


def test_page_sizes_and_the_largest_request(apps, site):
    apps.web.subscribe(site.publish(*map(str, range(1_001))))
    ids = apps.ids(n=10**9)

    usual, most = (apps.reader.get("/stream/contents", params={"n": n}).json() for n in ("", 5_000))

    assert (len(ids), len(usual["items"]), len(most["items"])) == (1_001, 20, 1_000)
    assert most["continuation"] == str(ids[999])
    asked = [f"{LONG}{key:016x}" for key in [*range(10**9, 10**9 + 8_999), *ids]]
    listed = apps.reader.post("/stream/items/contents?n=1", data={"i": asked, "T": "x"}).json()
    assert (len(listed["items"]), "continuation" in listed) == (1_001, False)
    apps.write("edit-tag", i=asked, a=STATE + "read", T="x")
    assert apps.web.data("/api/counts")["unread"] == 0


def test_each_spelling_of_an_id(apps, shelves):
    key = shelves.C
    ours = [key, f"{LONG}{key:016x}", f"{LONG}{key:x}", f"{LONG}{key:020X}", f"{key:016x}"]
    stale = [0, -5, 10**14, 10**30, "f" * 16, LONG + "f" * 40]

    for spelling in ours:
        for sent in (
            {"method": "GET", "params": {"i": spelling}},
            {"method": "POST", "data": {"i": [*stale, spelling]}},
        ):
            listed = apps.reader.request(url="/stream/items/contents", **sent).json()
            assert [each["id"] for each in listed["items"]] == [f"{LONG}{key:016x}"], spelling


def test_an_item(server, apps, site):
    extra = '<dc:creator>Ann</dc:creator><enclosure url="/a.mp3" type="audio/mpeg"/>'
    url = site.publish(
        item("Q&A: 1 < 2", '<p><a href="/x">Hi</a></p><script>x</script>', hour=0, link="/a", extra=extra)
    )
    feed = apps.web.subscribe(url, category_id=apps.web.category("Tech")["id"])
    key = apps.web.mark("Q&A: 1 < 2", is_read=True, is_favorite=True, labels=["todo"])["id"]

    listed = apps.reader.post("/stream/items/contents", data={"i": key}).json()

    (found,) = listed["items"]
    assert (listed["id"], type(listed["updated"])) == (STATE + "reading-list", int)
    assert found.pop("crawlTimeMsec") + "000" == found["timestampUsec"]
    assert 0 <= server.now() - int(found.pop("timestampUsec")) // 10**6 < 180
    assert found.pop("summary") == {"content": apps.web.data(f"/api/articles/{key}")["content"]}
    assert found == {
        "id": f"{LONG}{key:016x}",
        "title": "Q&A: 1 < 2",
        "author": "Ann",
        "published": MARCH_1,
        "updated": MARCH_1,
        "canonical": [{"href": site.url("/a")}],
        "alternate": [{"href": site.url("/a"), "type": "text/html"}],
        "enclosure": [{"href": site.url("/a.mp3"), "type": "audio/mpeg"}],
        "categories": [
            STATE + "reading-list",
            STATE + "read",
            STATE + "starred",
            LABEL + "Tech",
            LABEL + "todo",
        ],
        "origin": {"streamId": f"feed/{feed['id']}", "title": "A feed", "htmlUrl": site.url("/")},
    }


def test_nothing_is_null(apps, site):
    site["/feed"] = '<rss version="2.0"><channel><item><description>Bare</description></item></channel></rss>'
    apps.web.subscribe(site.url())

    texts = [apps.reader.get(route).text for route in ("/stream/contents", "/subscription/list")]
    texts.append(str(apps.fever("items&feeds&groups")))

    assert "Bare" in texts[0]
    assert [text for text in texts if "null" in text or "None" in text] == []


def test_the_lists(apps, shelves, site):
    assert apps.reader.get("/tag/list").json()["tags"] == [
        {"id": STATE + "starred"},
        {"id": LABEL + "Tech", "label": "Tech", "type": "folder"},
        {"id": LABEL + "todo", "label": "todo", "type": "tag"},
    ]
    same, tech = {"htmlUrl": site.url("/"), "iconUrl": ""}, {"id": LABEL + "Tech", "label": "Tech"}
    assert apps.reader.get("/subscription/list").json()["subscriptions"] == [
        {"id": f"feed/{shelves.blog}", "title": "Blog", "url": site.url(), "categories": [tech], **same},
        {"id": f"feed/{shelves.news}", "title": "News", "url": site.url("/news"), "categories": [], **same},
    ]
    counted = apps.reader.get("/unread-count").json()
    assert counted["max"] == 4
    assert {row["id"]: row["count"] for row in counted["unreadcounts"]} == {
        f"feed/{shelves.blog}": 2,
        f"feed/{shelves.news}": 2,
        LABEL + "Tech": 2,
        LABEL + "todo": 2,
        STATE + "reading-list": 4,
    }


def test_time_is_that_of_arrival(start_server, site):
    server = start_server()
    apps = Apps(server, server.sign_in())
    shelves = stock(apps.web, site)
    server.skip(2_000)
    between = server.now() - 1_000
    site.publish(*"ABC", item("Late", hour=-9_000), title="Blog")
    apps.web.refresh({"id": shelves.blog})
    apps.web.mark("D", is_read=True)

    (late,) = apps.reader.get("/stream/contents", params={"ot": between}).json()["items"]

    arrived = int(late["crawlTimeMsec"]) // 1_000
    assert (late["title"], late["published"]) == ("Late", MARCH_1 - 9_000 * 3_600)
    assert (apps.titles(ot=arrived, nt=arrived), apps.titles(ot=arrived + 1)) == (["Late"], [])
    assert apps.titles(nt=between) == list("EDCBA")
    assert apps.titles(s=STATE + "read", ot=between) == apps.titles(it=STATE + "read", ot=between) == ["D"]
    assert [each["title"] for each in apps.fever(f"items&since_id={shelves.E}")["items"]] == ["Late"]
    rows = apps.reader.get("/unread-count").json()["unreadcounts"]
    assert {row["id"] for row in rows if row["newestItemTimestampUsec"] == late["timestampUsec"]} == {
        f"feed/{shelves.blog}",
        LABEL + "Tech",
        STATE + "reading-list",
    }


def test_saved_pages_and_kept_articles_share_a_made_up_feed(apps, shelves, site):
    site["/page"] = page("Page")
    apps.web.save(site.url("/page"))
    apps.write("subscription/edit", ac="unsubscribe", s=[f"feed/{shelves.blog}", SAVED_PAGES])

    feeds = {row["id"]: row["title"] for row in apps.reader.get("/subscription/list").json()["subscriptions"]}

    assert feeds == {f"feed/{shelves.news}": "News", SAVED_PAGES: "Saved pages"}
    listed = apps.reader.get("/stream/contents").json()["items"]
    assert [feeds[each["origin"]["streamId"]] for each in listed] == [
        "Saved pages",
        "News",
        "News",
        "Saved pages",
    ]
    assert (apps.titles(s=SAVED_PAGES), apps.titles(s=LABEL + "Tech")) == (["Page", "B"], [])
    counts = {row["id"]: row["count"] for row in apps.reader.get("/unread-count").json()["unreadcounts"]}
    assert (counts[SAVED_PAGES], counts[STATE + "reading-list"]) == (1, 3)
    apps.write("mark-all-as-read", s=SAVED_PAGES)
    assert apps.titles(s=STATE + "unread") == ["E", "D"]


def test_atom(server, apps, shelves):
    apps.write("edit-tag", i=shelves.B, a=LABEL + "read")

    answer = apps.reader.get(f"{server.origin}/reader/atom/feed%2F{shelves.blog}", params={"n": 2, "r": "o"})

    feed = ElementTree.fromstring(answer.content)
    assert (feed.tag, feed.findtext("{*}title")) == ("{http://www.w3.org/2005/Atom}feed", "Blog")
    assert feed.findtext("{*}continuation") == str(shelves.B)
    assert [
        (
            entry.findtext("{*}id"),
            entry.findtext("{*}content[@type='html']"),
            [category.get("label") for category in entry.findall("{*}category[@label]")],
        )
        for entry in feed.findall("{*}entry")
    ] == [
        (f"{LONG}{shelves.A:016x}", "<p>All about A.</p>", ["reading-list", "read"]),
        (f"{LONG}{shelves.B:016x}", "<p>All about B.</p>", ["reading-list", "starred", "fresh"]),
    ]
