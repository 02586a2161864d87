import json

from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.features.websub.reach import callback_origin
from leafpost.formats.feeds.hubs import chosen_links, header_links
from leafpost.formats.feeds.parse import parse_feed
from tests.formats.tables import cases

URL, HUB, SELF = "https://a.example/feed?x", "https://hub.example/", "https://a.example/feed"
ATOM = 'xmlns="http://www.w3.org/2005/Atom"'
LINKS = f'<link {ATOM} rel="hub" href="{HUB}"/><link {ATOM} rel="self" href="{SELF}"/>'
HUBS = [{"type": "rssCloud", "url": "https://cloud.example/"}, {"type": "WebSub", "url": HUB}]


def channel(inside=""):
    return f"<rss><channel><title>T</title>{inside}</channel></rss>"


@cases(
    ("header", "document", "found"),
    {
        "none": ("", channel(), (None, None)),
        "rss": ("", channel(LINKS), (HUB, SELF)),
        "atom": ("", f"<feed {ATOM}>{LINKS}</feed>", (HUB, SELF)),
        "json": ("", json.dumps({"title": "T", "items": [], "feed_url": SELF, "hubs": HUBS}), (HUB, SELF)),
        "an-item's-links-do-not-count": ("", channel(f"<item>{LINKS}</item>"), (None, None)),
        "no-self": ("", channel(f'<link {ATOM} rel="hub" href="/hub"/>'), ("https://a.example/hub", URL)),
        "no-hub": (f'<{SELF}>; rel="self"', channel(), (None, None)),
        "not-on-the-web": ("<xmpp:hub.example>; rel=hub", channel(), (None, None)),
        "headers-first": (
            '<https://b.example/>; rel="hub", </t,1>; rel=self',
            channel(LINKS),
            ("https://b.example/", "https://a.example/t,1"),
        ),
        "self-from-the-feed": ("<https://b.example/>;REL=Hub", channel(LINKS), ("https://b.example/", SELF)),
        "https-preferred": (f"<http://b.example/>; rel=hub, <{HUB}>; rel=hub", channel(), (HUB, URL)),
        "several-relations": (f'<{HUB}>; title="a, <b>; rel=no"; rel="other hub"', channel(), (HUB, URL)),
    },
)
def test_discovery(header, document, found):
    links = chosen_links(header_links(header, URL), parse_feed(document.encode(), url=URL).hub, URL)

    assert (links.hub_url, links.topic_url) == found


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([*'<>;,"\\= [\0\udc80', "rel", "hub", "<//h>", "; rel=hub"])).map("".join))
def test_any_header_gives_a_web_address_or_none(header):
    hub_url = header_links(header, URL).hub_url

    assert hub_url is None or (hub_url.startswith("https://") and hub_url.isprintable())


@cases(
    ("base_url", "allows_private", "is_used"),
    {
        "unset": ("", True, False),
        "public-name": ("https://reader.example.org", False, True),
        "public-address": ("http://93.184.216.34:8080", False, True),
        "localhost": ("http://localhost:8080", False, False),
        "loopback": ("http://[::1]:8080", False, False),
        "home-network": ("http://192.168.1.4", False, False),
        "one-label": ("http://nas", False, False),
        "mdns": ("http://nas.local.", False, False),
        "home-arpa": ("https://nas.home.arpa", False, False),
        "private-hubs-allowed": ("http://192.168.1.4", True, True),
    },
)
def test_which_base_url_hubs_are_given(base_url, allows_private, is_used):
    assert callback_origin(base_url, allows_private) == (base_url if is_used else "")
