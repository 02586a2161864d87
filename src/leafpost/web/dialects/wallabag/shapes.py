"""Entries, tags and annotations as wallabag writes them."""

import asyncio
import hashlib
import re
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from leafpost.features.catalogue import Features
from leafpost.features.library.values import ArticleNotFoundError, FullArticle, Highlight
from leafpost.formats.html.ranges import Ranges
from leafpost.formats.urls import origin_of
from leafpost.web.dialects.pictures import Pictures
from leafpost.web.visit import Visit

API = "/wallabag/api"
HIDDEN: dict[str, Any] = {"status_code": 200, "include_in_schema": False}
Shape = dict[str, Any]


class Entries:
    def __init__(self, features: Features, pictures: Pictures) -> None:
        self._features = features
        self._pictures = pictures

    async def check_saved(self, visit: Visit, entry_id: int) -> None:
        if not await self._features.syncing.is_saved(visit.signed_in().user.id, entry_id):
            raise ArticleNotFoundError

    async def one(self, visit: Visit, entry_id: int) -> Shape:
        article = await self._features.lists.article(visit.signed_in().user.id, entry_id)
        if not article.is_saved:
            raise ArticleNotFoundError
        return (await self.shaped(visit, [article]))[0]

    async def shaped(
        self, visit: Visit, articles: list[FullArticle], has_content: bool = True
    ) -> list[Shape]:
        user_id = visit.signed_in().user.id
        has_labels = any(article.labels for article in articles)
        labels = await self._features.labels.of_user(user_id) if has_labels else []
        ids = {label.name: label.id for label in labels}
        given = await self._features.syncing.latest_spellings(user_id, [article.id for article in articles])
        await give_ranges(articles)
        return [self._entry(visit, article, given.get(article.id), ids, has_content) for article in articles]

    def _entry(
        self,
        visit: Visit,
        article: FullArticle,
        given_url: str | None,
        label_ids: dict[str, int],
        has_content: bool,
    ) -> Shape:
        url, user = address_of(visit, article.id, article.url), visit.signed_in().user
        return {
            "id": article.id,
            "url": url,
            "hashed_url": hashed_url(url),
            "given_url": given_url or url,
            "hashed_given_url": hashed_url(given_url or url),
            "origin_url": None,
            "title": article.title,
            "content": self._pictures.content(visit, article.content) if has_content else None,
            "domain_name": urlsplit(origin_of(url)).hostname,
            "mimetype": "application/pdf" if article.kind == "pdf" else "text/html",
            "language": article.language,
            "reading_time": article.reading_minutes,
            "preview_picture": article.image_url and self._pictures.image_url(visit, article.image_url),
            "published_by": [article.author] if article.author else [],
            "is_archived": int(article.is_archived),
            "is_starred": int(article.is_favorite),
            "is_public": False,
            "uid": None,
            "user_id": user.id,
            "user_name": user.username,
            "user_email": user.email or "",
            "created_at": _time(article.saved_at or article.discovered_at),
            "updated_at": _time(article.updated_at),
            "published_at": _time(article.published_at),
            "archived_at": _time(article.archived_at),
            "starred_at": _time(article.updated_at if article.is_favorite else None),
            "tags": [tag(label_ids[name], name) for name in article.labels if name in label_ids],
            "annotations": [annotation(highlight) for highlight in article.highlights],
        }


def address_of(visit: Visit, entry_id: int, url: str | None) -> str:
    """Every entry needs one, and a feed's item may have none."""
    return url or f"{visit.origin}/all/{entry_id}"


async def give_ranges(articles: list[FullArticle]) -> None:
    """To the highlights that were made elsewhere. The Android app shows only those that have them."""

    def locate(article: FullArticle, highlights: list[Highlight]) -> None:
        ranges = Ranges(article.content)
        for highlight in highlights:
            highlight.ranges = ranges.of(highlight.quote, highlight.prefix, highlight.suffix)

    for article in articles:
        if lacking := [highlight for highlight in article.highlights if not highlight.ranges]:
            await asyncio.to_thread(locate, article, lacking)


def hashed_url(url: str) -> str:
    return hashlib.sha1(url.encode(), usedforsecurity=False).hexdigest()


def tag(label_id: int, name: str) -> Shape:
    return {
        "id": label_id,
        "label": name,
        "slug": re.sub(r"\W+", "-", name.lower()).strip("-") or str(label_id),
    }


def annotation(highlight: Highlight) -> Shape:
    return {
        "id": highlight.id,
        "annotator_schema_version": "v1.0",
        "text": highlight.note,
        "quote": highlight.quote,
        "created_at": _time(highlight.created_at),
        "updated_at": _time(highlight.updated_at),
        "ranges": highlight.ranges,
    }


def _time(moment: datetime | None) -> str | None:
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "+0000" if moment else None
