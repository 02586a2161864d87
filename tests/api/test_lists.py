import pytest

from tests.formats.tables import cases
from tests.support.client import problem
from tests.support.site import item

MISSING = 2**40


def page(client, **params):
    answer = client.get("/api/articles", params={"per_page": 10, **params})
    assert answer.is_success, answer.text
    return answer.json()


def titles_of(answer):
    return [article["title"] for article in answer["data"]]


def by_cursor(client, on_page=lambda _: None, **params):
    titles, more = [], {}
    while True:
        answer = page(client, **params | more)
        titles += titles_of(answer)
        on_page(answer["data"])
        if not answer["pagination"]["next_cursor"]:
            return titles
        more = {"cursor": answer["pagination"]["next_cursor"], "max_id": answer["pagination"]["max_id"]}


def by_number(client, **params):
    pages = page(client, **params)["pagination"]["total_pages"]
    return [title for n in range(1, pages + 1) for title in titles_of(page(client, page=n, **params))]


def numbered(name, count):
    return [f"{name} {number}" for number in range(count)]


def test_an_article_in_the_list_and_in_full(client, site):
    news = client.category("News")
    extra = (
        "<dc:creator>Ada</dc:creator><category>tides</category><category>moon</category>"
        '<enclosure url="/one.mp3" type="audio/mpeg" length="12"/>'
    )
    entry = item("One", "<p>Salt &amp; <b>sea</b></p><script>x</script>", hour=0, extra=extra)
    feed = client.subscribe(site.publish(entry), category_id=news["id"])

    answer = client.get("/api/articles").json()

    (listed,) = answer["data"]
    assert listed == {
        "id": listed["id"],
        "title": "One",
        "url": site.url("/posts/one"),
        "author": "Ada",
        "published_at": "2024-03-01T09:00:00Z",
        "discovered_at": listed["discovered_at"],
        "summary": "Salt & sea",
        "tags": ["tides", "moon"],
        "image_url": None,
        "is_read": False,
        "is_favorite": False,
        "is_saved": False,
        "is_archived": False,
        "saved_at": None,
        "archived_at": None,
        "updated_at": listed["discovered_at"],
        "labels": [],
        "highlight_count": 0,
        "kind": "article",
        "page_status": None,
        "page_error": None,
        "reading_minutes": 1,
        "position": 0,
        "position_anchor": 0,
        "language": None,
        "enclosures": [
            {"url": site.url("/one.mp3"), "mime_type": "audio/mpeg", "length": 12, "duration": None}
        ],
        "feed": {
            "id": feed["id"],
            "name": "A feed",
            "category": {"id": news["id"], "name": "News"},
            "site_url": site.url("/"),
            "is_followed": True,
        },
    }
    assert answer["pagination"] == {
        "page": 1,
        "per_page": 25,
        "total_items": 1,
        "total_pages": 1,
        "next_cursor": None,
        "max_id": listed["id"],
    }
    assert client.article("One") == listed | {
        "content": "<p>Salt &amp; <b>sea</b></p>",
        "is_full_page": False,
        "has_feed_text": False,
        "highlights": [],
    }
    assert client.titles(filter="unread") == ["One"]


def test_an_empty_library(client):
    assert page(client) == {
        "data": [],
        "pagination": {"page": 1, "per_page": 10, "total_items": 0, "total_pages": 0}
        | {"next_cursor": None, "max_id": 0},
    }


def test_filters_and_counts(client, site):
    news, empty = client.category("News")["id"], client.category("Empty")["id"]
    filed = client.subscribe(site.publish("A", "B", "C"), category_id=news)["id"]
    loose = client.subscribe(site.publish(item("D", hour=3), item("E", hour=4), path="/2"))["id"]
    client.mark("A", is_read=True, is_favorite=True)
    client.mark("D", is_read=True)
    client.mark("E", is_favorite=True)
    table = {
        "": "EDCBA",
        "order=oldest": "ABCDE",
        "filter=unread": "ECB",
        "filter=read": "DA",
        "filter=favorites": "EA",
        f"category_id={news}": "CBA",
        f"category_id={news}&filter=read": "A",
        f"category_id={empty}": "",
        "category=uncategorized": "ED",
        "category=uncategorized&filter=unread": "E",
        f"feed_id={filed}&filter=unread&order=oldest": "BC",
        f"feed_id={loose}&filter=favorites": "E",
        f"feed_id={filed}&category_id={news}": "CBA",
        f"feed_id={loose}&category_id={news}": "",
        f"feed_id={filed}&category=uncategorized": "",
    }

    for query, letters in table.items():
        for path in ("/api/articles?", "/api/search?q=about&"):
            answer = client.get(path + query).json()
            found = ("".join(titles_of(answer)), answer["pagination"]["total_items"])
            assert found == (letters, len(letters)), path + query
    assert client.data("/api/counts") == {
        "all": 5,
        "unread": 3,
        "read": 2,
        "favorites": 2,
        "saved": 0,
        "archived": 0,
        "uncategorized": 1,
        "categories": [{"category_id": news, "unread": 2}, {"category_id": empty, "unread": 0}],
        "feeds": [{"feed_id": filed, "unread": 2}, {"feed_id": loose, "unread": 1}],
    }


@pytest.mark.parametrize("path", ["/api/articles?", "/api/search?q=word&"])
def test_refused_queries(server, client, site, path):
    other = server.sign_in()
    category = other.category("Theirs")["id"]
    feed = other.subscribe(site.publish("One"))["id"]
    invalid = {
        "filter": ["starred", "UNREAD"],
        "per_page": ["0", "20", "1000", "ten"],
        "page": ["0", "-1", "1.5", "9" * 30],
        "feed_id": ["0", "x", "9" * 30],
        "category": ["news", f"uncategorized&category_id={category}"],
        "order": ["random"],
        "cursor": ["x", "0_1", f"0_{'9' * 19}_1"],
        "max_id": ["-1"],
    }

    for name, values in invalid.items():
        for value in values:
            assert problem(client.get(f"{path}{name}={value}")) == (422, "VALIDATION_ERROR", name), value
    assert problem(client.get(f"{path}feed_id={feed}")) == (404, "FEED_NOT_FOUND")
    assert problem(client.get(f"{path}category_id={category}")) == (404, "CATEGORY_NOT_FOUND")


def test_pages_by_number_and_by_cursor_agree_even_when_dates_tie(client, site):
    titles = numbered("Post", 30)
    client.subscribe(site.publish(*(item(title, hour=n // 12) for n, title in enumerate(titles))))

    assert by_number(client) == by_cursor(client) == titles[::-1]
    assert by_number(client, order="oldest") == by_cursor(client, order="oldest") == titles
    beyond = page(client, page=4)
    assert (beyond["data"], beyond["pagination"]["total_items"]) == ([], 30)


@cases("order", {"newest": "newest", "oldest": "oldest", "quiet": "quiet"})
def test_marking_while_scrolling_skips_nothing_and_arrivals_stay_out(client, site, order):
    titles = numbered("Post", 35)
    feed = client.subscribe(site.publish(*titles))

    def read_and_let_more_arrive(articles):
        client.data("/api/articles", "PATCH", {"ids": [each["id"] for each in articles], "is_read": True})
        site.publish(item(f"Late {articles[0]['id']}", hour=17))
        client.refresh(feed)

    seen = by_cursor(client, read_and_let_more_arrive, filter="unread", order=order)

    assert sorted(seen) == sorted(titles)


def test_max_id_and_after_id_part_the_list_by_arrival(client, site):
    feed = client.subscribe(site.publish("One", "Two"))
    mark = page(client)["pagination"]["max_id"]
    site.publish(item("Backdated", hour=-5), item("Read", hour=9))
    client.refresh(feed)
    client.mark("Read", is_read=True)

    for bounds, titles in (
        ({"max_id": mark}, ["Two", "One"]),
        ({"max_id": mark, "filter": "unread", "feed_id": feed["id"]}, ["Two", "One"]),
        ({"max_id": 0}, []),
        ({"after_id": mark}, ["Read", "Backdated"]),
        ({"after_id": mark, "filter": "unread", "category": "uncategorized"}, ["Backdated"]),
    ):
        answer = page(client, **bounds)
        assert (titles_of(answer), answer["pagination"]["total_items"]) == (titles, len(titles)), bounds


def test_quiet_feeds_come_first(client, site):
    quiet, loud = numbered("Quiet", 15), numbered("Loud", 20)
    feed = client.subscribe(site.publish(*quiet))
    just_now = "<pubDate>Thu, 01 Jan 2099 00:00:00 GMT</pubDate>"
    client.subscribe(site.publish(*(item(title, extra=just_now) for title in loud), path="/loud"))
    expected, max_id = quiet[::-1] + loud[::-1], page(client)["pagination"]["max_id"]

    assert by_number(client, order="quiet") == by_cursor(client, order="quiet") == expected

    site.publish(*numbered("Later", 4))
    client.refresh(feed)
    assert by_number(client, order="quiet", max_id=max_id) == expected


def test_whole_articles_by_ids(server, client, site):
    other = server.sign_in()
    for each in (client, other):
        each.subscribe(site.publish("One", "Two"))
    one, two, foreign = client.article("One"), client.article("Two"), other.article("One")

    ids = f"{two['id']},{foreign['id']},{MISSING},{one['id']},{two['id']}"

    assert client.data("/api/articles/contents", ids=ids) == [two, one]
    assert problem(client.get(f"/api/articles/{foreign['id']}")) == (404, "ARTICLE_NOT_FOUND")
    assert problem(client.get("/api/articles/contents?ids=1,,2")) == (422, "VALIDATION_ERROR", "ids")
