"""What a database says of its own soundness."""

import re
from typing import NamedTuple

from sqlalchemy import text

from leafpost.infra.db.connection import Connection
from leafpost.infra.db.errors import DamagedDatabaseError
from leafpost.schema.search import INDEX_NAMES

_SQLITE_FAULTS = text("SELECT * FROM pragma_integrity_check(1000000) WHERE integrity_check != 'ok'")
_SQLITE_ORPHANS = text(
    "SELECT DISTINCT 'rows of ' || \"table\" || ' refer to missing rows of ' || parent"
    " FROM pragma_foreign_key_check"
)
_POSTGRESQL_FAULTS = text("""
    SELECT 'invalid index ' || relname FROM pg_index JOIN pg_class ON oid = indexrelid
    WHERE NOT indisvalid AND pg_table_is_visible(oid)
""")
_OF_AN_INDEX = re.compile(r"(?:missing from|entries in|invalid) index (\w+)$")


class Damage(NamedTuple):
    indexes: set[str]
    has_broken_search: bool
    other: list[str]
    """What cannot be made again from the rest, in the database's own words."""


def find_damage(connection: Connection) -> Damage:
    checks = (_SQLITE_FAULTS, _SQLITE_ORPHANS) if connection.dialect == "sqlite" else (_POSTGRESQL_FAULTS,)
    try:
        faults = [fault for check in checks for fault in connection.scalars(check)]
    except DamagedDatabaseError:
        faults = ["some of its pages cannot be read"]
    of_indexes = {fault: found[1] for fault in faults if (found := _OF_AN_INDEX.search(fault))}
    of_search = {fault for fault in faults if "fts5" in fault.lower() and INDEX_NAMES[0] in fault}
    other = [fault for fault in faults if fault not in of_indexes and fault not in of_search]
    indexes = set(of_indexes.values())
    # SQLite does not say which side is wrong. Rebuilding them all from a wrong table would hide the loss.
    if len(indexes) > 1 and connection.dialect == "sqlite":
        other.append("several indexes disagree with their tables")
    return Damage(indexes, bool(of_search), other)


def rebuild_index(connection: Connection, name: str) -> None:
    connection.run(text(f'REINDEX {"" if connection.dialect == "sqlite" else "INDEX "}"{name}"'))
