"""What a digest holds, and how it is written."""

from html import escape

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.digests import BASE_URL, delivery_of, titles_in
from tests.support.site import item


def test_suggestions_come_first_and_then_the_feeds_take_turns(post, site):
    reader = post.reader()
    reader.subscribe(site.publish(*(f"Noise {n}" for n in range(30)), path="/loud"))
    reader.subscribe(site.publish("Moss", "Owls", "Herons", path="/liked"))
    reader.subscribe(site.publish("Moss again", "Rare", path="/quiet"))
    reader.mark("Moss", is_favorite=True, is_read=True)

    (mail,) = post.next_digest(reader)

    assert titles_in(mail) == [
        *("Moss again", "Herons", "Rare", "Noise 29", "Owls"),
        *(f"Noise {n}" for n in range(28, 22, -1)),
    ]
    assert mail["Subject"] == "Your daily digest: Moss again"
    assert "Like “Moss”: Moss" in mail.text
    first = LexborHTMLParser(mail.html).css_first("h3 a")
    assert first.attributes["href"] == f"{BASE_URL}/all/{reader.article('Moss again')['id']}"


def test_nothing_is_repeated_and_an_empty_one_is_not_sent(post, site):
    reader = post.reader()
    feed = reader.subscribe(site.publish("Moss", "Moss again", "Owls"))
    reader.mark("Moss", is_favorite=True)
    assert [titles_in(mail) for mail in post.next_digest(reader)] == [["Moss again", "Owls"]]

    assert post.next_digest(reader) == []
    assert delivery_of(reader)["status"] == "empty"

    site.publish("Moss", "Moss again", "Owls", "Herons")
    reader.refresh(feed)
    assert [titles_in(mail) for mail in post.next_digest(reader)] == [["Herons"]]


def test_what_was_read_while_it_waited_is_left_out(post, site):
    reader = post.reader()
    reader.subscribe(site.publish("One"))
    post.come_due(reader)
    post.queue()

    reader.mark("One", is_read=True)

    assert post.deliver(reader) == []
    assert delivery_of(reader)["status"] == "empty"


@pytest.mark.parametrize(
    ("chosen", "of_browser", "subject", "date"),
    [
        pytest.param(
            "auto", "fr", "Votre sélection du jour\xa0: One", "Jeudi 1er mars 2040", id="the-browsers"
        ),
        pytest.param("en", "fr", "Your daily digest: One", "Thursday 1 March 2040", id="the-chosen-one"),
    ],
)
def test_it_is_in_the_readers_language_and_time_zone(post, site, chosen, of_browser, subject, date):
    post.skip_to("2040-02-29T12:00Z")
    reader = post.reader(language=of_browser, time_zone="Pacific/Auckland")
    reader.data("/api/modules/appearance", "PATCH", {"revision": 0, "config": {"language": chosen}})
    reader.subscribe(site.publish("One"))

    (mail,) = post.next_digest(reader)

    assert (mail["Subject"].split(), mail.text.splitlines()[1]) == (subject.split(), date)
    assert date in mail.html


def test_a_publishers_text_stays_text(post, site):
    title = "a <img src=x> {{ 7*7 }} {title} & =?utf-8?q?=0ABcc:_x?= moss"
    reader = post.reader()
    reader.subscribe(site.publish("Moss {0}", item("Odd", f"<p>{escape(title)}</p><p>* Second</p>", hour=5)))
    reader.mark("Moss {0}", is_favorite=True)
    reader.mark("Odd", title=title)
    feed = reader.data("/api/feeds")[0]
    reader.data(f"/api/feeds/{feed['id']}", "PATCH", {"name": "<b>Bold</b>"})

    (mail,) = post.next_digest(reader)

    tree = LexborHTMLParser(mail.html)
    assert titles_in(mail) == [node.text() for node in tree.css("h3")] == [title]
    assert tree.css("img, b, script") == []
    assert "Like “Moss {0}”" in tree.text()
    assert mail["Bcc"] is None
    assert "\n" not in mail["Subject"]
