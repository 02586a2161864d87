"""What each app asks, in its order and its spelling. These are replays: the apps themselves are not run."""

import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import parsedate_to_datetime

import pytest

from bench.harness.publishers import fill, publishers
from bench.studies.first_sync import DEFAULT_LIMITS, all_ids, by_fever, by_google_reader, faults, refreshing
from tests.support.apps import LABEL, STATE, fever_key_of, reader_token_of
from tests.support.shelves import marked
from tests.support.site import item

ALL, READ, STARRED = STATE + "reading-list", STATE + "read", STATE + "starred"
FRESHRSS = "/api/greader.php"
MONTH = 30 * 86_400


class App:
    def __init__(self, apps, mount, spelling="tag:google.com,2005:reader/item/{:016x}"):
        self.http, self._spelling = apps.reader_at(mount), spelling
        self.token = self.http.get("/token").text

    def get(self, route, **params):
        self.answer = self.http.get(f"/{route}", params={"output": "json", **params}).raise_for_status()
        return self.answer.json()

    def post(self, route, **form):
        return self.http.post(f"/{route}", data={"T": self.token, **form}).raise_for_status()

    def ids(self, **params):
        listed = self.get("stream/items/ids", **params)
        ids = [ref["id"] for ref in listed["itemRefs"]]
        return ids + self.ids(**params | {"c": listed["continuation"]}) if "continuation" in listed else ids

    def spelled(self, ids):
        return [self._spelling.format(int(key)) for key in ids]

    def titles(self, ids):
        listed = self.post("stream/items/contents", output="json", i=self.spelled(ids)).json()
        return "".join(sorted(each["title"] for each in listed["items"]))

    def tag(self, *ids, **tags):
        assert self.post("edit-tag", i=self.spelled(ids), **tags).text == "OK"

    def folders(self):
        rows = self.get("subscription/list")["subscriptions"]
        return {row["id"]: [folder["label"] for folder in row["categories"]] for row in rows}


def test_netnewswire(apps, shelves, site):
    app = App(apps, FRESHRSS, spelling="tag:google.com,2005:reader/item/{:x}")
    assert LABEL + "Tech" in [tag["id"] for tag in app.get("tag/list")["tags"]]
    assert app.folders() == {f"feed/{shelves.blog}": ["Tech"], f"feed/{shelves.news}": []}
    app.tag(shelves.C, shelves.D, a=READ)
    recent = app.ids(s=ALL, n=1_000, ot=int(time.time()) - 3 * MONTH)
    synced_at = int(parsedate_to_datetime(app.answer.headers["Date"]).timestamp())
    unread, starred = app.ids(s=ALL, xt=READ, n=1_000), app.ids(s=STARRED, n=1_000)
    assert [app.titles(ids) for ids in (recent, unread, starred)] == ["ABCDE", "BE", "B"]

    site.publish(*"ABC", item("F", hour=-9_000))
    apps.web.refresh({"id": shelves.blog})
    assert app.titles(set(app.ids(s=ALL, n=1_000, ot=synced_at)) - set(recent)) == "F"

    stream = app.post("subscription/quickadd", quickadd=site.publish("G", path="/new")).json()["streamId"]
    assert app.folders()[stream] == []
    app.post("subscription/edit", ac="edit", s=stream, a=LABEL + "Tech", t="Mine")
    assert app.titles(app.ids(s=stream, n=1_000, ot=synced_at - 3 * MONTH)) == "G"
    app.post("subscription/edit", ac="edit", s=stream, r=LABEL + "Tech", a=LABEL + "Art")
    assert app.folders()[stream] == ["Art"]


def test_capy_reader(apps, shelves):
    app = App(apps, FRESHRSS)
    assert len(app.folders()) == 2
    assert [tag.get("type") for tag in app.get("tag/list")["tags"]] == [None, "folder", "tag"]
    starred, unread = app.ids(s=STARRED, n=10_000), app.ids(s=ALL, xt=READ, n=10_000)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(app.titles, [starred, unread] * 4)) == ["B", "BCDE"] * 4

    app.tag(shelves.E, a=LABEL + "todo")
    app.tag(shelves.B, r=LABEL + "todo")
    assert app.titles(app.ids(s=LABEL + "todo", n=10_000)) == "DE"
    app.post("rename-tag", s=LABEL + "Tech", dest=LABEL + "Art")
    assert app.titles(app.ids(s=LABEL + "Art", n=10_000)) == "ABC"
    app.post("disable-tag", s=LABEL + "Art")
    assert list(app.folders().values()) == [[], []]


@pytest.mark.parametrize(
    ("mount", "read_list"),
    [("", {"s": READ}), (FRESHRSS, {"s": ALL, "it": READ})],
    ids=["generic", "freshrss"],
)
def test_readyou(apps, shelves, site, mount, read_list):
    app = App(apps, mount, spelling="{}")
    assert app.get("user-info")["userName"] == apps.username
    lists = [{"s": ALL, "xt": READ}, {"s": STARRED}, {**read_list, "ot": int(time.time()) - MONTH}]
    assert [app.titles(app.ids(n=1_000, **params)) for params in lists] == ["BCDE", "B", "A"]

    app.tag(shelves.C, shelves.E, a=READ)
    assert marked(apps.web, "read") == "ACE"
    app.post("subscription/edit", ac="edit", a=LABEL + "Art")
    typed = {"quickadd": site.publish("G", path="/new")}
    stream = app.http.post("/subscription/quickadd", params=typed, data=typed).json()["streamId"]
    app.post("subscription/edit", ac="edit", s=stream, a=LABEL + "Art", t="Mine")
    assert app.folders()[stream] == ["Art"]
    app.post("subscription/edit", ac="unsubscribe", s=stream)
    app.post("disable-tag", s=LABEL + "Art")
    assert (len(app.folders()), len(apps.web.data("/api/categories"))) == (2, 1)


def test_reeder(apps, shelves):
    app = App(apps, "", spelling="{:016x}")
    assert app.titles(app.ids(s=ALL, xt=READ, n=10_000)) == "BCDE"

    app.token = "x"
    app.tag(shelves.E, a=STARRED)
    assert marked(apps.web, "favorites") == "BE"


def test_feedme(apps, shelves):
    app = App(apps, FRESHRSS)
    app.token = ""

    assert app.http.get("/user-info").json()["userName"] == apps.username
    listed = app.get("stream/contents", s=ALL, xt=READ, ot=0, n=100)
    assert ([each["title"] for each in listed["items"]], app.titles([shelves.A])) == (list("EDCB"), "A")


def test_news_plus(apps, shelves):
    app = App(apps, FRESHRSS)
    assert (len(app.get("tag/list", client="newsplus")["tags"]), len(app.folders())) == (3, 2)
    route = "stream/contents/user%2F-%2Fstate%2Fcom.google%2Freading-list"

    first = app.get(route, xt=READ, n=3, r="n", c="", client="newsplus")
    last = app.get(route, xt=READ, n=3, r="n", c=first["continuation"], client="newsplus")

    assert [each["title"] for each in first["items"] + last["items"]] == list("EDCB")
    assert (app.ids(s=STATE + "like", client="newsplus"), app.ids(s=STATE + "like")) == (["0"], [])


def test_newsboat_in_its_freshrss_mode(apps, shelves):
    app = App(apps, FRESHRSS)
    streams = [*(stream.replace("/", "%2F") for stream in app.folders()), STARRED]

    listed = [app.get(f"stream/contents/{stream}", n=100)["items"] for stream in streams]

    assert ["".join(each["title"] for each in items) for items in listed] == ["CBA", "ED", "B"]
    app.tag(shelves.C, a=READ, r=STATE + "kept-unread", ac="edit")
    app.tag(shelves.A, r=READ, a=[STATE + "kept-unread", STATE + "tracking-kept-unread"], ac="edit")
    app.post("mark-all-as-read", s=f"feed/{shelves.news}")
    assert marked(apps.web, "read") == "CDE"


def test_a_first_sync_while_feeds_refresh(start_server):
    server = start_server(**DEFAULT_LIMITS)
    web = server.sign_in()
    with publishers(feeds=6, items=50) as published:
        fill(web, published)
        token, key = reader_token_of(web), fever_key_of(web)

        with refreshing(web, published):
            syncs = [by_google_reader(server.origin, token, 20, 5), by_fever(server.origin, key)]

    after = all_ids(web)
    assert len(after) > 300
    assert [faults(synced, 300, after) for synced in syncs] == [{"refused": 0, "missing": 0, "twice": 0}] * 2
