"""Signs by which articles of different feeds are recognised. Two that share a sign are alike."""

from collections.abc import Hashable
from typing import NamedTuple, Self

from leafpost.formats.articles import Keys
from leafpost.infra.db import Row
from leafpost.schema.library import articles

LIKENESS = articles.c[
    "id", "feed_id", "guid_key", "url_key", "link_key", "title_key", "text_key", "published_at"
]


class Likeness(NamedTuple):
    """What signs are read from, for an item that is not stored yet."""

    feed_id: int | None
    guid_key: int | None
    url_key: int
    link_key: int
    title_key: int
    text_key: int
    published_at: int | None

    @classmethod
    def of_restored(cls, keys: Keys) -> Self:
        return cls(None, keys.guid, keys.url, keys.link, keys.title, keys.text, keys.published_at)


def item_signs(article: Row) -> list[Hashable]:
    """Of the same item, as a feed's old address and its new one bring it. The surest comes first."""
    signs: list[Hashable] = []
    if article.guid_key is not None:
        # Two feeds may well use the same guids for different things, so the title or page must agree too.
        signs.append(("guid", article.guid_key, article.title_key))
        signs.append(("guid and page", article.guid_key, article.url_key))
    if article.published_at is not None:
        signs.append(("date", article.url_key, article.title_key, article.published_at))
    return [*signs, ("text", article.url_key, article.title_key, article.text_key)]


def held_signs(article: Row) -> list[Hashable]:
    """Of an item that a subscription has. One that arrives is the same if it seeks any of them."""
    return [*item_signs(article), *((_is_vague(article), *sign) for sign in _loose_signs(article))]


def sought_signs(article: Row) -> list[Hashable]:
    """Loose signs count only between a vague item and one that is not."""
    return [*item_signs(article), *((not _is_vague(article), *sign) for sign in _loose_signs(article))]


def _is_vague(article: Row) -> bool:
    """Restored without a guid. Another reader may have changed its text or title, or made up its date."""
    return article.feed_id is None and article.guid_key is None


def _loose_signs(article: Row) -> list[tuple[Hashable, ...]]:
    signs: list[tuple[Hashable, ...]] = []
    if article.published_at is not None:
        signs.append(("link and date", article.link_key, article.published_at))
    if article.published_at is None or _is_vague(article):
        signs.append(("page and title", article.url_key, article.title_key))
    return signs if article.link_key else []


def story_signs(article: Row) -> list[Hashable]:
    """Of a twin: the same page, with the same title or the same body."""
    keys = (("title", article.title_key), ("text", article.text_key))
    return [(kind, article.url_key, key) for kind, key in keys if key and article.link_key]
