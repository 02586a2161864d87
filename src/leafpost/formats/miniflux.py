"""The answers of Miniflux's API."""

import base64
import hashlib
import re
from html import escape
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct, structs

from leafpost.domain.errors import InvalidError
from leafpost.formats.articles import PreparedArticle, prepare_article
from leafpost.formats.dates import parse_date
from leafpost.formats.feeds import values
from leafpost.formats.feeds.model import Enclosure, Item
from leafpost.formats.text import without_controls
from leafpost.formats.urls import resolve

T = TypeVar("T")

LARGEST_ID = 2**52
Id = Annotated[int, Meta(ge=1, le=LARGEST_ID)]

# Miniflux points media at its own proxy, which will be gone: /proxy/<signature>/<address>.
_PROXIED = re.compile(r"""https?://[^\s"'<>]{1,300}?/proxy/[\w-]{43}=/([\w-]+=*)""", re.ASCII)
_NOT_CARRIED_OVER = {
    "rewrite_rules": "rewrite rules",
    "urlrewrite_rules": "URL rewrite rules",
    "blocklist_rules": "block rules",
    "block_filter_entry_rules": "block rules",
    "keeplist_rules": "keep rules",
    "keep_filter_entry_rules": "keep rules",
    "user_agent": "user agent",
    "fetch_via_proxy": "proxy",
    "proxy_url": "proxy",
    "allow_self_signed_certificates": "trust in self-signed certificates",
    "ignore_http_cache": "ignoring the HTTP cache",
    "disable_http2": "HTTP/2 setting",
    "hide_globally": "hiding from the unread list",
    "no_media_player": "media player setting",
    "ignore_entry_updates": "ignoring edits",
    "apprise_service_urls": "notifications",
    "ntfy_enabled": "notifications",
    "pushover_enabled": "notifications",
    "webhook_url": "webhook",
}


class NotMinifluxError(InvalidError):
    code = "NOT_MINIFLUX"
    message = "This address does not answer as Miniflux does. Give the one at which you sign in to it."


class Category(Struct):
    title: str


class Feed(Struct):
    id: Id
    feed_url: str
    title: str = ""
    category: Category | None = None
    username: str = ""
    password: str = ""
    cookie: str = ""
    disabled: bool = False
    crawler: bool = False
    scraper_rules: str = ""
    checked_at: str = ""
    parsing_error_count: int = 0
    not_carried_over: list[str] = []

    def __repr__(self) -> str:
        return f"Feed({self.id})"

    @property
    def seen_until(self) -> int | None:
        """Miniflux has met every item that was published before this."""
        return None if self.parsing_error_count else parse_date(self.checked_at)


class _Enclosure(Struct):
    url: str = ""
    mime_type: str = ""
    size: int = 0


class _Entry(Struct):
    id: Id
    hash: str = ""
    status: str = "unread"
    starred: bool = False
    url: str = ""
    title: str = ""
    author: str = ""
    content: str = ""
    published_at: str = ""
    created_at: str = ""
    tags: list[str] | None = None
    enclosures: list[_Enclosure] | None = None


class _Entries(Struct):
    total: Annotated[int, Meta(ge=0, le=LARGEST_ID)]
    entries: list[_Entry] | None


class Entry(Struct):
    id: int
    hash: str
    """See `hash_of`."""
    article: PreparedArticle
    is_read: bool
    is_starred: bool
    created_at: int | None


def hash_of(guid_or_url: str) -> str:
    """What Miniflux knows an item by. Its API does not give the guid itself."""
    return hashlib.sha256(guid_or_url.encode()).hexdigest()


def read_folders(data: bytes) -> list[str]:
    return [category.title for category in _decode(data, list[Category])]


def read_feeds(data: bytes) -> list[Feed]:
    """In the order of their ids."""
    feeds = [
        structs.replace(feed, not_carried_over=_not_carried_over(settings))
        for feed, settings in zip(_decode(data, list[Feed]), _decode(data, list[dict[str, Any]]), strict=True)
    ]
    return sorted({feed.id: feed for feed in feeds}.values(), key=lambda feed: feed.id)


def read_total(data: bytes) -> int:
    return _decode(data, _Entries).total


def read_entries(data: bytes) -> list[Entry]:
    return [
        Entry(
            entry.id,
            entry.hash,
            _article(entry),
            entry.status != "unread",
            entry.starred,
            parse_date(entry.created_at),
        )
        for entry in _decode(data, _Entries).entries or ()
    ]


def _decode(data: bytes, of: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=of)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise NotMinifluxError from None  # The answer holds passwords, so no trace may quote it.


def _not_carried_over(settings: dict[str, Any]) -> list[str]:
    return list(dict.fromkeys(words for name, words in _NOT_CARRIED_OVER.items() if settings.get(name)))


def _article(entry: _Entry) -> PreparedArticle:
    from leafpost.formats.html.sanitize import sanitize

    item = Item(
        url=resolve(entry.url),
        title=values.title(without_controls(entry.title)),
        author=values.author([without_controls(entry.author)]),
        published_at=parse_date(entry.published_at),
        tags=values.tags(map(without_controls, entry.tags or ())),
        enclosures=values.enclosures(
            Enclosure(url, values.media_type(file.mime_type, url), values.count(str(file.size)))
            for file in entry.enclosures or ()
            if (url := resolve(_PROXIED.sub(_original, file.url)))
        ),
    )
    html = sanitize(_PROXIED.sub(_in_markup, entry.content), item.url)
    return prepare_article(item, html, "", has_usable_guid=False)


def _original(proxied: re.Match[str]) -> str:
    try:
        return base64.urlsafe_b64decode(proxied[1]).decode()
    except ValueError:
        return proxied[0]


def _in_markup(proxied: re.Match[str]) -> str:
    return escape(_original(proxied))
