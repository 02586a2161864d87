from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.formats import urls
from tests.formats.tables import cases


@cases(
    ("url", "key"),
    {
        "spelling": ("HTTP://u:p@WWW.A.example:80/Post/#top", "https://a.example/Post"),
        "root": ("https://a.example:443/", "https://a.example"),
        "other-port": ("http://[::1]:8080/a", "https://[::1]:8080/a"),
        "campaign": (
            "https://a.example/?p=42&utm_source=x&fbclid=1&pk_kwd=2&a=",
            "https://a.example?a=&p=42",
        ),
        "legacy-bytes": ("https://a.example/?q=%E9", "https://a.example?q=%E9"),
        "relative": ("/post/", "/post/"),
        "not-web": ("mailto:a@b.example", "mailto:a@b.example"),
        "malformed": ("http://a.example:x/", "http://a.example:x/"),
    },
)
def test_normalize_url(url, key):
    assert urls.normalize_url(url) == key


@cases(
    ("one", "other", "same_link", "same_guid"),
    {
        "scheme": ("http://a.example/1", "https://a.example/1", True, True),
        "campaign": ("https://a.example/?utm_a=1&p=2#x", "https://a.example/?p=2&utm_b=3#x", True, False),
        "only-campaign": ("https://a.example/?utm_a=1", "https://a.example/", True, False),
        "fragment": ("https://a.example/#v1", "https://a.example/#v2", False, False),
        "query": ("https://a.example/?p=1", "https://a.example/?p=2", False, False),
    },
)
def test_identities(one, other, same_link, same_guid):
    assert (urls.link_identity(one) == urls.link_identity(other)) is same_link
    assert (urls.guid_identity(one) == urls.guid_identity(other)) is same_guid


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" A.Example ", "https://a.example/"),
        ("a.example:8080/Feed?x=1#top", "https://a.example:8080/Feed?x=1"),
        ("localhost:8080", "https://localhost:8080/"),
        ("feed://a.example/rss", "https://a.example/rss"),
        ("FEED:http://a.example:80/rss", "http://a.example/rss"),
        ("//a.example/rss", "https://a.example/rss"),
        ("<https://Me:P%40ss@a.example/my feed>\n", "https://Me:P%40ss@a.example/my%20feed"),
        ("http://[::1]:81/", "http://[::1]:81/"),
        ("Bücher.example/rss", "https://bücher.example/rss"),
    ],
)
def test_feed_address(typed, address):
    assert urls.feed_address(typed) == address


@cases(
    ("typed", "cause"),
    {
        "blank": (" ", "empty"),
        "ftp": ("ftp://a.example/", "http:// or https://"),
        "script": ("javascript:go()", "http:// or https://"),
        "no-host": ("https:///feed", "host"),
        "words": ("my favourite blog", "host"),
        "command": ("|~/fetch.py", "host"),
        "open-bracket": ("http://[::1/", "host"),
        "port-too-high": ("a.example:99999", "port"),
        "port-zero": ("http://a.example:0/", "port"),
        "long": ("a.example/" + "x" * 2048, "2,048"),
    },
)
def test_feed_address_refusal(typed, cause):
    with pytest.raises(urls.InvalidAddressError, match=cause):
        urls.feed_address(typed)


@pytest.mark.parametrize(
    ("url", "parts", "origin"),
    [
        ("https://A.example:443/f", ("https://A.example:443/f", None, None), "https://a.example"),
        (
            "http://me:p%40ss@a.example:81/f?x",
            ("http://a.example:81/f?x", "me", "p@ss"),
            "http://a.example:81",
        ),
        ("https://token@a.example/", ("https://a.example/", "token", None), "https://a.example"),
    ],
)
def test_credentials_and_origin(url, parts, origin):
    assert (urls.split_credentials(url), urls.origin_of(url)) == (parts, origin)


PATHS = st.lists(st.sampled_from(["a", "b.c", "/", "/", "../", "./", "?q", "#f", ";p", "."]), max_size=7).map(
    "".join
)


@given(PATHS, PATHS.filter(lambda path: path and not path.startswith("//")))
@settings(derandomize=True, max_examples=500, deadline=None)
def test_resolve_agrees_with_the_standard_library(path, reference):
    base = f"https://a.example/{path}"

    assert urls.resolve(reference, base) == urljoin(base, reference)
