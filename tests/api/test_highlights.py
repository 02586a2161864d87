import pytest

from tests.support.client import problem
from tests.support.site import page


@pytest.fixture
def article(client, site):
    site["/a"] = page("Hedges [2]", "Hawthorn comes first.", "Hazel follows.")
    return client.save(site.url("/a"))


def mark(client, article, quote, **more):
    return client.data(f"/api/articles/{article['id']}/highlights", "POST", {"quote": quote, **more})


def quotes(client, **params):
    return [highlight["quote"] for highlight in client.data("/api/highlights", **params)]


def test_a_highlight_survives_a_fetch_and_is_made_once(client, site, article):
    made = mark(client, article, "comes first", prefix="Hawthorn ", note="Always?")
    assert mark(client, article, "comes first", prefix="Hawthorn ")["id"] == made["id"]

    site["/a"] = page("Hedges [2]", "A new opening.", "Hawthorn comes first.", "Hazel follows.")
    client.data(f"/api/articles/{article['id']}/fetch", "POST")

    again = client.settled(article["id"])
    assert "A new opening." in again["content"]
    assert (again["highlights"], again["highlight_count"], made["color"]) == ([made], 1, "#ffeb3b")


@pytest.mark.parametrize("order", ["newest", "relevance"])
def test_quotes_and_notes_are_searchable_by_their_user(server, client, article, order):
    made = mark(client, article, "Hawthorn comes", note="Épineux, like blackthorn")
    mark(client, article, "Hazel follows")

    assert quotes(client) == ["Hazel follows", "Hawthorn comes"]
    assert quotes(client, q="epin hawth") == ["Hawthorn comes"]
    assert client.found("blackthorn", order=order) == client.found("hawthorn", order=order) == ["Hedges [2]"]
    assert quotes(server.sign_in(), q="hawthorn") == []

    client.data(f"/api/highlights/{made['id']}", "PATCH", {"note": "Prickly", "color": "#00ff00"})
    assert (client.found("blackthorn"), quotes(client, q="prickly")) == ([], ["Hawthorn comes"])
    client.data(f"/api/highlights/{made['id']}", "DELETE")
    assert (client.found("prickly"), quotes(client)) == ([], ["Hazel follows"])


def test_highlights_page_by_cursor(client, article):
    for number in range(12):
        mark(client, article, f"Quote {number}")

    first = client.get("/api/highlights", params={"per_page": 10}).json()["pagination"]

    assert (first["total_items"], quotes(client, cursor=first["next_cursor"])) == (12, ["Quote 1", "Quote 0"])


def test_markdown_keeps_text_as_text(client, site, article):
    mark(client, article, "# Not a heading\n1. <b>nor</b> *this*", note="See [that](x)")

    assert client.get("/api/highlights/export").text == (
        f"## [Hedges \\[2\\]]({site.url('/a')})\n\n"
        "> \\# Not a heading\n> 1\\. \\<b\\>nor\\</b\\> \\*this\\*\n\nSee \\[that\\](x)\n\n"
    )


@pytest.mark.parametrize(
    ("body", "field"),
    [({"quote": " "}, "quote"), ({"quote": "x" * 20_001}, "quote"), ({"quote": "x", "color": "y"}, "color")],
)
def test_a_wrong_highlight_is_refused(client, article, body, field):
    answer = client.post(f"/api/articles/{article['id']}/highlights", json=body)

    assert problem(answer) == (422, "VALIDATION_ERROR", field)


def test_a_note_on_the_whole_article_cannot_be_emptied(client, article):
    made = mark(client, article, "", note="Worth a second read")

    answer = client.patch(f"/api/highlights/{made['id']}", json={"note": " "})

    assert problem(answer) == (422, "VALIDATION_ERROR", "note")
    assert [highlight["note"] for highlight in client.data("/api/highlights")] == ["Worth a second read"]
