"""Search within a user's articles."""

from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, CompoundSelect, Select, and_, bindparam, exists, func, select, union_all

from leafpost.features.library.criteria import Criteria, conditions_of
from leafpost.features.library.cursors import (
    Cursor,
    cursor_of,
    cursor_parameters,
    in_order,
    pagination,
    past_cursor,
)
from leafpost.features.library.loading import fields_of, rows_with_bodies
from leafpost.features.library.selection import NEWEST_ID, Shape, of_links, resolve
from leafpost.features.library.values import FoundArticle, Pagination, Paging, SearchOrder, Selection
from leafpost.features.search.matching import highlights_matching, matching, parameters_of
from leafpost.formats.bodies import json_of, unpack_body
from leafpost.formats.search.query import Query, parse_query
from leafpost.formats.search.relevance import score
from leafpost.formats.search.snippets import marked, snippet_of_json
from leafpost.infra.db import Connection, Database, DrivenJoin, Row
from leafpost.schema.highlights import highlights
from leafpost.schema.library import links

# The databases rank differently. So they only shortlist (title matches, then the newest), and the
# shortlist is ranked here.
_SHORTLIST = 200

_AT_A_GLANCE = select(
    NEWEST_ID.scalar_subquery(), exists().where(highlights.c.user_id == bindparam("user_id"))
)


class Finder:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def search(
        self,
        user_id: int,
        typed: str,
        selection: Selection,
        order: SearchOrder,
        paging: Paging,
        criteria: Criteria | None = None,
    ) -> tuple[list[FoundArticle], Pagination]:
        return await self._db.scan(_search, user_id, parse_query(typed), selection, order, paging, criteria)


def _search(
    connection: Connection,
    user_id: int,
    query: Query,
    selection: Selection,
    order: SearchOrder,
    paging: Paging,
    criteria: Criteria | None,
) -> tuple[list[FoundArticle], Pagination]:
    shape, parameters = resolve(connection, user_id, selection)
    parameters |= parameters_of(query, connection.dialect)
    cursor = cursor_of(paging)
    newest_id, has_highlights = connection.all(_AT_A_GLANCE, user_id=user_id)[0]
    max_id = newest_id if selection.max_id is None else selection.max_id

    def find(after: Cursor | None, offset: int, limit: int) -> list[Row]:
        statement = _matches(connection.dialect, shape, order, after is not None, has_highlights, criteria)
        return connection.all(statement, **parameters, **cursor_parameters(after), offset=offset, limit=limit)

    offset, limit = (paging.page - 1) * paging.per_page, paging.per_page + 1
    if order == "relevance":
        offset = cursor.section if cursor else offset
        start = 0 if offset < _SHORTLIST else offset
        rows = find(None, start, max(_SHORTLIST, offset + limit - start))
        ids = [row.id for row in rows]
        if start == 0:
            ids[:_SHORTLIST] = _ranked(connection, user_id, query, ids[:_SHORTLIST])
        shown = ids[offset - start :][:limit]
        places = [Cursor(passed, 0, key) for passed, key in enumerate(shown, offset + 1)]
    else:
        rows = find(cursor, 0 if cursor else offset, limit)
        places = [Cursor(0, row.sort_at, row.id) for row in rows]
    if not rows and (cursor or offset):
        rows = find(None, 0, 1)  # Past the end, only for the total.

    page = rows_with_bodies(connection, user_id, [place.id for place in places[: paging.per_page]])
    found = [
        _found(row, fields, query) for row, fields in zip(page, fields_of(connection, page), strict=True)
    ]
    return found, pagination(paging, rows[0].total if rows else 0, places, max_id)


def all_matches(
    connection: Connection, user_id: int, query: Query, selection: Selection
) -> list[tuple[int, int]]:
    """The `sort_at` and id of each, the oldest first."""
    shape, parameters = resolve(connection, user_id, selection)
    parameters |= parameters_of(query, connection.dialect)
    statement = _matches(connection.dialect, shape, "oldest", False, True, None)
    return [
        (row.sort_at, row.id) for row in connection.all(statement, **parameters, offset=0, limit=2**31 - 1)
    ]


def _ranked(connection: Connection, user_id: int, query: Query, ids: list[int]) -> list[int]:
    rows = rows_with_bodies(connection, user_id, ids)
    return [row.id for row in sorted(rows, key=lambda row: -score(query, row.title, unpack_body(row.packed)))]


def _found(row: Row, fields: Any, query: Query) -> FoundArticle:
    spans = snippet_of_json(json_of(row.packed), query) or marked(row.summary, query)
    return FoundArticle(*fields, marked_title=marked(row.title, query), snippet=spans)


@lru_cache(maxsize=256)
def _matches(
    dialect: str,
    shape: Shape,
    order: SearchOrder,
    has_cursor: bool,
    has_highlights: bool,
    criteria: Criteria | None,
) -> Select[*tuple[Any, ...]]:
    """Driven from the index, and gathered once for both the total and the page."""
    index = matching(dialect)
    wanted = of_links(shape)
    if dialect == "sqlite":
        # As one true-or-false value, the selection offers no index that would be walked for each match.
        wanted = and_(links.c.user_id == bindparam("user_id"), of_links(shape, by_user=False).is_(True))
    if criteria:
        wanted = and_(wanted, and_(*conditions_of(criteria)).is_(True))
    gathered = (
        select(links.c.id, links.c.sort_at)
        .select_from(DrivenJoin(index.table, links, links.c.shown_id == index.id))
        .where(index.matches, wanted)
    )
    if order == "relevance":
        gathered = gathered.add_columns(index.matches_in_title.label("in_title"))
    found = (
        (_with_notes(gathered, dialect, wanted) if has_highlights else gathered)
        .cte("found")
        .prefix_with("MATERIALIZED")
    )
    total = select(func.count()).select_from(found).correlate(None).scalar_subquery()
    query = select(found.c.id, found.c.sort_at, total.label("total"))
    if has_cursor:
        query = query.where(past_cursor(found.c.sort_at, found.c.id, order == "oldest"))
    if order == "relevance":
        query = query.order_by(found.c.in_title.desc())
    ordered = query.order_by(*in_order(found.c.sort_at, found.c.id, order == "oldest"))
    return ordered.limit(bindparam("limit")).offset(bindparam("offset"))


def _with_notes(
    in_text: Select[*tuple[Any, ...]], dialect: str, wanted: ColumnElement[bool]
) -> CompoundSelect[*tuple[Any, ...]]:
    """Also the articles that match only in a highlight."""
    noted = (
        select(highlights.c.link_id)
        .where(highlights.c.id.in_(highlights_matching(dialect)))
        .where(highlights.c.user_id + 0 == bindparam("user_id"))
        .cte("noted")
    )
    is_noted = links.c.id.in_(select(noted))
    in_notes = select(links.c.id, links.c.sort_at).where(is_noted, wanted.is_(True))
    if "in_title" in in_text.selected_columns:
        in_notes = in_notes.add_columns(matching(dialect).has_title(links.c.shown_id))
    return union_all(in_text.where(~is_noted), in_notes)
