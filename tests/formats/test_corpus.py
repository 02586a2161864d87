"""Every public feed and OPML file, as its `expected.json` says, and again as other programs save it."""

import json
import re
from calendar import timegm
from html import unescape
from urllib.parse import urljoin

import feedparser
import pytest
from selectolax.lexbor import LexborHTMLParser

from leafpost.formats.feeds.parse import parse_feed
from leafpost.formats.html.sanitize import sanitize
from leafpost.formats.html.stored import text_of
from leafpost.formats.opml import parse_opml, write_opml
from leafpost.formats.text import decode

URL = "https://served.example/feeds/main"
SAVINGS = [
    pytest.param(lambda text: text.encode("utf-8-sig"), id="utf-8-with-bom"),
    pytest.param(lambda text: text.encode("utf-16"), id="utf-16"),
    pytest.param(lambda text: re.sub(r"\r?\n", "\r\n", text).encode("utf-8-sig"), id="crlf"),
    pytest.param(lambda text: f"\r\n\r\n  {text}\r\n\x1a".encode("utf-8-sig"), id="padded"),
]


def corpus(shared, kind):
    folder = shared / "corpus" / kind
    files = json.loads((folder / "expected.json").read_text(encoding="utf-8"))["files"]
    return [(name, (folder / name).read_bytes(), expected) for name, expected in files.items()]


def test_feeds_read_as_expected(shared):
    read, wanted = {}, {}
    for name, data, expected in corpus(shared, "feeds"):
        feed = parse_feed(data, url=URL)
        first = feed.items[0] if feed.items else None
        read[name] = (feed.title, len(feed.items), first.title if first else "", first.url if first else None)
        titles = [expected[key] or "" for key in ("title", "first_title")]
        if expected["format"] == "json":  # Its notes allow entities to be decoded.
            titles = [unescape(title) for title in titles]
        link = expected["first_link"] and urljoin(URL, expected["first_link"])
        wanted[name] = (titles[0], expected["items"], titles[1], link)

    assert read == wanted


def test_opml_files_read_as_expected_and_round_trip(shared):
    for name, data, expected in corpus(shared, "opml"):
        opml = parse_opml(data)
        again = parse_opml(write_opml(opml))

        assert len(opml.feeds) == expected["feeds"], name
        assert (set(again.feeds), again.folders) == (set(opml.feeds), opml.folders), name


@pytest.mark.parametrize("save", SAVINGS)
@pytest.mark.parametrize(("kind", "parse"), [("feeds", parse_feed), ("opml", parse_opml)])
def test_files_read_the_same_when_saved_again(shared, kind, parse, save):
    for name, data, _ in corpus(shared, kind):
        assert parse(save(decode(data)[1])) == parse(data), name


def test_dates_agree_with_feedparser(shared):
    compared = 0
    for name, data, expected in corpus(shared, "feeds"):
        if expected["format"] == "json" or len(data) > 20_000:
            continue
        for ours, theirs in zip(parse_feed(data).items, feedparser.parse(data).entries, strict=True):
            fields = dict(theirs)
            moment = fields.get("published_parsed") or fields.get("updated_parsed")
            if moment and not fields.get("published", "").endswith("PM"):  # feedparser ignores that.
                assert ours.published_at == timegm(moment), name
                compared += 1

    assert compared > 200


def test_sanitising_keeps_every_paragraph(shared):
    for name, data, _ in corpus(shared, "feeds"):
        for item in parse_feed(data, url=URL).items[:3]:
            kept = "".join(text_of(sanitize(item.content, item.base_url)).split())
            original = LexborHTMLParser(item.content)
            original.strip_tags(["script", "style", "noscript", "iframe", "svg", "annotation", "rt", "rp"])
            for paragraph in original.css("p:not(:has(img, embed))"):
                assert "".join(paragraph.text().split()) in kept, name
