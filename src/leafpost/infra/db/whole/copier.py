from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from sqlalchemy import Table

from leafpost.infra.db.connection import Connection


class Copier(ABC):
    """A row is its values, in the order of the table's columns."""

    connection: Connection

    @abstractmethod
    def rows(self, table: Table) -> Iterator[Sequence[Any]]: ...

    @abstractmethod
    def load(self, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        """The values may be as either database gave them."""

    @abstractmethod
    def counter(self, table: Table) -> int | None:
        """The last id that was drawn, if the database keeps that apart from the rows."""

    @abstractmethod
    def set_counter(self, table: Table, last_id: int) -> None: ...

    @abstractmethod
    def filling(self, table_name: str) -> AbstractContextManager[None]:
        """Around many inserts into an empty table."""

    @abstractmethod
    def finish_loading(self) -> None: ...


def column_list(table: Table) -> str:
    return ", ".join(f'"{column.name}"' for column in table.c)
