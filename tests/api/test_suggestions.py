"""GET /api/recommendations."""

from collections import Counter
from email.utils import formatdate

import pytest

from leafpost.domain.clock import DAY
from leafpost.features.library.values import Selection
from leafpost.features.suggestions.ranking import best_candidates
from tests.support.client import problem
from tests.support.site import item, page

PATH = "/api/recommendations"
PLAIN = "<p>Nothing to see.</p>"


def tagged(*tags):
    return "".join(f"<category>{tag}</category>" for tag in tags)


def like(client, site, title, extra="", **feed):
    client.subscribe(site.publish(item(title, PLAIN, extra=extra), path="/liked"), **feed)
    return client.mark(title, is_favorite=True)


def follow(client, site, name, *items, **feed):
    return client.subscribe(site.publish(*items, path=f"/{name}", title=name), **feed)


def suggested(client, **params):
    return [article["title"] for article in client.data(PATH, **params)]


def scores(server, client):
    async def rank():
        return await server.features.db.scan(best_candidates, client.user["id"], Selection(), server.now())

    by_id = {candidate.id: candidate.score for candidate in server.run(rank())[0]}
    return {article["title"]: by_id[article["id"]] for article in client.articles() if article["id"] in by_id}


@pytest.fixture(scope="module")
def returning_reader(server):
    return server.sign_in()


@pytest.fixture
def emptied(returning_reader):
    """One account for all the cases of a table, since each new one costs two password hashes."""
    yield returning_reader
    for article in returning_reader.articles(filter="favorites"):
        returning_reader.data(f"/api/articles/{article['id']}", "PATCH", {"is_favorite": False})
    for feed in returning_reader.data("/api/feeds"):
        returning_reader.data(f"/api/feeds/{feed['id']}", "DELETE")


@pytest.mark.parametrize(
    ("liked", "tags", "candidate", "reason"),
    [
        pytest.param("Moss in the Forêt", "", item("A foret walk", PLAIN), ("words", ["Forêt"]), id="title"),
        pytest.param(
            "Moss", "", item("A walk", f"<p>{'so on ' * 99} moss</p>"), ("words", ["Moss"]), id="content"
        ),
        pytest.param(
            "Moss", tagged("Botany"), item("Botany now", PLAIN), ("words", ["Botany"]), id="tag-as-word"
        ),
        pytest.param(
            "Moss",
            tagged("Wild Life"),
            item("A", PLAIN, extra=tagged("wild-life")),
            ("tags", ["Wild Life"]),
            id="tag",
        ),
        pytest.param("苔藓", "", item("森林里的苔藓植物", PLAIN), ("words", ["苔藓"]), id="chinese"),
        pytest.param(
            '"Moss" OR NEAR(x* \\', "", item("Moss's", PLAIN), ("words", ["Moss"]), id="search-syntax"
        ),
        pytest.param(
            "Moss", "", item("Law", f"<p>{'so on ' * 999} moss</p>"), None, id="lost-in-a-long-text"
        ),
        pytest.param(
            "Moss", "", item("Moss!", f"<p>{'so on ' * 999}</p>"), ("words", ["Moss"]), id="long-text"
        ),
        pytest.param("Moss", "", item("Tax law", PLAIN), None, id="unrelated"),
        pytest.param("How the moss of 2024", "", item("How the law of 2024", PLAIN), None, id="filler-words"),
        pytest.param(
            "Moss",
            tagged("Uncategorized"),
            item("Law", PLAIN, extra=tagged("Uncategorized")),
            None,
            id="no-real-tag",
        ),
    ],
)
def test_what_resembles_a_favourite(emptied, site, liked, tags, candidate, reason):
    favourite = like(emptied, site, liked, tags)
    follow(emptied, site, "other", candidate)

    found = [article["reason"] for article in emptied.data(PATH)]

    named = {"id": favourite["id"], "title": liked}
    assert found == ([{"kind": reason[0], "favorite": named, "shared": reason[1]}] if reason else [])


def test_the_answer_holds_listed_articles_newest_first_and_no_pagination(client, site):
    like(client, site, "Moss")
    follow(client, site, "a", item("Moss one", hour=1), item("Moss undated"), item("Moss three", hour=3))
    follow(client, site, "b", item("Moss two", hour=2))

    body = client.get(PATH, params={"page": "7"}).json()

    assert list(body) == ["data"]
    assert [a["title"] for a in body["data"]] == ["Moss undated", "Moss three", "Moss two", "Moss one"]
    assert [a for a in body["data"] if a.pop("reason")] == [
        a for a in client.articles() if a["title"] != "Moss"
    ]


def test_only_unread_articles_of_followed_feeds_come_and_marks_count_at_once(client, site):
    follow(client, site, "a", "Moss liked", "Moss read", "Moss unread")
    left = follow(client, site, "left", "Moss kept")
    client.mark("Moss kept", labels=["Keep"])
    client.data(f"/api/feeds/{left['id']}", "DELETE")
    site["/page"] = page("Moss saved")
    client.mark(client.save(site.url("/page"))["title"], is_read=False)
    assert suggested(client) == []

    client.mark("Moss liked", is_favorite=True)
    assert suggested(client) == ["Moss unread", "Moss read"]
    client.mark("Moss read", is_read=True)
    assert suggested(client) == ["Moss unread"]
    client.mark("Moss liked", is_favorite=False)
    assert suggested(client) == []


def test_a_category_is_both_a_likeness_and_a_scope(client, site):
    nature, money = client.category("Nature")["id"], client.category("Money")["id"]
    like(client, site, "Moss", category_id=nature)
    follow(client, site, "a", "Owls", category_id=nature)
    follow(client, site, "b", "Moss prices", "Tax", category_id=money)
    follow(client, site, "c", "Moss loose", "Rain")

    assert sorted(suggested(client)) == ["Moss loose", "Moss prices", "Owls"]
    assert [a["reason"]["kind"] for a in client.data(PATH, category_id=nature)] == ["category"]
    assert suggested(client, category_id=money) == ["Moss prices"]
    assert suggested(client, category="uncategorized") == ["Moss loose"]


def test_refusals(server, client):
    refused = {
        "per_page=10": (422, "VALIDATION_ERROR", "per_page"),
        "feed_id=": (422, "VALIDATION_ERROR", "feed_id"),
        "category=all": (422, "VALIDATION_ERROR", "category"),
        "category=uncategorized&category_id=1": (422, "VALIDATION_ERROR", "category"),
        "category_id=999999": (404, "CATEGORY_NOT_FOUND"),
        f"category_id={server.sign_in().category('Theirs')['id']}": (404, "CATEGORY_NOT_FOUND"),
    }

    assert {query: problem(client.get(f"{PATH}?{query}")) for query in refused} == refused


def test_fields_weigh_equally_but_for_the_author_and_freshness_adds_at_most_a_point(server, client, site):
    def dated(title, days):
        return item(title, PLAIN, extra=f"<pubDate>{formatdate(server.now() - days * DAY)}</pubDate>")

    like(client, site, "Moss")
    follow(
        client,
        site,
        "a",
        item("Moss", PLAIN, hour=0, link="/other", guid="other"),
        item("Summary", "<p>On moss.</p>", hour=0),
        item("Content", f"<p>{'so on ' * 99} moss</p>", hour=0),
        item("Author", PLAIN, hour=0, extra="<dc:creator>Kate Moss</dc:creator>"),
        *(dated(f"Moss {days}", days) for days in (0, 5, 15)),
    )

    points = scores(server, client)

    old = points["Moss"]
    assert [points[title] / old for title in ("Summary", "Content", "Author")] == [1, 1, 0.25]
    assert [round(points[f"Moss {days}"] - old, 2) for days in (0, 5, 15)] == [1, 0.67, 0]


def test_the_draw_takes_48_of_the_96_best_and_at_most_five_of_a_feed(client, site):
    like(client, site, "Moss fern lichen")
    follow(client, site, "prolific", *(f"Moss fern lichen {n}" for n in range(300)))
    assert len(suggested(client)) == 5
    for feed in range(11):
        titles = (f"{'Moss fern lichen' if n < 2 else 'Moss'} {feed} {n}" for n in range(10))
        follow(client, site, f"feed{feed}", *titles)

    draws = [client.data(PATH) for _ in range(20)]

    assert {len(draw) for draw in draws} == {48}
    assert {max(Counter(a["feed"]["id"] for a in draw).values()) for draw in draws} == {5}
    times = Counter(a["title"] for draw in draws for a in draw)
    assert 48 < len(times) <= 96
    strong = [times[f"Moss fern lichen {feed} {n}"] for feed in range(11) for n in range(2)]
    weak = [count for title, count in times.items() if "fern" not in title]
    assert sum(strong) / len(strong) > 1.3 * sum(weak) / len(weak)


def test_only_the_fifty_latest_favourites_count(server, client, site):
    follow(client, site, "a", "Moss", *(f"Tax {n}" for n in range(50)))
    follow(client, site, "b", "Moss again", "Tax again")
    taxes = [a["id"] for a in client.articles() if a["title"][-1].isdigit()]
    client.mark("Moss", is_favorite=True)

    client.data("/api/articles", "PATCH", {"ids": taxes, "is_favorite": True})

    assert suggested(client) == ["Tax again"]


def test_another_user_changes_no_score(server, client, site):
    like(client, site, "Moss and fern")
    follow(client, site, "a", "Moss", "Fern", "Fern too", "Tax law")
    before = scores(server, client)

    other = server.sign_in()
    other.subscribe(site.url("/a"))
    follow(other, site, "b", *(f"Moss {n}" for n in range(30)))
    other.mark("Tax law", is_favorite=True)
    other.mark("Moss", is_read=True)

    assert scores(server, client) == before
    assert sorted(before) == ["Fern", "Fern too", "Moss"]
