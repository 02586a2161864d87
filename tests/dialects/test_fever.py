import pytest

from tests.support.apps import fever_key_of
from tests.support.client import PASSWORD
from tests.support.shelves import ODD_VALUES, filled, marked, stock
from tests.support.site import MARCH_1, page

MADE_UP = 2_147_483_647
HEAD = ["api_version", "auth", "last_refreshed_on_time"]


def titles(apps, flags):
    return "".join(each["title"] for each in apps.fever(flags)["items"])


@pytest.mark.parametrize("mount", ["/fever/", "/fever", "/api/fever.php"])
def test_signing_in(server, apps, mount):
    app, key = server.stranger(), apps.fever_key

    answers = [
        app.post(f"{mount}?api&refresh", data={"api_key": key}),
        app.post(f"{mount}?api", data={"api_key": key.upper()}),
        app.post(f"{mount}?api=", files={"api_key": (None, key)}),
        app.get(f"{mount}?api&api_key={key}"),
    ]

    for answer in answers:
        assert (answer.status_code, answer.headers["Cache-Control"]) == (200, "no-store")
        assert (list(answer.json()), answer.json()["api_version"], answer.json()["auth"]) == (HEAD, 3, 1)


def test_only_a_live_app_password_makes_a_key(server, apps):
    revoked = apps.new_key()
    apps.web.data(f"/api/keys/{revoked['key']['id']}", "DELETE")
    passwords = (PASSWORD, revoked["secret"], apps.new_key("api-token")["secret"])

    for key in (
        *(fever_key_of(apps.web, password) for password in passwords),
        apps.new_key()["secret"],
        *ODD_VALUES,
    ):
        answer = apps.web.post("/fever/?api&items", content=f"api_key={key}")
        assert (answer.status_code, answer.json()) == (200, {"api_version": 3, "auth": 0})


def test_groups_feeds_and_an_item(apps, shelves, site):
    answer = apps.fever(f"groups&feeds=&links&favicons&items&with_ids={shelves.B}")

    assert all(feed.pop("last_updated_on_time") > MARCH_1 for feed in answer["feeds"])
    same = {"favicon_id": 0, "site_url": site.url("/"), "is_spark": 0}
    assert {name: part for name, part in answer.items() if name not in HEAD} == {
        "groups": [{"id": shelves.folder, "title": "Tech"}, {"id": MADE_UP, "title": "Uncategorized"}],
        "feeds_groups": [
            {"group_id": shelves.folder, "feed_ids": str(shelves.blog)},
            {"group_id": MADE_UP, "feed_ids": str(shelves.news)},
        ],
        "feeds": [
            {"id": shelves.blog, "title": "Blog", "url": site.url(), **same},
            {"id": shelves.news, "title": "News", "url": site.url("/news"), **same},
        ],
        "links": [],
        "favicons": [],
        "total_items": 5,
        "items": [
            {
                "id": shelves.B,
                "feed_id": shelves.blog,
                "title": "B",
                "author": "",
                "html": "<p>All about B.</p>",
                "url": site.url("/posts/b"),
                "is_saved": 1,
                "is_read": 0,
                "created_on_time": MARCH_1 + 3_600,
            }
        ],
    }


def test_choosing_items(apps, shelves):
    table = [
        ("", "ABCDE"),
        ("since_id=", "ABCDE"),
        ("since_id=0", "ABCDE"),
        ("since_id={C}", "DE"),
        ("max_id=0", "EDCBA"),
        ("max_id={C}", "BA"),
        ("since_id=0&max_id={C}", "BA"),
        ("since_id={A}&max_id={D}", "BC"),
        ("with_ids={D},999999999, {A},", "DA"),
        ("with_ids=", ""),
        ("feed_ids={news}", "DE"),
        ("group_ids={folder}&since_id={A}", "BC"),
        (f"group_ids={MADE_UP}", "DE"),
        ("group_ids=0", "ABCDE"),
        ("group_ids=-1", ""),
    ]
    for flags, expected in table:
        assert titles(apps, "items&" + filled(flags, shelves)) == expected, flags


def test_marking_items(apps, shelves):
    steps = [
        ("{C}&as=read", "unread_item_ids", "{B},{D},{E}"),
        ("{A}&as=unread", "unread_item_ids", "{A},{B},{D},{E}"),
        ("{B},999999999,{D}&as=read", "unread_item_ids", "{A},{E}"),
        ("{B}&as=saved", "saved_item_ids", "{B}"),
        ("{B}&as=unsaved", "saved_item_ids", ""),
        ("{E}&as=saved", "saved_item_ids", "{E}"),
    ]
    for flags, name, ids in steps:
        answer = apps.fever("mark=item&id=" + filled(flags, shelves))
        assert (list(answer), answer[name]) == ([*HEAD, name], filled(ids, shelves)), flags

    both = apps.fever(f"items&with_ids={shelves.A}", mark="item", id=shelves.A, **{"as": "read"})
    assert both["items"][0]["is_read"] == 1


def test_marking_feeds_and_groups(apps, shelves):
    table = [
        ("feed&id={news}&as=read", "ADE"),
        ("feed&id={news}&as=read&before=9223372036854775", "ADE"),
        ("feed&id={news}&as=read&before=1700000000", "A"),
        ("feed&id={blog}&as=unread", "A"),
        ("feed&id=0&as=read", "A"),
        ("group&id={folder}&as=read", "ABC"),
        (f"group&id={MADE_UP}&as=read", "ADE"),
        ("group&id=0&as=read", "ABCDE"),
        ("group&id=-1&as=read", "A"),
        ("group&as=read", "A"),
    ]
    for flags, read in table:
        answer = apps.fever("mark=" + filled(flags, shelves))
        unread = ",".join(str(vars(shelves)[title]) for title in "ABCDE" if title not in read)
        assert (marked(apps.web, "read"), answer["unread_item_ids"]) == (read, unread), flags
        apps.fever(filled("mark=item&as=unread&id={B},{C},{D},{E}", shelves))


def test_readyou(apps, site):
    apps.web.subscribe(site.publish(*map(str, range(100))))
    assert apps.fever()["auth"] == 1
    groups, feeds = apps.fever("groups"), apps.fever("feeds")
    assert groups["feeds_groups"] == [
        {"group_id": groups["groups"][0]["id"], "feed_ids": str(feeds["feeds"][0]["id"])}
    ]
    assert apps.fever("favicons")["favicons"] == []

    pages = [apps.fever("items&since_id=")["items"]]
    while len(pages[-1]) >= 50:
        pages.append(apps.fever(f"items&since_id={pages[-1][-1]['id']}")["items"])

    items = [each for listed in pages for each in listed]
    assert [len(listed) for listed in pages] == [50, 50, 0]
    assert [each["title"] for each in items] == list(map(str, range(100)))
    assert apps.fever("unread_item_ids")["unread_item_ids"] == ",".join(str(each["id"]) for each in items)
    assert apps.fever("saved_item_ids")["saved_item_ids"] == ""


def test_the_made_up_feed(apps, shelves, site):
    site["/page"] = page("P")
    apps.web.save(site.url("/page"))
    apps.web.data(f"/api/feeds/{shelves.blog}", "DELETE")

    answer = apps.fever("feeds&items")

    assert [feed["id"] for feed in answer["feeds"]] == [shelves.news, MADE_UP]
    assert answer["feeds_groups"] == [{"group_id": MADE_UP, "feed_ids": f"{shelves.news},{MADE_UP}"}]
    assert [each["feed_id"] for each in answer["items"]] == [MADE_UP, shelves.news, shelves.news, MADE_UP]
    assert (answer["total_items"], titles(apps, f"items&feed_ids={MADE_UP}")) == (4, "BP")
    assert apps.fever(f"mark=feed&as=read&id={MADE_UP}")["unread_item_ids"] == f"{shelves.D},{shelves.E}"


def test_another_users_ids_reveal_and_change_nothing(server, apps, site):
    owner = server.sign_in()
    theirs = stock(owner, site)

    for flags in ("with_ids={A},{B}", "feed_ids={blog}", "group_ids={folder}"):
        assert titles(apps, "items&" + filled(flags, theirs)) == ""
    for flags in (
        "item&id={C}&as=read",
        "item&id={B}&as=unsaved",
        "feed&id={blog}&as=read",
        "group&id={folder}&as=read",
    ):
        assert "error" not in apps.fever("mark=" + filled(flags, theirs))

    assert (marked(owner, "read"), marked(owner, "favorites")) == ("A", "B")


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        ("items&since_id=new", "since_id must be a whole number."),
        ("mark=item&as=read&id=one", "id must be a whole number."),
        pytest.param(
            "items&feed_ids=" + "1," * 501, "feed_ids and group_ids may hold at most 500 ids.", id="many"
        ),
    ],
)
def test_a_refusal_is_a_200_that_names_the_cause(apps, flags, error):
    answer = apps.fever(flags)

    assert (list(answer), answer["auth"], answer["error"]) == ([*HEAD, "error"], 1, error)


def test_no_odd_value_breaks_the_server(apps, shelves):
    forms = [
        *(f"items&{name}=" for name in ("since_id", "max_id", "with_ids", "feed_ids", "group_ids")),
        *(f"mark={what}&as=read&id=" for what in ("item", "feed", "group")),
        "mark=group&as=read&id=0&before=",
        "mark=item&id=1&as=",
        "mark=",
        "",
    ]
    for form in forms:
        for value in ODD_VALUES:
            assert apps.fever(form + value)["auth"] == 1, (form, value[:30])
    apps.web.assert_counts_add_up()
