from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import psycopg
from sqlalchemy import Integer, String, Table

from leafpost.domain.errors import SetupError
from leafpost.infra.db.postgresql_connection import Driver, PostgresqlConnection, connect, new_compiler
from leafpost.infra.db.whole.copier import Copier, column_list

_LAST_ID = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))"
_SET_LAST_ID = "SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)"
_PLAIN_INDEXES = (
    "SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index"
    " WHERE indrelid = %s::regclass AND NOT indisunique"
)


class PostgresqlCopier(Copier):
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self.connection = PostgresqlConnection(driver, new_compiler())
        driver.execute("SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0")

    @classmethod
    @contextmanager
    def snapshot(cls, url: str) -> Iterator[Copier]:
        try:
            with closing(connect(url)) as driver:
                driver.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield cls(driver)
        except psycopg.Error as error:
            raise SetupError(f"The database cannot be read: {error.diag.message_primary or error}") from error

    def rows(self, table: Table) -> Iterator[Sequence[Any]]:
        return self._driver.cursor(binary=True).stream(f'SELECT {column_list(table)} FROM "{table.name}"')

    def load(self, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        texts = [place for place, column in enumerate(table.c) if isinstance(column.type, String)]
        integers = [place for place, column in enumerate(table.c) if isinstance(column.type, Integer)]
        # COPY's text form takes SQLite's 0 and 1 for booleans. What else only SQLite allows is mended.
        statement = f'COPY "{table.name}" ({column_list(table)}) FROM STDIN'
        with self.filling(table.name), self._driver.cursor().copy(statement) as copy:
            for row in map(list, rows):
                for place in texts:
                    if row[place]:
                        row[place] = row[place].replace("\0", "\N{REPLACEMENT CHARACTER}")
                for place in integers:
                    if isinstance(row[place], float):
                        row[place] = round(row[place])
                copy.write_row(row)

    def counter(self, table: Table) -> int | None:
        last_id: int | None = self._driver.execute(_LAST_ID, (table.name,)).fetchall()[0][0]
        return last_id

    def set_counter(self, table: Table, last_id: int) -> None:
        self._driver.execute(_SET_LAST_ID, (table.name, last_id))

    @contextmanager
    def filling(self, table_name: str) -> Iterator[None]:
        """An index is built far sooner than it is grown."""
        indexes = self._driver.execute(_PLAIN_INDEXES, (table_name,)).fetchall()
        for name, _ in indexes:
            self._driver.execute(f"DROP INDEX {name}")
        yield
        for _, definition in indexes:
            self._driver.execute(definition)
        self._driver.execute(f'ANALYZE "{table_name}"')

    def finish_loading(self) -> None:
        """COPY has checked the references."""
