"""A place in a list that holds while articles around it are marked."""

import re
from typing import NamedTuple

from sqlalchemy import BigInteger, ColumnElement, UnaryExpression, bindparam, tuple_

from leafpost.domain.errors import InvalidFieldError
from leafpost.features.library.values import Pagination, Paging

_CURSOR = re.compile(r"([0-9]{1,9})_(-?[0-9]{1,18})_([0-9]{1,18})")


class Cursor(NamedTuple):
    section: int
    """Which part of a list in two parts; in a ranked list, how many results came before."""
    sort_at: int
    id: int

    def __str__(self) -> str:
        return f"{self.section}_{self.sort_at}_{self.id}"


def cursor_of(paging: Paging) -> Cursor | None:
    if paging.cursor is None:
        return None
    if parts := _CURSOR.fullmatch(paging.cursor):
        return Cursor(*map(int, parts.groups()))
    raise InvalidFieldError("cursor", "This is not a cursor that the list gave out.")


def past_cursor(
    sort_at: ColumnElement[int], key: ColumnElement[int], is_oldest_first: bool
) -> ColumnElement[bool]:
    row = tuple_(sort_at, key)
    cursor = tuple_(bindparam("after_sort_at", type_=BigInteger), bindparam("after_id", type_=BigInteger))
    return row > cursor if is_oldest_first else row < cursor


def cursor_parameters(cursor: Cursor | None) -> dict[str, int]:
    return {"after_sort_at": cursor.sort_at, "after_id": cursor.id} if cursor else {}


def in_order(
    sort_at: ColumnElement[int], key: ColumnElement[int], is_oldest_first: bool
) -> list[UnaryExpression[int]]:
    return [column.asc() if is_oldest_first else column.desc() for column in (sort_at, key)]


def pagination(paging: Paging, total: int, places: list[Cursor], max_id: int) -> Pagination:
    """`places` holds one more than the page if the list goes on."""
    next_cursor = str(places[paging.per_page - 1]) if len(places) > paging.per_page else None
    return Pagination(paging.page, paging.per_page, total, -(-total // paging.per_page), next_cursor, max_id)
