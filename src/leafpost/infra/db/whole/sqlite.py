from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import apsw
from sqlalchemy import Table
from sqlalchemy.dialects.sqlite.base import SQLiteDialect

from leafpost.domain.errors import SetupError
from leafpost.infra.db.sqlite_connection import SqliteConnection, connect
from leafpost.infra.db.statements import Compiler
from leafpost.infra.db.whole.copier import Copier, column_list


class SqliteCopier(Copier):
    def __init__(self, driver: apsw.Connection) -> None:
        self._driver = driver
        self.connection = SqliteConnection(driver, Compiler(SQLiteDialect(paramstyle="named")))

    @classmethod
    @contextmanager
    def snapshot(cls, path: Path) -> Iterator[Copier]:
        try:
            with closing(connect(path, cache_kib=2_000)) as driver:
                driver.execute("BEGIN")
                yield cls(driver)
        except apsw.Error as error:
            raise SetupError(f"The database {path} cannot be read: {error}.") from error

    def rows(self, table: Table) -> Iterator[Sequence[Any]]:
        return self._driver.execute(f'SELECT {column_list(table)} FROM "{table.name}"')

    def load(self, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        places = ", ".join("?" * len(table.c))
        self._driver.executemany(f'INSERT INTO "{table.name}" ({column_list(table)}) VALUES ({places})', rows)

    def counter(self, table: Table) -> int | None:
        last_id: int | None = self._driver.execute(
            "SELECT seq FROM sqlite_sequence WHERE name = ?", (table.name,)
        ).get
        return last_id

    def set_counter(self, table: Table, last_id: int) -> None:
        # Only AUTOINCREMENT reads this row. Other tables go on from their highest id, as they always do.
        self._driver.execute(
            "DELETE FROM sqlite_sequence WHERE name = :name; INSERT INTO sqlite_sequence VALUES (:name, :id)",
            {"name": table.name, "id": last_id},
        )

    def filling(self, table_name: str) -> AbstractContextManager[None]:
        return nullcontext()

    def finish_loading(self) -> None:
        """A migration's connection does not check references as it goes."""
        for table, _, parent, _ in self._driver.execute("PRAGMA foreign_key_check"):
            raise apsw.ConstraintError(f"a row of {table} refers to one that {parent} lacks")
