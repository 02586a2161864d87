"""An article with all the slow work done, ready to be stored."""

import hashlib

import msgspec
from msgspec import Struct

from leafpost.domain.limits import RULE_TEXT_CHARACTERS
from leafpost.formats.bodies import pack_body
from leafpost.formats.feeds.model import Item
from leafpost.formats.html.stored import exact_reading_minutes, excerpt, lead_image, text_of
from leafpost.formats.search.words import index_words, single_spaced, spaced_words
from leafpost.formats.urls import guid_identity, link_identity, normalize_url

# PostgreSQL refuses a search vector of 1 MiB, and both databases must find the same articles.
_INDEXED_BYTES = 600_000
# These stand in for a missing title.
_FIRST_WORDS_CHARACTERS = 80


class Keys(Struct, frozen=True, array_like=True):
    """64-bit hashes by which an article is recognised. A missing link, title or text is 0."""

    guid: int | None
    link: int
    title: int
    text: int
    published_at: int | None
    url: int
    """The page under any spelling of its address. Without an address, the title stands in."""


class Words(Struct, array_like=True):
    title: str
    author: str
    text: str
    """With any number of spaces between them: SQLite doesn't mind, and taking them out is slow."""


class PreparedArticle(Struct, array_like=True):
    keys: Keys
    guid: str | None
    url: str | None
    title: str
    author: str | None
    language: str | None
    image_url: str | None
    tags_json: str
    enclosures_json: str
    summary: str
    reading_minutes: float
    body_hash: bytes
    body: bytes
    words: Words
    text: str
    """As much of the plain text as rules read. It is not stored."""
    kind: str = "article"
    is_page: bool = False


def key_of(data: bytes) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:8], signed=True) if data else 0


def prepare_article(item: Item, html: str, teaser: str, has_usable_guid: bool) -> PreparedArticle:
    """`html` is the item's sanitised body, and `teaser` the plain text of its own summary."""
    text = text_of(html)
    body_hash, body = pack_body(html)
    title_key = key_of(item.title.encode())
    keys = Keys(
        guid=key_of(guid_identity(item.guid).encode()) if has_usable_guid else None,
        link=key_of(link_identity(item.url).encode()) if item.url else 0,
        title=title_key,
        text=int.from_bytes(body_hash[:8], signed=True) if html else 0,
        published_at=item.published_at,
        url=key_of(normalize_url(item.url).encode()) if item.url else title_key,
    )
    return PreparedArticle(
        keys,
        item.guid if item.guid and item.guid != item.url else None,
        item.url,
        item.title or excerpt(teaser or text, _FIRST_WORDS_CHARACTERS),
        item.author,
        item.language,
        item.image_url or lead_image(html),
        msgspec.json.encode(item.tags).decode(),
        msgspec.json.encode(item.enclosures).decode(),
        excerpt(teaser or text),
        exact_reading_minutes(text),
        body_hash,
        body,
        words_of(item.title, item.author, teaser, text),
        text[:RULE_TEXT_CHARACTERS],
    )


def words_of(title: str, author: str | None, teaser: str, text: str) -> Words:
    searched = text if teaser in text else f"{teaser}\n{text}"
    return Words(index_words(title), index_words(author or ""), _bounded(spaced_words(searched)))


def _bounded(words: str) -> str:
    """Of a very long text: the first half of the room in order, then each further word once."""
    if len(words) * 4 <= _INDEXED_BYTES:
        return words
    words = single_spaced(words)
    if len(words.encode()) <= _INDEXED_BYTES:
        return words
    head = _first_bytes(words, _INDEXED_BYTES // 2)
    seen = set(head.split())
    rest = " ".join(word for word in dict.fromkeys(words[len(head) :].split()) if word not in seen)
    return _first_bytes(f"{head} {rest} ", _INDEXED_BYTES)


def _first_bytes(words: str, size: int) -> str:
    return words.encode()[:size].rpartition(b" ")[0].decode()
