"""Which items are the same article: within a feed, and as twins across a user's feeds."""

from html import escape

from leafpost.features.feeds.editing import Edit
from tests.formats.tables import cases
from tests.support.site import item, rss


def entry(title=None, link=None, guid=None, day=None, text=None, extra=""):
    """An item with only what is given."""
    date = day and f"2024-03-{day:02}T09:00:00Z"
    parts = {"title": title, "link": link, "guid": guid, "pubDate": date, "description": text}
    given = "".join(f"<{name}>{escape(value)}</{name}>" for name, value in parts.items() if value is not None)
    return f"<item>{given}{extra}</item>"


def audio(path):
    return f'<enclosure url="{path}" type="audio/mpeg"/>'


# The first document is read; the others follow. Then: the read titles, and the unread ones.
@cases(
    ("documents", "read", "unread"),
    {
        "everything-but-the-guid-changes": (
            [[entry("A", "/a", "1", 1, "x")], [entry("B", "/b", "1", 2, "y")]],
            ["B"],
            [],
        ),
        "guids-and-dates-change-every-time": (
            [[entry("A", "/a", str(n), n, "x")] for n in (1, 2, 3)],
            ["A"],
            [],
        ),
        "guids-and-adverts-change-every-time": (
            [[entry("A", "/a", str(n), 1, f"advert {n}")] for n in (1, 2, 3)],
            ["A"],
            [],
        ),
        "guids-appear-and-vanish": (
            [[entry("A", "/a", guid)] for guid in (None, "1", "", "2")],
            ["A"],
            [],
        ),
        "guid-gains-white-space": ([[entry("A", guid="1")], [entry("B", guid="\n 1\n")]], ["B"], []),
        "guids-differ-by-case": ([[entry("A", guid="x")], [entry("B", guid="X")]], ["A"], ["B"]),
        "campaign-changes": (
            [[entry("A", "/a?id=1&utm_source=x")], [entry("B", "/a?utm_campaign=y&id=1")]],
            ["B"],
            [],
        ),
        "campaign-in-guid-and-link": (
            [[entry("A", f"/a?utm_source={n}", f"/a?utm_source={n}", 1)] for n in (1, 2)],
            ["A"],
            [],
        ),
        "links-differ-by-query": ([[entry("A", "/?p=1")], [entry("A", "/?p=2")]], ["A"], ["A"]),
        "same-title-on-different-pages": ([[entry("A", "/1", "1")], [entry("A", "/2", "2")]], ["A"], ["A"]),
        "listed-twice": ([[], [entry("A", "/a", "1")] * 2], [], ["A"]),
        "listed-under-two-categories": (
            [[], [entry("A", "/a", "1", extra=f"<category>{name}</category>") for name in "xy"]],
            [],
            ["A"],
        ),
        "listed-under-two-campaigns": ([[], [entry("A", f"/a?utm_medium={n}") for n in (1, 2)]], [], ["A"]),
        "only-the-audio-differs": (
            [[], [entry("A", extra=audio(f"/{n}.mp3")) for n in (1, 2)]],
            [],
            ["A", "A"],
        ),
        "audio-address-is-signed-anew": (
            [[entry("A", day=1, extra=audio(f"/1.mp3?token={n}"))] for n in (1, 2)],
            ["A"],
            [],
        ),
        "guid-turns-out-to-be-shared": (
            [
                [entry("A", "/a", "1")],
                [entry("A", "/a", "1"), entry("B", "/b", "1")],
                [entry("C", "/c", "1")],
            ],
            ["A"],
            ["B", "C"],
        ),
        "shared-guid-and-a-corrected-title": (
            [[entry(title, "/a", "1"), entry("B", "/b", "1")] for title in ("Typo", "A")],
            ["A", "B"],
            [],
        ),
        "shared-guid-and-shared-link": (
            [[entry(title, "/", "1") for title in titles] for titles in ("AB", "BC")],
            ["A", "B"],
            ["C"],
        ),
        "two-guids-for-one-link": ([[entry("A", "/", "1")], [entry("B", "/", "2")]], ["A"], ["B"]),
        "bulletins-without-guids": (
            [[entry("A", "/", None, n, f"day {n}") for n in days] for days in ((1, 2), (2, 3))],
            ["A", "A"],
            ["A"],
        ),
        "text-alone": (
            [[entry(text=text) for text in texts] for texts in ("AB", "BC", "AC")],
            ["A", "B"],
            ["C"],
        ),
        "reordered": ([[entry(title) for title in titles] for titles in ("AB", "BA")], ["A", "B"], []),
        "empty-for-a-while": ([[entry("A", "/a")], [], [entry("A", "/a")]], ["A"], []),
        "edited-while-away": ([[entry("A", guid="1")], [], [entry("B", guid="1")]], ["B"], []),
        "edit-reverted": ([[entry(title, guid="1")] for title in "ABA"], ["A"], []),
        "blank-items": ([[], ["<item/>", entry(guid="1"), entry("A")]], [], ["A"]),
    },
)
def test_identity(client, site, documents, read, unread):
    feed = client.subscribe(site.publish(*documents[0]))
    client.data("/api/articles/mark-read", "POST", {})

    for document in documents[1:]:
        site.publish(*document)
        client.refresh(feed)

    assert (sorted(client.titles(filter="read")), sorted(client.titles(filter="unread"))) == (read, unread)


def test_a_change_of_format_repeats_nothing(client, site):
    feed = client.subscribe(site.publish(entry("A", "/a", "1", 1, "Text")))
    site["/feed"] = (
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>tag:1</id><title>A</title><link href="/a"/>'
        "<updated>2024-03-01T10:00:00+01:00</updated><content>Other text</content></entry></feed>"
    )

    assert client.refresh(feed)["imported_articles"] == 0


def test_an_edit_keeps_marks_and_place_and_is_searched_anew(server, client, site):
    other = server.sign_in()
    feed = client.subscribe(site.publish(item("Bridge in June", "Granite", guid="1", hour=0), "Later"))
    other.subscribe(site.url())
    before = client.mark("Bridge in June", is_read=True, is_favorite=True)
    site.publish(item("Bridge in July", "Basalt", guid="1", hour=50), "Later")

    assert client.refresh(feed)["imported_articles"] == 0

    changed = {"title": "Bridge in July", "summary": "Basalt", "content": "<p>Basalt</p>"}
    assert client.article("Bridge in July") == before | changed | {"url": site.url("/posts/bridge-in-july")}
    assert [client.found(word) for word in ("june", "granite")] == [[], []]
    assert other.found("july basalt", filter="unread") == ["Bridge in July"]


def test_an_edit_leaves_alone_another_article_with_the_same_body(client, site):
    feed = client.subscribe(site.publish(item("A", "Same"), item("B", "Same")))
    site.publish(item("A", "Changed"), item("B", "Same"))

    client.refresh(feed)

    assert [client.article(title)["content"] for title in "AB"] == ["<p>Changed</p>", "<p>Same</p>"]


def test_a_date_in_the_future_counts_as_the_discovery(client, site):
    client.subscribe(site.publish(item("Future", hour=900_000), item("Undated")))

    future, undated = client.article("Future"), client.article("Undated")

    assert (future["published_at"], undated["published_at"]) == (future["discovered_at"], None)


@cases(
    ("second", "is_twin"),
    {
        "same-title": (entry("A", "/a/?utm_source=planet#more", text="A teaser"), True),
        "same-body": (entry("Planet: A", "/a", text="The story"), True),
        "only-the-address": (entry("A reply", "/a", text="I disagree"), False),
        "another-address": (entry("A", "/b", text="The story"), False),
        "no-address": (entry("Linkless", text="Words"), False),
    },
)
def test_a_twin_arrives_read_for_those_who_have_the_story(server, client, site, second, is_twin):
    other = server.sign_in()
    client.subscribe(site.publish(entry("A", "/a", text="The story"), entry("Linkless", text="Words")))
    planet = client.subscribe(site.publish(path="/planet"))
    other.subscribe(planet["feed_url"])
    site.publish(second, path="/planet")

    client.refresh(planet)

    assert [article["is_read"] for article in client.articles(feed_id=planet["id"])] == [is_twin]
    assert [article["is_read"] for article in other.articles()] == [False]
    client.assert_counts_add_up()


def test_one_feed_cannot_change_what_another_says_about_a_page(server, client, site):
    other = server.sign_in()
    client.subscribe(site.publish(item("A", "The truth")))

    other.subscribe(site.publish(item("A", "A forgery"), path="/forger"))

    assert (client.article("A")["content"], client.found("forgery")) == ("<p>The truth</p>", [])


def test_someone_who_joins_while_a_long_document_is_stored_misses_none_of_it(start_server, site, monkeypatch):
    server = start_server()
    first, second = server.sign_in(), server.sign_in()
    feed = first.subscribe(site.publish())
    theirs = second.subscribe(site.url())
    second.data(f"/api/feeds/{theirs['id']}", "PATCH", {"is_active": False})
    site["/feed"] = rss(*(f"Post {number}" for number in range(250)))
    write_bulk = server.features.db.write_bulk

    async def resume_after_each_part(*work):
        result = await write_bulk(*work)
        await server.features.editing.edit(second.user["id"], [theirs["id"]], Edit(is_active=True))
        return result

    monkeypatch.setattr(server.features.db, "write_bulk", resume_after_each_part)
    first.refresh(feed)

    assert [each.data("/api/counts")["all"] for each in (first, second)] == [250, 250]
