"""Reading and writing whole tables, in one long transaction and in flat memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from leafpost.infra.db.whole.copier import Copier
from leafpost.infra.db.whole.sqlite import SqliteCopier

__all__ = ["Copier", "copier_over", "snapshot"]


@contextmanager
def snapshot(target: Path | str) -> Iterator[Copier]:
    """The database as it was at one moment. Writers do not wait for it."""
    if isinstance(target, Path):
        reading = SqliteCopier.snapshot(target)
    else:
        from leafpost.infra.db.whole.postgresql import PostgresqlCopier

        reading = PostgresqlCopier.snapshot(target)
    with reading as copier:
        yield copier


def copier_over(dialect: str, driver: Any) -> Copier:
    if dialect == "sqlite":
        return SqliteCopier(driver)
    from leafpost.infra.db.whole.postgresql import PostgresqlCopier

    return PostgresqlCopier(driver)
