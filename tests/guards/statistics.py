"""Tells PostgreSQL's planner, for one transaction, that the tables are those of a very large instance."""

from sqlalchemy import Boolean

from leafpost.schema import metadata
from leafpost.schema.search import INDEX_NAMES
from tests.guards.allowed_scans import SMALL_TABLES

_ROWS = {"users": 10**5, "subscriptions": 10**7, "articles": 10**7, "bodies": 10**7, "links": 10**8}
_USUALLY = 10**6
_FEW_VALUES = ("status", "kind", "form", "channel", "digest_frequency", "error_code")

_COLUMN = """
    INSERT INTO pg_statistic
    SELECT attrelid, attnum, false, %(nulls)s, 8, %(distinct)s,
           %(kind)s, 0, 0, 0, 0, %(operator)s, 0, 0, 0, 0, 0, 0, 0, 0, 0,
           %(shares)s::real[], NULL, NULL, NULL, NULL,
           array_in(%(values)s::text::cstring, 'bool'::regtype, -1), NULL, NULL, NULL, NULL
    FROM pg_attribute WHERE attrelid = %(table)s::regclass AND attname = %(column)s
"""
_SIZE = """
    UPDATE pg_class SET relpages = greatest(pg_relation_size(oid) / 8192, 1), reltuples = %(rows)s
    WHERE oid = %(table)s::regclass
    OR oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = %(table)s::regclass)
"""
_MOST_COMMON_VALUES, _BOOLEANS_ARE_EQUAL = 1, 91


def pretend_to_be_large(database):
    # With no histograms, any bound is taken to keep a third of the rows, and reading them all looks cheap.
    for way in ("seqscan", "hashjoin", "mergejoin"):
        database.execute(f"SET LOCAL enable_{way} = off")
    database.execute("SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL jit = off")
    database.execute("SET LOCAL random_page_cost = 1.1; SET LOCAL session_replication_role = replica")
    tables = list(metadata.tables.values())
    for table in tables:
        _give_a_page(database, table)
    database.execute("DELETE FROM pg_statistic WHERE starelid = ANY(%s::regclass[])", [list(metadata.tables)])
    with database.cursor() as cursor:
        cursor.executemany(
            _SIZE, [{"table": name, "rows": _rows(name)} for name in (*metadata.tables, *INDEX_NAMES)]
        )
        cursor.executemany(_COLUMN, [_statistics(column) for table in tables for column in table.c])


def _rows(table_name):
    return 100 if table_name in SMALL_TABLES else _ROWS.get(table_name, _USUALLY)


def _give_a_page(database, table):
    """The planner believes no count of rows for a file that is empty."""
    needed = [column for column in table.c if not column.nullable]
    names, zeros = ", ".join(f'"{column.name}"' for column in needed), ", ".join("'0'" for _ in needed)
    database.execute(f"INSERT INTO {table.name} ({names}) VALUES ({zeros}) ON CONFLICT DO NOTHING")


def _statistics(column):
    targets = [key.column.table.name for key in column.foreign_keys]
    targets += {"user_id": ["users"], "owner_id": ["users"], "category_id": ["categories"]}.get(
        column.name, []
    )
    distinct = 4 if column.name in _FEW_VALUES else min(map(_rows, [column.table.name, *targets]))
    figures = {"table": column.table.name, "column": column.name, "nulls": 0.5 if column.nullable else 0.0}
    if isinstance(column.type, Boolean):
        # Half is read. Every other flag mostly has its default.
        usual = 0.5 if column.name == "is_read" else 0.99
        values = "{t,f}" if str(column.server_default.arg) == "true" else "{f,t}"
        common = {"kind": _MOST_COMMON_VALUES, "operator": _BOOLEANS_ARE_EQUAL, "values": values}
        return figures | common | {"distinct": 2, "shares": [usual, 1 - usual]}
    return figures | {"distinct": distinct, "kind": 0, "operator": 0, "values": None, "shares": None}
