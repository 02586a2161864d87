"""A user's highlights across their articles: in pages, searched, or as Markdown."""

from collections.abc import AsyncIterator
from functools import cache
from itertools import groupby
from typing import Any

from msgspec import Struct, structs
from sqlalchemy import Select, bindparam, func, select

from leafpost.features.library.cursors import (
    Cursor,
    cursor_of,
    cursor_parameters,
    in_order,
    pagination,
    past_cursor,
)
from leafpost.features.library.loading import check_link, highlight_of
from leafpost.features.library.values import Highlight, Pagination, Paging
from leafpost.features.search.matching import highlights_matching, parameters_of
from leafpost.formats.markdown import Passage, as_markdown
from leafpost.formats.search.query import parse_query
from leafpost.infra.db import Connection, Database, Row, among
from leafpost.schema.highlights import highlights
from leafpost.schema.library import articles, links

_EXPORTED_AT_ONCE = 200

_IS_OWN = highlights.c.user_id == bindparam("user_id")
_WITH_ARTICLE = (
    select(highlights, *articles.c["title", "url", "author"])
    .join_from(highlights, links)
    .join(articles, articles.c.id == links.c.shown_id)
)
_HIGHLIGHTED = select(highlights.c.link_id).where(_IS_OWN).distinct().order_by(highlights.c.link_id.desc())
_OF_LINKS = _WITH_ARTICLE.where(among(highlights.c.link_id, "ids")).order_by(
    highlights.c.link_id.desc(), highlights.c.id
)


class Source(Struct):
    id: int
    title: str
    url: str | None
    author: str | None


class ListedHighlight(Highlight, kw_only=True):
    article: Source


class HighlightList:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def page(
        self, user_id: int, typed: str, link_id: int | None, paging: Paging
    ) -> tuple[list[ListedHighlight], Pagination]:
        """Newest first."""
        query, cursor = parse_query(typed) if typed.strip() else None, cursor_of(paging)

        def load(connection: Connection) -> tuple[list[ListedHighlight], Pagination]:
            check_link(connection, user_id, link_id)
            given = {"user_id": user_id, "link_id": link_id} | (
                parameters_of(query, connection.dialect) if query else {}
            )
            total, page = _statements(
                connection.dialect, query is not None, link_id is not None, cursor is not None
            )
            offset = 0 if cursor else (paging.page - 1) * paging.per_page
            rows = connection.all(
                page, **given, **cursor_parameters(cursor), offset=offset, limit=paging.per_page + 1
            )
            places = [Cursor(0, row.created_at, row.id) for row in rows]
            shown = [_listed(row) for row in rows[: paging.per_page]]
            return shown, pagination(paging, connection.scalar(total, **given), places, 0)

        return await self._db.scan(load)

    async def markdown(self, user_id: int, link_id: int | None) -> AsyncIterator[str]:
        """Refuses at once, and then gives the text piece by piece."""
        await self._db.read(check_link, user_id, link_id)
        ids = (
            [link_id]
            if link_id
            else await self._db.scan(lambda db: db.scalars(_HIGHLIGHTED, user_id=user_id))
        )

        async def pieces() -> AsyncIterator[str]:
            for start in range(0, len(ids), _EXPORTED_AT_ONCE):
                yield await self._db.scan(_markdown, ids[start : start + _EXPORTED_AT_ONCE])

        return pieces()


def _markdown(connection: Connection, link_ids: list[int]) -> str:
    groups = [
        list(rows) for _, rows in groupby(connection.all(_OF_LINKS, ids=link_ids), lambda row: row.link_id)
    ]
    return "".join(
        as_markdown(
            rows[0].title, rows[0].url, rows[0].author, [Passage(row.quote, row.note) for row in rows]
        )
        for rows in groups
    )


def _listed(row: Row) -> ListedHighlight:
    fields: Any = structs.astuple(highlight_of(row))
    return ListedHighlight(*fields, article=Source(row.link_id, row.title, row.url, row.author))


@cache
def _statements(
    dialect: str, is_search: bool, of_link: bool, has_cursor: bool
) -> tuple[Select[int], Select[*tuple[Any, ...]]]:
    conditions = [_IS_OWN]
    if is_search:
        conditions.append(highlights.c.id.in_(highlights_matching(dialect)))
    if of_link:
        conditions.append(highlights.c.link_id == bindparam("link_id"))
    page = _WITH_ARTICLE.where(*conditions).order_by(
        *in_order(highlights.c.created_at, highlights.c.id, False)
    )
    if has_cursor:
        page = page.where(past_cursor(highlights.c.created_at, highlights.c.id, False))
    return select(func.count()).where(*conditions), page.limit(bindparam("limit")).offset(bindparam("offset"))
