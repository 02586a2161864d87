from collections.abc import Iterator
from typing import Any

from sqlalchemy import Select, bindparam

from leafpost.infra.db.connection import Connection, Row


def in_chunks(connection: Connection, query: Select[*tuple[Any, ...]], size: int) -> Iterator[list[Row]]:
    """All its rows in flat memory, in the order of its first column, which must be a key."""
    key = query.selected_columns[0]
    first = query.order_by(key).limit(size)
    later, rows = first.where(key > bindparam("after")), connection.all(first)
    while rows:
        yield rows
        rows = connection.all(later, after=rows[-1][0])
