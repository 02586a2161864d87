"""Where a site's feeds and icons may be. Every address here is a candidate until it is fetched."""

import re
from typing import TYPE_CHECKING, Literal
from urllib.parse import urljoin, urlsplit

from msgspec import Struct

from leafpost.domain.limits import NAME_CHARACTERS
from leafpost.formats.html.nesting import limit_nesting
from leafpost.formats.text import decode, one_line
from leafpost.formats.urls import origin_of, resolve

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

Kind = Literal["rss", "atom", "json"]

_MOST_LINKS = 50
_KINDS: dict[str, Kind] = {
    "application/rss+xml": "rss",
    "application/rdf+xml": "rss",
    "application/atom+xml": "atom",
    "application/feed+json": "json",
    "application/json": "json",
}
_USUAL_NAMES = ("feed/", "feed.xml", "rss.xml", "atom.xml", "index.xml", "rss/", "feed.atom", "feed.json")
_PAGE_START = re.compile(
    r"(?>[\s\ufeff]+|<\?.*?>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body|meta|title|link|script|div)\b",
    re.DOTALL | re.IGNORECASE,
)
_FEED_START = re.compile(r"<(?:rss|feed|rdf:RDF)[\s>]|\A\s*\{")
_ICON_PIXELS = 32
_ICON_SIZE = re.compile(r"\b([0-9]{1,4})x[0-9]", re.IGNORECASE)
_ASSUMED_SIZES = {"icon": _ICON_PIXELS + 1, "apple-touch-icon": 180, "apple-touch-icon-precomposed": 180}

_YOUTUBE_FEEDS = "https://www.youtube.com/feeds/videos.xml"
_YOUTUBE_CHANNEL = re.compile(r"/channel/UC([\w-]+)", re.ASCII)
_YOUTUBE_PLAYLIST = re.compile(r"(?:^|&)list=([\w-]+)", re.ASCII)
_REDDIT = re.compile(r"/(r|u|user)/([\w+-]+)((?:/[\w%-]+)*)/?", re.ASCII)
_GITHUB = re.compile(r"/([\w-]+)(?:/([\w.-]+?)(?:\.git)?(?:/.*)?)?/?", re.ASCII)
_MASTODON = re.compile(r"(/@\w+|/tags/[\w%]+)/?")
_NOT_MASTODON = ("medium.com", "substack.com", "threads.com", "threads.net", "tiktok.com")


class FeedLink(Struct, frozen=True):
    url: str
    title: str
    kind: Kind


class PageLinks(Struct, frozen=True):
    is_html: bool
    title: str = ""
    canonical: str | None = None
    feeds: list[FeedLink] = []
    icons: list[str] = []
    """Best first for a small favicon, with no SVG."""


def read_page(data: bytes, *, url: str, content_type: str | None) -> PageLinks:
    """What a page announces. `url` is its address after redirects."""
    from selectolax.lexbor import LexborHTMLParser

    text = decode(data, content_type)[1]
    is_labelled = "html" in (content_type or "").lower() and not _FEED_START.search(text[:1024])
    if not is_labelled and not _PAGE_START.match(text):
        return PageLinks(is_html=False)
    page = LexborHTMLParser(limit_nesting(text))
    base_tag, title = page.css_first("base[href]"), page.css_first("title")
    base = (resolve(_value(base_tag, "href"), url) if base_tag else None) or url

    canonical = None
    feeds: dict[str, FeedLink] = {}
    icons: list[tuple[tuple[bool, int], str]] = []
    for link in page.css("link[rel][href]"):
        address = resolve(_value(link, "href").removeprefix("feed:"), base)
        if address is None:
            continue
        relations = _value(link, "rel").lower().split()
        media_type = _value(link, "type").partition(";")[0].strip().lower()
        if "canonical" in relations:
            canonical = canonical or address
        elif "alternate" in relations and (kind := _feed_kind(media_type, address)):
            feeds.setdefault(
                address, FeedLink(address, one_line(_value(link, "title"), NAME_CHARACTERS), kind)
            )
        elif "svg" not in media_type and (rank := _icon_rank(relations, _value(link, "sizes"), address)):
            icons.append((rank, address))
    best_first = dict.fromkeys(address for _, address in sorted(icons, key=lambda icon: icon[0]))
    return PageLinks(
        is_html=True,
        title=one_line(title.text(), NAME_CHARACTERS) if title else "",
        canonical=canonical,
        feeds=list(feeds.values())[:_MOST_LINKS],
        icons=list(best_first)[:_MOST_LINKS],
    )


def known_feeds(url: str) -> list[FeedLink]:
    """The feeds of sites that keep them at known addresses. Mastodon is told by its paths alone."""
    origin = origin_of(url)
    if not origin:
        return []
    parts = urlsplit(url)

    def is_on(*sites: str) -> bool:
        return f".{parts.hostname}".endswith(tuple(f".{site}" for site in sites))

    if is_on("youtube.com", "youtu.be"):
        return _youtube_feeds(parts.path, parts.query)
    if is_on("reddit.com"):
        return _reddit_feeds(parts.path)
    if parts.hostname in ("github.com", "www.github.com"):
        return _github_feeds(parts.path)
    if not is_on(*_NOT_MASTODON) and (found := _MASTODON.fullmatch(parts.path)):
        return [FeedLink(f"{origin}{found[1]}.rss", found[1].replace("/tags/", "#").lstrip("/"), "rss")]
    return []


def guessed_feeds(url: str) -> list[str]:
    """The usual names, in the page's directory and then at the root."""
    origin = origin_of(url)
    if not origin:
        return []
    path = urlsplit(url).path
    # "/blog" is a directory; "/blog/index.html" is a page in one.
    is_directory = "." not in path.rpartition("/")[2]
    directory = f"{origin}{path.rstrip('/')}/" if is_directory else urljoin(origin + path, ".")
    return list(dict.fromkeys(place + name for place in (directory, f"{origin}/") for name in _USUAL_NAMES))


def _value(node: "LexborNode", name: str) -> str:
    return (node.attributes.get(name) or "").strip()


def _feed_kind(media_type: str, address: str) -> Kind | None:
    # WordPress announces each page's entry in its REST API as a JSON alternate.
    if media_type == "application/json" and ("/wp-json/" in address or "rest_route=" in address):
        return None
    return _KINDS.get(media_type)


def _icon_rank(relations: list[str], sizes: str, address: str) -> tuple[bool, int] | None:
    """Lowest is best: the smallest that is large enough, then the largest of the rest."""
    assumed = [_ASSUMED_SIZES[relation] for relation in relations if relation in _ASSUMED_SIZES]
    if not assumed or address.partition("?")[0].lower().endswith(".svg"):
        return None
    sides = [int(side) for side in _ICON_SIZE.findall(sizes)] or assumed
    return min((side < _ICON_PIXELS, abs(side - _ICON_PIXELS)) for side in sides)


def _youtube_feeds(path: str, query: str) -> list[FeedLink]:
    if playlist := _YOUTUBE_PLAYLIST.search(query):
        return [FeedLink(f"{_YOUTUBE_FEEDS}?playlist_id={playlist[1]}", "Playlist", "atom")]
    channel = _YOUTUBE_CHANNEL.match(path)
    if not channel:
        return []
    selections = {
        "channel_id=UC": "Everything",
        "playlist_id=UULF": "Videos",
        "playlist_id=UUSH": "Shorts",
        "playlist_id=UULV": "Live streams",
    }
    return [
        FeedLink(f"{_YOUTUBE_FEEDS}?{key}{channel[1]}", title, "atom") for key, title in selections.items()
    ]


def _reddit_feeds(path: str) -> list[FeedLink]:
    found = _REDDIT.fullmatch(path)
    if not found:
        return []
    name = f"{'r' if found[1] == 'r' else 'user'}/{found[2]}"
    return [FeedLink(f"https://www.reddit.com/{name}{found[3]}/.rss", name, "atom")]


def _github_feeds(path: str) -> list[FeedLink]:
    found = _GITHUB.fullmatch(path)
    if not found or path.endswith(".atom"):
        return []
    owner, repository = found.groups()
    if not repository:
        return [FeedLink(f"https://github.com/{owner}.atom", f"{owner}: activity", "atom")]
    return [
        FeedLink(f"https://github.com/{owner}/{repository}/{kind}.atom", f"{repository}: {kind}", "atom")
        for kind in ("releases", "tags", "commits")
    ]
