import pytest

from leafpost.formats.discovery import FeedLink, PageLinks, guessed_feeds, known_feeds, read_page
from tests.formats.tables import cases

SITE = "https://a.example"
YOUTUBE = "https://www.youtube.com/feeds/videos.xml"


def test_what_a_page_announces():
    page = """<!doctype html><meta charset="windows-1252"><title> Café &amp; more </title><base href="/blog/">
        <link rel="canonical" href="/home"><link rel="alternate" hreflang="fr" href="/fr">
        <LINK REL="Alternate home" TYPE="application/rss+xml; charset=utf-8"
            HREF="rss?a=1&copy=2" title="Posts">
        <link rel="alternate" type="application/rss+xml" href="rss?a=1&copy=2">
        <link rel="alternate" type="application/json" href="/wp-json/wp/v2/pages/2">
        <link rel="alternate" type="application/atom+xml" href="javascript:x()">
        <!-- <link rel="alternate" type="application/atom+xml" href="old"> -->
        <link rel="apple-touch-icon" href="/touch.png"><link rel="icon" sizes="16x16" href="/16.png">
        <link rel="icon" href="/a.svg?v=1"><link rel="mask-icon" href="/mask">
        <link rel="shortcut icon" href="/a.ico">
        <link rel="icon" sizes="32x32" href="/32.png">
        <body><link rel="alternate" type="application/feed+json" href="//b.example/feed.json">"""

    assert read_page(page.encode("cp1252"), url=f"{SITE}/x", content_type=None) == PageLinks(
        is_html=True,
        title="Café & more",
        canonical=f"{SITE}/home",
        feeds=[
            FeedLink(f"{SITE}/blog/rss?a=1&copy=2", "Posts", "rss"),
            FeedLink("https://b.example/feed.json", "", "json"),
        ],
        icons=[f"{SITE}/32.png", f"{SITE}/a.ico", f"{SITE}/touch.png", f"{SITE}/16.png"],
    )


@cases(
    ("data", "content_type", "is_html"),
    {
        "xhtml": (b'<?xml version="1.0"?><!-- a --><html>', "application/xml", True),
        "fragment": (b"<p>Hi", "text/html", True),
        "feed-served-as-html": (b'<?xml version="1.0"?><rss version="2.0">', "text/html", False),
        "document": (b"%PDF-1.7", "application/pdf", False),
    },
)
def test_is_html(data, content_type, is_html):
    assert read_page(data, url=SITE, content_type=content_type).is_html is is_html


@pytest.mark.parametrize(
    ("url", "feeds"),
    [
        (
            "https://m.youtube.com/channel/UCx/videos",
            [
                f"{YOUTUBE}?channel_id=UCx",
                *(f"{YOUTUBE}?playlist_id={kind}x" for kind in ("UULF", "UUSH", "UULV")),
            ],
        ),
        ("https://youtu.be/v?list=PL1", [f"{YOUTUBE}?playlist_id=PL1"]),
        ("https://www.youtube.com/@name", []),
        ("https://notyoutube.com/channel/UCx", []),
        ("https://old.reddit.com/r/tea/", ["https://www.reddit.com/r/tea/.rss"]),
        ("https://reddit.com/u/name", ["https://www.reddit.com/user/name/.rss"]),
        ("https://github.com/owner/", ["https://github.com/owner.atom"]),
        (
            "https://github.com/o/r.js/issues",
            [f"https://github.com/o/r.js/{kind}.atom" for kind in ("releases", "tags", "commits")],
        ),
        (f"{SITE}/@name", [f"{SITE}/@name.rss"]),
        (f"{SITE}/tags/tea", [f"{SITE}/tags/tea.rss"]),
        ("https://medium.com/@name", []),
        ("http://[", []),
    ],
)
def test_known_feeds(url, feeds):
    assert [feed.url for feed in known_feeds(url)] == feeds


@pytest.mark.parametrize(
    ("path", "directories"),
    [
        ("", ["/"]),
        ("/blog?page=2", ["/blog/", "/"]),
        ("/blog/index.html", ["/blog/", "/"]),
    ],
)
def test_guessed_feeds(path, directories):
    names = ["feed/", "feed.xml", "rss.xml", "atom.xml", "index.xml", "rss/", "feed.atom", "feed.json"]

    assert guessed_feeds(SITE + path) == [
        SITE + directory + name for directory in directories for name in names
    ]
