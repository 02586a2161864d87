"""One transaction, under the migration lock, in which a database is made anew and filled."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import apsw
import psycopg
from sqlalchemy import Connection, exists, select
from sqlalchemy.exc import DBAPIError

from leafpost.domain.errors import SetupError
from leafpost.infra.db.migrate import driver_of, exclusively, migrate
from leafpost.infra.db.opening import prepare
from leafpost.infra.db.whole import copier_over
from leafpost.infra.db.whole.in_use import is_in_use
from leafpost.schema import metadata
from leafpost.schema.search import INDEX_NAMES


class Replacement:
    def __init__(self, connection: Connection, is_in_use: bool) -> None:
        self.is_in_use = is_in_use
        self._connection = connection
        self.copier = copier_over(connection.dialect.name, driver_of(connection))
        self.migrate("head")

    def claim_if_empty(self, but_for: set[str]) -> bool:
        """Only an empty one is locked, so a database in use that was named by mistake is not held up."""
        tables = [table for name, table in metadata.tables.items() if name not in but_for]

        def is_empty() -> bool:
            return not any(self._connection.scalar(select(exists().select_from(t))) for t in tables)

        if self._connection.dialect.name == "postgresql" and is_empty():
            self._connection.exec_driver_sql("LOCK TABLE " + ", ".join(f'"{t.name}"' for t in tables))
        return is_empty()

    def start_again_at(self, revision: str) -> None:
        for name in (*INDEX_NAMES, "alembic_version", *(t.name for t in reversed(metadata.sorted_tables))):
            self._connection.exec_driver_sql(f'DROP TABLE "{name}"')
        self.migrate(revision)

    def migrate(self, revision: str) -> None:
        migrate(self._connection, revision)


@contextmanager
def replacement_of(target: Path | str) -> Iterator[Replacement]:
    prepare(target)
    try:
        is_used = is_in_use(target)  # Before we are a user of it ourselves.
        with exclusively(target) as connection:
            replacement = Replacement(connection, is_used)
            yield replacement
            replacement.copier.finish_loading()
    except (DBAPIError, apsw.Error, psycopg.Error) as error:
        # The lines after PostgreSQL's first quote the row.
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise SetupError(f"The database could not be filled, and is as it was: {cause}") from error
