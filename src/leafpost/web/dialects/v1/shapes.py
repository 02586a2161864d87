"""Links and highlights as `/v1` writes them."""

import re
from collections.abc import Callable, Sequence

from leafpost.features.catalogue import Features
from leafpost.features.library.values import Article, ArticleNotFoundError, Highlight, Particulars
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.dialects.v1.checks import Shape
from leafpost.web.visit import Visit

_LONGEST_READ = 500


def id_of(slug: str) -> int:
    if not re.fullmatch(r"[0-9a-f]{12}", slug):
        raise ArticleNotFoundError
    return int(slug, 16)


class Links:
    def __init__(self, features: Features, pictures: Pictures) -> None:
        self._lists = features.lists
        self._pictures = pictures

    async def shaped(
        self, visit: Visit, articles: Sequence[Article], more: Callable[[Article], Shape]
    ) -> list[Shape]:
        """The fields that links and search results share, and `more`."""
        found = await self._lists.particulars(visit.signed_in().user.id, [article.id for article in articles])
        return [
            self._common(visit, article, found[article.id]) | more(article)
            for article in articles
            if article.id in found
        ]

    def _common(self, visit: Visit, article: Article, particulars: Particulars) -> Shape:
        own_image = article.image_url and self._pictures.image_url(visit, article.image_url)
        image_url = own_image or self._pictures.icon_url(visit, particulars.feed_icon_hash)
        return {
            "id": article.id,
            "slug": f"{article.id:012x}",
            "title": article.title,
            **({"image_url": image_url} if image_url else {}),
            "feed_id": article.feed and article.feed.id,
            **({"feed_title": article.feed.name} if article.feed else {}),
            "is_read": article.is_read,
            "is_starred": article.is_favorite,
            "reading_time_minutes": min(particulars.reading_minutes, _LONGEST_READ),
            "published_at": particulars.listed_at,
            "saved_at": article.saved_at or article.discovered_at,
            "archived_at": article.archived_at,
        }


def link_fields(article: Article) -> Shape:
    return {
        "article_url": article.url or "",
        "author": article.author or "",
        "is_saved": article.is_saved,
        "labels": article.labels,
        "reading_progress": article.position,
        "reading_progress_anchor_index": article.position_anchor,
        "created_at": article.discovered_at,
        "updated_at": article.updated_at,
    }


def highlight(passage: Highlight) -> Shape:
    return {
        "id": passage.id,
        "link_id": passage.article_id,
        "quote": passage.quote,
        "annotation": passage.note,
        "color": passage.color,
        "created_at": passage.created_at,
        "updated_at": passage.updated_at,
    }
