"""Links and highlights as `/v1` writes them."""

import re

from leafpost.features.library.values import Article, ArticleNotFoundError, Highlight
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.dialects.v1.checks import Shape
from leafpost.web.visit import Visit

_LONGEST_READ = 500


def id_of(slug: str) -> int:
    if not re.fullmatch(r"[0-9a-f]{12}", slug):
        raise ArticleNotFoundError
    return int(slug, 16)


def common_fields(article: Article, visit: Visit, pictures: Pictures) -> Shape:
    """Those that a link and a search result share."""
    return {
        "id": article.id,
        "slug": f"{article.id:012x}",
        "title": article.title,
        **({"image_url": pictures.image_url(visit, article.image_url)} if article.image_url else {}),
        "feed_id": article.feed and article.feed.id,
        **({"feed_title": article.feed.name} if article.feed else {}),
        "is_read": article.is_read,
        "is_starred": article.is_favorite,
        "reading_time_minutes": min(article.reading_minutes, _LONGEST_READ),
        "published_at": article.published_at or article.saved_at or article.discovered_at,
        "saved_at": article.saved_at or article.discovered_at,
        "archived_at": article.archived_at,
    }


def link(article: Article, visit: Visit, pictures: Pictures) -> Shape:
    return common_fields(article, visit, pictures) | {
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
