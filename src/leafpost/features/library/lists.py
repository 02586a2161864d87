"""Pages of articles. A page picks its ids along one index, and only then joins those few rows."""

import asyncio
import time
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, TypeVar

from sqlalchemy import ColumnElement, Select, bindparam, func, select

from leafpost.domain.errors import NotFoundError
from leafpost.features.library.cursors import (
    Cursor,
    cursor_of,
    cursor_parameters,
    in_order,
    pagination,
    past_cursor,
)
from leafpost.features.library.files import kept_file
from leafpost.features.library.loading import (
    load_articles,
    load_feed_text,
    load_full_articles,
    load_particulars,
    load_with_json_bodies,
)
from leafpost.features.library.selection import (
    COUNTED,
    NEWEST_ID,
    Resolved,
    Shape,
    of_links,
    of_listed_links,
    of_subscriptions,
    resolve,
    total_of,
)
from leafpost.features.library.values import (
    Article,
    ArticleNotFoundError,
    FullArticle,
    Order,
    Pagination,
    Paging,
    Particulars,
    Selection,
)
from leafpost.infra.db import Connection, Database, among
from leafpost.infra.media import File
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.library import links

QUIET_POSTS_PER_WEEK = 3
_READ_IN_PLACE = 100
_LOOK_AGAIN_SECONDS = 0.05
_SHALLOW_OFFSET = 25_000

T = TypeVar("T")
Part = Literal["whole", "quiet", "loud"]


class Lists:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def page(
        self, user_id: int, selection: Selection, order: Order, paging: Paging
    ) -> tuple[list[Article], Pagination]:
        # No index has the read articles of one feed or folder, nor the feeds in order of quietness.
        is_narrowed = selection.feed_id or selection.category_id or selection.is_uncategorized
        is_by_arrival = selection.after_id is not None or selection.max_id is not None
        is_slow = (
            order == "quiet"
            or is_by_arrival
            or selection.label_id
            or (selection.filter == "read" and is_narrowed)
        )
        run = self._db.scan if is_slow or paging.page * paging.per_page > _SHALLOW_OFFSET else self._db.read
        return await run(_page, user_id, selection, order, paging)

    async def article(self, user_id: int, article_id: int) -> FullArticle:
        found = await self._db.read(load_full_articles, user_id, [article_id])
        if not found:
            raise ArticleNotFoundError
        return found[0]

    async def as_in_feed(self, user_id: int, article_id: int) -> FullArticle:
        """With its feed's text in place of the full page."""
        article = await self.article(user_id, article_id)
        if article.has_feed_text:
            article.content = await self._db.read(load_feed_text, user_id, article_id)
            article.is_full_page = False
        return article

    async def file(self, user_id: int, article_id: int) -> File:
        article = await self.article(user_id, article_id)
        file = await self._db.scan(kept_file, user_id, article.url or "") if article.kind == "pdf" else None
        if file is None:
            raise NotFoundError("This article has no stored file.")
        return file

    async def await_page(self, user_id: int, article_id: int, seconds: float) -> None:
        """Until its page has been fetched or has failed, whichever process does that, or time is up."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if all(
                article.page_status != "pending" for article in await self.summaries(user_id, [article_id])
            ):
                return
            await asyncio.sleep(_LOOK_AGAIN_SECONDS)

    async def summaries(self, user_id: int, ids: list[int]) -> list[Article]:
        """For at most a page of ids."""
        return await self._db.read(load_articles, user_id, ids)

    async def particulars(self, user_id: int, ids: list[int]) -> dict[int, Particulars]:
        """For at most a page of ids."""
        return await self._db.read(load_particulars, user_id, ids)

    async def articles(self, user_id: int, ids: list[int]) -> list[FullArticle]:
        return await self._load(load_full_articles, user_id, ids)

    async def with_json_bodies(self, user_id: int, ids: list[int]) -> list[tuple[Article, bytes]]:
        """For a sync, in which turning the bodies into text and back would be a fifth of the work."""
        return await self._load(load_with_json_bodies, user_id, ids)

    async def _load(self, load: Callable[[Connection, int, list[int]], T], user_id: int, ids: list[int]) -> T:
        # For a page's worth, handing over to a thread costs more than it spares the event loop.
        return await (self._db.read if len(ids) <= _READ_IN_PLACE else self._db.scan)(load, user_id, ids)


def _page(
    connection: Connection, user_id: int, selection: Selection, order: Order, paging: Paging
) -> tuple[list[Article], Pagination]:
    resolved = shape, parameters = resolve(connection, user_id, selection)
    cursor = cursor_of(paging)
    offset = 0 if cursor else (paging.page - 1) * paging.per_page
    total, newest_id = connection.all(_total_and_newest(shape), **parameters)[0]
    max_id = newest_id if selection.max_id is None else selection.max_id
    if offset >= total:
        places = []
    elif order == "quiet" and shape.filter in COUNTED and not shape.has_label:
        places = _quiet_first(connection, resolved, cursor, offset, paging.per_page + 1)
    else:
        places = _walk(connection, resolved, "whole", order == "oldest", cursor, offset, paging.per_page + 1)
    listed = load_articles(connection, user_id, [place.id for place in places[: paging.per_page]])
    return listed, pagination(paging, total, places, max_id)


def _quiet_first(
    connection: Connection, resolved: Resolved, cursor: Cursor | None, offset: int, limit: int
) -> list[Cursor]:
    shape, parameters = resolved
    parameters["quiet_ids"] = connection.scalars(_quiet_feeds(shape), **parameters)
    places = []
    if cursor is None or cursor.section == 0:
        places = _walk(connection, resolved, "quiet", False, cursor, offset, limit)
        cursor = None
    if len(places) < limit:
        offset = offset - connection.scalar(_quiet_total(shape), **parameters) if offset and not places else 0
        places += _walk(connection, resolved, "loud", False, cursor, offset, limit - len(places))
    return places


def _walk(
    connection: Connection,
    resolved: Resolved,
    part: Part,
    is_oldest_first: bool,
    cursor: Cursor | None,
    offset: int,
    limit: int,
) -> list[Cursor]:
    query = _places(resolved.shape, part, is_oldest_first, cursor is not None)
    rows = connection.all(
        query, **resolved.parameters, **cursor_parameters(cursor), offset=offset, limit=limit
    )
    section = int(part == "loud")
    return [Cursor(section, *row) for row in rows]


@cache
def _places(shape: Shape, part: Part, is_oldest_first: bool, has_cursor: bool) -> Select[*tuple[Any, ...]]:
    query = select(*shape.order).where(_of_part(shape, part))
    if has_cursor:
        query = query.where(past_cursor(*shape.order, is_oldest_first))
    ordered = query.order_by(*in_order(*shape.order, is_oldest_first))
    return ordered.limit(bindparam("limit")).offset(bindparam("offset"))


@cache
def _total_and_newest(shape: Shape) -> Select[*tuple[Any, ...]]:
    return select(total_of(shape).scalar_subquery(), NEWEST_ID.scalar_subquery())


@cache
def _quiet_total(shape: Shape) -> Select[int]:
    return select(func.count()).where(_of_part(shape, "quiet"))


@cache
def _quiet_feeds(shape: Shape) -> Select[int]:
    is_quiet = feeds.c.posts_per_week <= QUIET_POSTS_PER_WEEK
    return (
        select(subscriptions.c.id)
        .join_from(subscriptions, feeds)
        .where(of_subscriptions(shape.place), is_quiet, COUNTED[shape.filter] > 0)
    )


def _of_part(shape: Shape, part: Part) -> ColumnElement[bool]:
    is_quiet = among(links.c.subscription_id, "quiet_ids")
    if part == "quiet":
        return of_links(shape._replace(place="everywhere"), by_user=False) & is_quiet
    return of_listed_links(shape) & ~is_quiet if part == "loud" else of_listed_links(shape)
