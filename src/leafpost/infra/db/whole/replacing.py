"""One transaction, under the migration lock, in which a database is made anew and filled."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import apsw
import psycopg
from sqlalchemy import Connection, literal, select
from sqlalchemy.exc import DBAPIError

from leafpost.domain.errors import SetupError
from leafpost.infra.db.migrate import driver_of, exclusively, migrate
from leafpost.infra.db.opening import prepare
from leafpost.infra.db.whole import copier_over
from leafpost.schema import metadata


class Replacement:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.copier = copier_over(connection.dialect.name, driver_of(connection))
        self.migrate("head")
        if connection.dialect.name == "postgresql":  # Nobody may write between our look and the drop.
            connection.exec_driver_sql("LOCK TABLE " + ", ".join(f'"{name}"' for name in metadata.tables))

    def tables_with_rows(self) -> list[str]:
        return [
            name
            for name, table in metadata.tables.items()
            if self._connection.scalar(select(literal(1)).select_from(table).limit(1))
        ]

    def start_again_at(self, revision: str) -> None:
        for name in ("search_index", "alembic_version", *(t.name for t in reversed(metadata.sorted_tables))):
            self._connection.exec_driver_sql(f'DROP TABLE "{name}"')
        self.migrate(revision)

    def migrate(self, revision: str) -> None:
        migrate(self._connection, revision)


@contextmanager
def replacement_of(target: Path | str) -> Iterator[Replacement]:
    prepare(target)
    try:
        with exclusively(target) as connection:
            replacement = Replacement(connection)
            yield replacement
            replacement.copier.finish_loading()
    except (DBAPIError, apsw.Error, psycopg.Error) as error:
        # The lines after PostgreSQL's first quote the row.
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise SetupError(f"The database could not be filled, and is as it was: {cause}") from error
