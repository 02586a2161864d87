from tests.formats.tables import cases
from tests.support.client import problem


def names(client):
    return [category["name"] for category in client.data("/api/categories")]


def test_create_answers_with_the_category(client):
    answer = client.post("/api/categories", json={"name": "  Développement "})

    created = answer.json()["data"]
    assert (answer.status_code, created["name"]) == (201, "Développement")
    assert set(created) == {"id", "name", "created_at", "updated_at"}
    assert created["created_at"].endswith("Z")
    assert client.data("/api/categories") == [created]


def test_listed_by_name_whatever_the_case_and_accents(client):
    for name in ("zebra", "Économie", "apple", "Film", "Drama"):
        client.category(name)

    assert names(client) == ["apple", "Drama", "Économie", "Film", "zebra"]


def test_refused_bodies_create_nothing(client):
    client.category("Café")
    table = {
        "blank": ({"name": " \t"}, (422, "VALIDATION_ERROR", "name")),
        "too-long": ({"name": "x" * 201}, (422, "VALIDATION_ERROR", "name")),
        "nul": ({"name": "a\0b"}, (422, "VALIDATION_ERROR", "name")),
        "not-text": ({"name": 3}, (422, "VALIDATION_ERROR", "name")),
        "missing": ({}, (422, "VALIDATION_ERROR", "name")),
        "unknown-field": ({"name": "A", "user_id": 1}, (422, "VALIDATION_ERROR", "user_id")),
        "another-case": ({"name": "CAFÉ"}, (409, "CATEGORY_ALREADY_EXISTS")),
        "decomposed": ({"name": "Cafe\u0301"}, (409, "CATEGORY_ALREADY_EXISTS")),
    }

    for case, (body, expected) in table.items():
        assert problem(client.post("/api/categories", json=body)) == expected, case
    assert names(client) == ["Café"]


def test_a_name_may_have_200_characters_and_markup_stays_text(client):
    assert client.category("é" * 200)["name"] == "é" * 200
    assert client.category("<b>'; --")["name"] == "<b>'; --"


@cases(
    ("name", "status", "names_after"),
    {
        "trims": ("  Tech ", 200, ["Café", "Tech"]),
        "changes-its-own-case": ("NEWS", 200, ["Café", "NEWS"]),
        "taken-in-another-case": ("CAFÉ", 409, ["Café", "News"]),
        "blank": (" ", 422, ["Café", "News"]),
    },
)
def test_rename(client, name, status, names_after):
    client.category("Café")
    news = client.category("News")

    answer = client.patch(f"/api/categories/{news['id']}", json={"name": name})

    assert (answer.status_code, names(client)) == (status, names_after)


def test_deleting_leaves_its_feeds_uncategorized(client, site):
    news = client.category("News")
    client.subscribe(site.publish("One", "Two"), category_id=news["id"])

    assert client.delete(f"/api/categories/{news['id']}").status_code == 204

    assert [feed["category"] for feed in client.data("/api/feeds")] == [None]
    assert client.titles(category="uncategorized") == ["Two", "One"]
    assert problem(client.delete(f"/api/categories/{news['id']}")) == (404, "CATEGORY_NOT_FOUND")
    client.assert_counts_add_up()


def test_each_user_has_their_own(server, client):
    news, other = client.category("News"), server.sign_in()
    path = f"/api/categories/{news['id']}"

    assert problem(other.patch(path, json={"name": "Mine"})) == (404, "CATEGORY_NOT_FOUND")
    assert problem(other.delete(path)) == (404, "CATEGORY_NOT_FOUND")
    assert other.category("News")["id"] != news["id"]
    assert client.data("/api/categories") == [news]
