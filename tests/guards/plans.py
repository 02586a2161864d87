"""How each database would read its tables for a statement, if they were large."""

import json
import re
from contextlib import closing, contextmanager
from typing import NamedTuple

import apsw
import psycopg

from leafpost.schema import metadata
from tests.guards.statistics import pretend_to_be_large


class Read(NamedTuple):
    table: str
    index: str | None
    by: tuple
    """The leading columns of the index that the statement gives a value or a bound for."""
    stops_early: bool
    """Rows come in the wanted order, and a limit ends the walk."""


@contextmanager
def planner_of(server):
    """A function from a statement to its reads."""
    if url := server.settings.database_url:
        with psycopg.connect(url) as database, database.transaction(force_rollback=True):
            pretend_to_be_large(database)
            yield _Postgresql(database).reads
    else:
        with sqlite_of(server) as database:
            yield lambda statement: list(_sqlite_reads(database, statement))


def sqlite_of(server):
    """It keeps no statistics, so a small database is planned as a large one is."""
    return closing(apsw.Connection(str(server.settings.data_folder / "leafpost.db")))


def sqlite_steps(database, statement):
    """Each step's parent and text."""
    values = statement.values | {name: json.dumps(list(statement.values[name])) for name in statement.lists}
    return [(step[1], step[3]) for step in database.execute(f"EXPLAIN QUERY PLAN {statement.sql}", values)]


def _sqlite_reads(database, statement):
    aliases = {alias: name for name, alias in re.findall(r"(\w+) AS (\w+)", statement.sql)}
    steps = sqlite_steps(database, statement)
    sorting = {parent for parent, text in steps if text.startswith("USE TEMP B-TREE")}
    has_limit = re.search(r"LIMIT (?!-1)", statement.sql) and -1 not in statement.values.values()
    begun = set()
    for parent, text in steps:
        step = re.match(r"(SCAN|SEARCH) (\w+)(?:.* INDEX (\w+))?[^(]*(?:\((.*)\))?", text)
        if step is None:
            continue
        way, name, index, condition = step.groups()
        table = name if name in metadata.tables else aliases.get(name)
        is_outermost = parent not in begun
        begun.add(parent)
        if table in metadata.tables:
            columns = re.findall(r"[a-z_]+", (condition or "").replace("rowid", "id"))
            is_an_end = way == "SEARCH" and re.search(rf"(min|max)\({name}\.\w+\)", statement.sql)
            stops_early = (is_an_end or has_limit) and is_outermost and parent not in sorting
            is_built_first = "AUTOMATIC" in text or "ANY(" in text
            yield Read(table, index, () if is_built_first else tuple(columns), bool(stops_early))


class _Postgresql:
    def __init__(self, database):
        self._database = psycopg.RawCursor(database)
        self._indexes = {
            index: (table, columns)
            for index, table, columns in database.execute(
                "SELECT indexrelid::regclass::text, indrelid::regclass::text, array("
                "SELECT pg_get_indexdef(indexrelid, n, true) FROM generate_series(1, indnkeyatts) AS n"
                ") FROM pg_index"
            )
        }

    def reads(self, statement):
        values = [statement.values[name] for name in statement.order]
        ((plans,),) = self._database.execute(f"EXPLAIN (FORMAT JSON) {statement.sql}", values)
        return list(self._reads(plans[0]["Plan"], stops_early=False))

    def _reads(self, node, stops_early):
        kind = node["Node Type"]
        if kind == "Seq Scan":
            yield Read(node["Relation Name"], None, (), stops_early)
        elif index := node.get("Index Name"):
            table, columns = self._indexes[index]
            # It takes a condition on any column of an index, but only the leading ones shorten the walk.
            condition = re.sub(r"\(\w+ IS NOT NULL\)", "", node.get("Index Cond", ""))
            given = re.findall(r'\("?(\w+)"? (?:[<=>@]|IS)', condition)
            leading = next((n for n, column in enumerate(columns) if column not in given), len(columns))
            yield Read(table, index, tuple(columns[:leading]), stops_early)
        passes_rows_on = kind in ("Nested Loop", "LockRows", "Result", "Subquery Scan", "Incremental Sort")
        for child in node.get("Plans", ()):
            is_driving = child["Parent Relationship"] in ("Outer", "Subquery")
            yield from self._reads(
                child, is_driving and (kind == "Limit" or (stops_early and passes_rows_on))
            )
