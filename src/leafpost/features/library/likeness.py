"""Signs by which articles of different feeds are recognised. Two that share a sign are alike."""

from collections.abc import Hashable

from leafpost.infra.db import Row
from leafpost.schema.library import articles

LIKENESS = articles.c[
    "id", "feed_id", "guid_key", "url_key", "link_key", "title_key", "text_key", "published_at"
]


def item_signs(article: Row) -> list[Hashable]:
    """Of the same item, as a feed's old address and its new one bring it. The surest comes first."""
    signs: list[Hashable] = []
    if article.guid_key is not None:
        # Two feeds may well use the same guids for different things, so the title must agree too.
        signs.append(("guid", article.guid_key, article.title_key))
    if article.published_at is not None:
        signs.append(("date", article.url_key, article.title_key, article.published_at))
    return [*signs, ("text", article.url_key, article.title_key, article.text_key)]


def story_signs(article: Row) -> list[Hashable]:
    """Of a twin: the same page, with the same title or the same body."""
    keys = (("title", article.title_key), ("text", article.text_key))
    return [(kind, article.url_key, key) for kind, key in keys if key and article.link_key]
