import re
from html import unescape

import pytest
from sqlalchemy import func, select

from leafpost.domain.clock import DAY, HOUR
from leafpost.schema.infra import media
from leafpost.schema.library import articles, bodies, link_files
from tests.support.client import eventually, problem
from tests.support.site import PNG, Reply, item, page, pdf

PICTURE = '<figure><img src="/hedge.png" srcset="/big.png 2x" width="800" height="600"></figure>'


def fetch_again(client, article):
    client.data(f"/api/articles/{article['id']}/fetch", "POST")
    return client.settled(article["id"])


def files_of(server, article):
    return len(server.query(select(link_files.c.url).where(link_files.c.link_id == article["id"])))


def test_saving_answers_at_once_and_fetches_afterwards(client, site):
    site["/hedges"] = page("Hedges", "Hawthorn comes first.", "Hazel follows.")

    answer = client.post("/api/articles", json={"url": site.url("/hedges"), "labels": ["Walks"]})

    first = answer.json()["data"]
    assert (answer.status_code, first["content"], first["page_status"]) == (201, "", "pending")
    article = client.settled(first["id"])
    assert (article["title"], article["feed"], article["labels"]) == ("Hedges", None, ["Walks"])
    assert (article["is_saved"], article["is_archived"], article["language"]) == (True, False, "en")
    assert "Hawthorn comes first." in article["content"]
    assert "Imprint" not in article["content"]
    assert client.found("hawthorn") == client.titles(filter="saved") == ["Hedges"]
    assert client.titles(filter="unread") == client.data("/api/feeds") == []
    client.assert_counts_add_up()


@pytest.mark.parametrize("spelling", ["/hedges/", "/hedges?utm_source=mail", "/hedges#part-2"])
def test_another_spelling_is_the_same_link(client, site, spelling):
    site["/hedges"] = page("Hedges")
    first = client.save(site.url("/hedges"), labels=["One"])
    client.mark("Hedges", is_archived=True)

    answer = client.post("/api/articles", json={"url": site.url(spelling), "labels": ["Two"]})

    again = answer.json()["data"]
    assert (answer.status_code, again["id"], again["labels"]) == (200, first["id"], ["One", "Two"])
    assert client.titles(filter="saved") == ["Hedges"]


@pytest.mark.parametrize("url", ["", "javascript:alert(1)", "ftp://example.org/a", "http://"])
def test_what_is_no_web_address_is_refused(client, url):
    assert problem(client.post("/api/articles", json={"url": url})) == (422, "VALIDATION_ERROR", "url")


@pytest.mark.parametrize(
    ("marks", "saved", "archived"),
    [
        pytest.param([{"is_saved": True}], 1, 0, id="save"),
        pytest.param([{"is_archived": True}], 0, 1, id="archiving-saves"),
        pytest.param([{"is_archived": True}, {"is_archived": False}], 1, 0, id="back-to-the-queue"),
        pytest.param([{"is_archived": True}, {"is_saved": False}], 0, 0, id="unsaving-unarchives"),
    ],
)
def test_saved_and_archived(client, site, marks, saved, archived):
    client.subscribe(site.publish("One", "Two"))
    for change in marks:
        client.mark("One", **change)

    counts = client.data("/api/counts")
    assert (counts["saved"], counts["archived"], counts["unread"]) == (saved, archived, 2)
    assert (client.titles(filter="saved"), client.titles(filter="archived")) == (
        ["One"] * saved,
        ["One"] * archived,
    )


def test_the_queue_is_in_order_of_saving(start_server, site):
    server = start_server()
    client = server.sign_in()
    client.subscribe(site.publish(*(f"Post {n}" for n in range(12))))
    for n in reversed(range(12)):
        client.mark(f"Post {n}", is_saved=True)
        server.skip(10)

    first = client.get("/api/articles", params={"filter": "saved", "per_page": 10}).json()
    rest = client.titles(filter="saved", cursor=first["pagination"]["next_cursor"])

    assert [article["title"] for article in first["data"]] + rest == [f"Post {n}" for n in range(12)]


def test_saving_a_feed_item_fetches_its_page_and_keeps_the_feeds_text(client, site):
    site["/posts/one"] = page("One | The Site", "The whole story.")
    client.subscribe(site.publish("One"))
    listed = client.article("One")

    article = client.save(site.url("/posts/one?utm_medium=rss"))

    assert (article["id"], article["title"], article["is_read"]) == (listed["id"], "One", False)
    assert (article["is_full_page"], article["has_feed_text"]) == (True, True)
    assert "The whole story." in article["content"]
    assert client.data(f"/api/articles/{article['id']}", text="feed")["content"] == listed["content"]


@pytest.mark.parametrize("keep", ["save", "highlight"])
def test_kept_text_is_pinned_against_edits_for_its_user_only(server, client, site, keep):
    other = server.sign_in()
    feed = client.subscribe(site.publish(item("One", "<p>Original wording</p>")))
    other.subscribe(site.url())
    article = client.article("One")
    if keep == "save":
        client.save(article["url"])
    else:
        client.data(f"/api/articles/{article['id']}/highlights", "POST", {"quote": "wording"})

    site.publish(item("One", "<p>Retracted</p>"))
    client.refresh(feed)

    assert (client.found("original"), client.found("retracted")) == (["One"], [])
    assert (other.found("original"), other.found("retracted")) == ([], ["One"])


def test_a_browsers_copy_and_an_own_title_are_private(server, client, site):
    site["/paid"] = page("Paid", "Subscribe to read on.")
    other = server.sign_in()

    mine = client.save(site.url("/paid"), title="Mine", html=page("Paid", "Secret ending.").body)
    assert site.requests("/paid") == []
    theirs = other.save(site.url("/paid"))

    assert (mine["title"], theirs["title"]) == ("Mine", "Paid")
    assert (client.found("secret"), other.found("secret"), other.found("mine")) == (["Mine"], [], [])


def test_an_edited_title_outlives_a_fetch(client, site):
    site["/a"] = page("Theirs")
    client.save(site.url("/a"))

    article = client.mark("Theirs", title="Ours")

    assert fetch_again(client, article)["title"] == "Ours"
    assert client.found("ours") == ["Ours"]


def test_a_page_is_reused_for_a_day(start_server, site):
    server = start_server()
    site["/a"] = page("A page")
    server.sign_in().save(site.url("/a"))
    server.sign_in().save(site.url("/a/?utm_source=x"))
    assert len(site.requests("/a")) == 1

    server.skip(DAY + 1)
    server.sign_in().save(site.url("/a"))
    assert len(site.requests("/a")) == 2


def test_a_page_that_credentials_got_is_not_reused(server, client, site):
    site["/posts/one"] = lambda seen: page("One", "For members." if "cookie" in seen.headers else "Join us.")
    client.subscribe(site.publish("One"), credentials={"cookie": "member=1"})

    assert "For members." in client.save(site.url("/posts/one"))["content"]
    assert "Join us." in server.sign_in().save(site.url("/posts/one"))["content"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        pytest.param(Reply(status=404), "404", id="dead"),
        pytest.param(Reply(status=500), "500", id="down"),
        pytest.param(Reply(status=403), "robots", id="blocked"),
        pytest.param(
            Reply("<html><body></body></html>", headers={"Content-Type": "text/html"}), "", id="empty"
        ),
    ],
)
def test_a_failed_page_keeps_its_link_and_can_be_retried(client, site, reply, cause):
    site["/a"] = reply
    article = client.save(site.url("/a"))
    assert (article["page_status"], article["title"], article["is_saved"]) == ("failed", site.url("/a"), True)
    assert cause in article["page_error"]

    site["/a"] = page("Back")
    article = fetch_again(client, article)

    assert (article["page_status"], article["page_error"], article["title"]) == (None, None, "Back")


def test_a_site_that_is_down_is_tried_again_unasked(start_server, site):
    server = start_server()
    client = server.sign_in()
    site["/a"] = Reply(status=502)
    article = client.save(site.url("/a"))

    site["/a"] = page("Back")
    server.skip(HOUR)

    assert eventually(lambda: server.run(server.features.fetching.fetch_due()) or client.titles() == ["Back"])
    assert client.settled(article["id"])["page_error"] is None


@pytest.mark.parametrize(
    "later", [Reply(status=404), page("Gone", "This domain is for sale.")], ids=["dead", "short"]
)
def test_a_fetch_never_replaces_good_text_with_worse(client, site, later):
    site["/a"] = page("Long", *["A paragraph."] * 8)
    article = client.save(site.url("/a"))

    site["/a"] = later
    again = fetch_again(client, article)

    assert (again["title"], again["content"], again["page_status"]) == ("Long", article["content"], "failed")


@pytest.mark.parametrize(
    ("paragraphs", "extra", "is_kept"),
    [
        pytest.param(8, PICTURE, True, id="cut-short"),
        pytest.param(10, "", True, id="without-its-pictures"),
        pytest.param(10, PICTURE, False, id="as-good"),
        pytest.param(14, "", False, id="much-longer"),
    ],
)
def test_a_browsers_copy_gives_way_only_to_one_as_good(client, site, paragraphs, extra, is_kept):
    sent = page("Paid", *(f"Private {n}." for n in range(10)), extra=PICTURE)
    site["/a"] = page("Paid", *(f"Public {n}." for n in range(paragraphs)), extra=extra)

    article = fetch_again(client, client.save(site.url("/a"), html=sent.body))

    assert ("Private" in article["content"]) == is_kept


def test_a_browsers_copy_replaces_a_paywall_and_its_title(client, site):
    site["/a"] = page("Subscribe", "Sign in to read on.")
    first = client.save(site.url("/a"))

    again = client.save(site.url("/a"), html=page("The story").body)

    assert (again["id"], again["title"], client.found("subscribe")) == (first["id"], "The story", [])


def test_images_outlive_their_site(server, client, site):
    site["/hedge.png"] = PNG
    site["/a"] = page("Pictured", extra=PICTURE)
    article = client.save(site.url("/a"))
    eventually(lambda: files_of(server, article))

    site["/hedge.png"] = Reply(status=404)

    source = unescape(re.search(r'src="([^"]+)"', article["content"])[1])
    assert "srcset" not in article["content"]
    assert client.get(source).content == client.get(article["image_url"]).content == PNG
    assert server.sign_in().get(source).status_code == 404


def test_a_pdf_is_kept_and_searchable(client, site):
    site["/paper.pdf"] = document = pdf("Lichens on slate")

    article = client.save(site.url("/paper.pdf"))

    assert (article["kind"], len(client.found("lichens"))) == ("pdf", 1)
    assert client.get(f"/api/articles/{article['id']}/file").content == document.body.encode()


def test_delete_removes_a_saved_page_and_unsaves_a_feed_item(client, site):
    site["/a"] = page("By hand")
    client.subscribe(site.publish("One"))
    ids = [client.save(site.url("/a"))["id"], client.mark("One", is_saved=True)["id"]]

    for article_id in ids:
        assert client.delete(f"/api/articles/{article_id}").status_code == 204

    assert (client.titles(), client.titles(filter="saved"), client.found("hand")) == (["One"], [], [])
    client.assert_counts_add_up()


def test_a_deleted_page_leaves_nothing_behind(start_server, site):
    server = start_server()
    client = server.sign_in()
    site["/hedge.png"] = PNG
    site["/a"] = page("Pictured", extra=PICTURE)
    article = client.save(site.url("/a"))
    eventually(lambda: files_of(server, article))

    client.delete(f"/api/articles/{article['id']}")
    server.skip(2 * DAY)
    server.keep_house()

    counts = [
        server.query(select(func.count()).select_from(table))[0][0] for table in (articles, bodies, media)
    ]
    assert counts == [0, 0, 0]


def test_what_is_kept_survives_unsubscribing_and_retention(start_server, site):
    server = start_server(RETENTION_DAYS="1")
    client = server.sign_in()
    feed = client.subscribe(site.publish("Saved", "Labelled", "Highlighted", "Plain"))
    client.settled(client.mark("Saved", is_saved=True)["id"])
    client.mark("Labelled", labels=["Keep"])
    client.data(f"/api/articles/{client.article('Highlighted')['id']}/highlights", "POST", {"quote": "All"})
    client.data("/api/articles/mark-read", "POST", {})

    client.data(f"/api/feeds/{feed['id']}", "DELETE")
    server.skip(3 * DAY)
    server.keep_house()

    assert client.titles() == ["Highlighted", "Labelled", "Saved"]
    client.assert_counts_add_up()


LONG = "<p>" + "A whole post, told in the feed. " * 40 + "</p>"


@pytest.mark.parametrize(
    ("options", "body", "is_fetched"),
    [
        pytest.param({}, "Read more", True, id="auto-with-stubs"),
        pytest.param({}, LONG, False, id="auto-with-whole-posts"),
        pytest.param({}, '<img src="/comic.png">', False, id="auto-with-a-comic"),
        pytest.param({"full_text": "always"}, LONG, True, id="always"),
        pytest.param({"full_text": "never"}, "Read more", False, id="never"),
    ],
)
def test_full_text(start_server, site, options, body, is_fetched):
    server = start_server()
    client = server.sign_in()
    site["/posts/one"] = page("One", *["From the page."] * 6)
    client.subscribe(site.publish(item("One", body)), **options)
    assert (client.article("One")["is_full_page"], client.article("One")["page_status"]) == (False, None)

    server.run(server.features.fetching.fetch_due())
    server.run(server.features.fetching.wait())

    assert client.article("One")["is_full_page"] == is_fetched


def test_a_selector_is_one_subscriptions_and_edits_are_followed(start_server, site):
    server = start_server()
    client, other = server.sign_in(), server.sign_in()

    def work():
        for _ in range(3):
            server.run(server.features.fetching.fetch_due())
            server.run(server.features.fetching.wait())

    site["/posts/one"] = page("One", "Main text.", extra='<div class="recipe">Two eggs</div>')
    feed = client.subscribe(site.publish("One"), full_text="never")
    other.subscribe(site.url())
    client.data(f"/api/feeds/{feed['id']}", "PATCH", {"full_text": "always", "selector": ".recipe"})
    work()
    assert (client.found("eggs"), client.found("main"), other.found("main")) == (["One"], [], ["One"])

    site.publish(item("One, corrected", guid="one", link="/posts/one"))
    client.refresh(feed)
    work()
    assert client.found("eggs") == other.found("main") == ["One, corrected"]
    wrong = client.patch(f"/api/feeds/{feed['id']}", json={"selector": "a[["})
    assert problem(wrong) == (422, "VALIDATION_ERROR", "selector")


def test_html_past_the_limit_is_refused(client, site):
    answer = client.post("/api/articles", json={"url": site.url("/a"), "html": "x" * (10 * 2**20 + 1)})

    assert (answer.status_code, "10 MiB" in answer.text, client.titles()) == (413, True, [])
