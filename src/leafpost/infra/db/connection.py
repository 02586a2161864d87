"""What a feature's SQL functions are handed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from leafpost.infra.db.statements import Compiled, Compiler, Statement

# A named tuple of the selected columns. Booleans come back from SQLite as 0 and 1.
Row = Any
Parameters = Mapping[str, Any]


class Connection(ABC):
    dialect: ClassVar[str]

    def __init__(self, compiler: Compiler) -> None:
        self._compile = compiler
        self.after_commit: list[Callable[[], None]] = []
        """Called on the event loop once this transaction is on disk."""
        self.locked_users: set[int] = set()

    def all(self, statement: Statement, /, **parameters: Any) -> list[Row]:
        compiled = self._compile(statement)
        return list(map(compiled.make_row, self._fetch(compiled, parameters)))

    def first(self, statement: Statement, /, **parameters: Any) -> Row | None:
        rows = self.all(statement, **parameters)
        return rows[0] if rows else None

    def scalars(self, statement: Statement, /, **parameters: Any) -> list[Any]:
        return [row[0] for row in self._fetch(self._compile(statement), parameters)]

    def scalar(self, statement: Statement, /, **parameters: Any) -> Any:
        rows = self._fetch(self._compile(statement), parameters)
        return rows[0][0] if rows else None

    def run(self, statement: Statement, /, **parameters: Any) -> int:
        """Run a write, and return how many rows it changed."""
        return self._change(self._compile(statement), parameters)

    def run_each(self, statement: Statement, rows: Sequence[Parameters]) -> list[Any]:
        """Run a write once for each row, and return the first column of what it returns, in order.

        If it returns nothing, its failure may only show at the transaction's next statement.
        """
        if not rows:
            return []
        return [row[0] for row in self._each(self._compile(statement), rows)]

    def insert_each(self, statement: Statement, rows: Sequence[Parameters]) -> list[int]:
        """As `run_each`, for a plain insert that returns the ids that it draws."""
        return self.run_each(statement, rows)

    def insert_soon(self, statement: Statement, row: Parameters, with_id: Callable[[int], None]) -> None:
        """As `insert_each`, for a row whose id is not needed until the transaction ends."""
        with_id(*self.insert_each(statement, [row]))

    def run_each_later(self, statement: Statement, rows: Sequence[Parameters]) -> None:
        """As `run_each`, but it may wait until just before the commit. Such calls keep their order."""
        self.run_each(statement, rows)

    def take_callbacks(self) -> list[Callable[[], None]]:
        """End a piece of work: hand over its callbacks and forget its locks."""
        callbacks, self.after_commit, self.locked_users = self.after_commit, [], set()
        return callbacks

    @abstractmethod
    def _fetch(self, compiled: Compiled, parameters: dict[str, Any]) -> Sequence[Sequence[Any]]: ...

    @abstractmethod
    def _change(self, compiled: Compiled, parameters: dict[str, Any]) -> int: ...

    @abstractmethod
    def _each(self, compiled: Compiled, rows: Sequence[Parameters]) -> Iterable[Sequence[Any]]: ...
