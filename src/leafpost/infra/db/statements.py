"""SQLAlchemy builds and compiles statements; the drivers run them.

Going through SQLAlchemy's own `execute` costs several times what SQLite needs for a page of
articles. A statement that is kept (in a module or by `functools.cache`) is compiled only once.
"""

from collections import namedtuple
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy import (
    BigInteger,
    BindParameter,
    Boolean,
    ClauseElement,
    ColumnElement,
    Dialect,
    Join,
    bindparam,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class PerDialect:
    """A statement that the two databases spell differently."""

    def __init__(self, *, sqlite: ClauseElement, postgresql: ClauseElement) -> None:
        self.by_name = {"sqlite": sqlite, "postgresql": postgresql}


Statement = ClauseElement | PerDialect


def upsert(build: Callable[[Any], ClauseElement]) -> PerDialect:
    """`build` is given the `insert` that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return PerDialect(sqlite=build(sqlite.insert), postgresql=build(postgresql.insert))


def bound(*names: str) -> dict[str, BindParameter[Any]]:
    """For `values()`: each column takes the parameter of its own name."""
    return {name: bindparam(name) for name in names}


class _Among(FunctionElement[bool]):
    type = Boolean()
    inherit_cache = True


def among(column: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    """`column IN (...)` for a list parameter, in SQL that is the same for any length of list."""
    of = BigInteger() if column.type.python_type is int else column.type
    return _Among(column, bindparam(parameter, type_=postgresql.ARRAY(of))).as_comparison(1, 2)


@compiles(_Among, "sqlite")
def _among_on_sqlite(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    return f"({column} IN (SELECT value FROM json_each({values})))"


@compiles(_Among, "postgresql")
def _among_on_postgresql(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    # The subquery hides the list's length, or the statement would be planned anew for every short one.
    return f"({column} = ANY((SELECT {values})::{values.rpartition('::')[2]}))"


class DrivenJoin(Join):
    """An inner join that SQLite must drive from its left side."""

    inherit_cache = True


@compiles(DrivenJoin, "sqlite")
def _driven_join_on_sqlite(element: DrivenJoin, compiler: SQLCompiler, **options: Any) -> str:
    joined: str = compiler.visit_join(element, **options)  # type: ignore[no-untyped-call]
    left, _, right = joined.rpartition(" JOIN ")
    return f"{left} CROSS JOIN {right}"


class Compiled(NamedTuple):
    sql: str
    literals: dict[str, Any]
    lists: set[str]
    order: Sequence[str]
    """Of the parameters, where they go by position."""
    make_row: Callable[[Any], Any]


class Compiler:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._compiled: WeakKeyDictionary[Statement, Compiled] = WeakKeyDictionary()

    def __call__(self, statement: Statement) -> Compiled:
        compiled = self._compiled.get(statement)
        if compiled is None:
            compiled = self._compiled[statement] = self._compile(statement)
        return compiled

    def _compile(self, statement: Statement) -> Compiled:
        clause = statement.by_name[self._dialect.name] if isinstance(statement, PerDialect) else statement
        compiled = clause.compile(dialect=self._dialect)
        assert isinstance(compiled, SQLCompiler)
        parameters = compiled.bind_names.items()
        names = list(getattr(clause, "exported_columns", {}).keys())
        row = namedtuple("Row", names, rename=True)  # type: ignore[misc]
        return Compiled(
            compiled.string,
            {name: parameter.value for parameter, name in parameters if not parameter.required},
            {name for parameter, name in parameters if isinstance(parameter.type, postgresql.ARRAY)},
            compiled.positiontup or (),
            partial(tuple.__new__, row),
        )
