"""One psycopg connection, set up for Leafpost.

Statements go through `psycopg.pq`, since a cursor costs more than the server needs for most of ours.
Those whose outcome nobody waits for travel with the next one.
"""

import itertools
import os
import select
import socket
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import msgspec
import psycopg
from psycopg import errors, pq
from psycopg.adapt import PyFormat, Transformer
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq.abc import PGresult
from psycopg.types.numeric import Int8BinaryDumper
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

from leafpost.infra.db.connection import Connection, Parameters
from leafpost.infra.db.errors import DuplicateError
from leafpost.infra.db.statements import Compiled, Compiler, Statement

# Unless the address says otherwise. The kernel alone would wait hours on a connection whose path is gone.
_TIME_OUTS = {
    "connect_timeout": 2,
    "keepalives_idle": 10,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 15_000,
}
_MOST_PREPARED = 200
_FAILED, _BINARY = pq.ExecStatus.FATAL_ERROR.value, pq.Format.BINARY.value

Driver = psycopg.Connection[tuple[Any, ...]]


def connect(url: str) -> Driver:
    address = make_conninfo(**_TIME_OUTS | conninfo_to_dict(url))  # type: ignore[arg-type]
    # When psycopg forgets what it has prepared, it makes the server forget ours too.
    driver = psycopg.connect(address, autocommit=True, client_encoding="utf8", prepare_threshold=None)
    # Compiling a query costs more than any of ours takes, and the indexes are mostly in memory.
    driver.execute("SET jit = off; SET random_page_cost = 1.1")
    return driver


def new_compiler() -> Compiler:
    return Compiler(PGDialect_psycopg(paramstyle="numeric_dollar"))  # type: ignore[no-untyped-call]


class _Command(NamedTuple):
    sql: str
    types: tuple[int, ...] | None = ()
    values: Sequence[Any] = ()
    formats: Sequence[int] | None = None
    with_id: Callable[[int], None] | None = None


class PostgresqlConnection(Connection):
    dialect = "postgresql"

    def __init__(self, driver: Driver, compiler: Compiler) -> None:
        super().__init__(compiler)
        self.driver = driver
        # One type for every size of number, or each mix of sizes would be prepared anew.
        driver.adapters.register_dumper(int, Int8BinaryDumper)
        self._adapter = Transformer(driver)
        self._pq = driver.pgconn
        # A descriptor of our own: libpq may close its one at any moment, and the number be used again.
        self._socket = socket.socket(fileno=os.dup(driver.fileno()))
        self._events = select.poll()
        self._events.register(self._socket, select.POLLIN)
        self._prepared: dict[tuple[Any, ...], bytes] = {}
        self._numbers = itertools.count()
        self._unsent: list[_Command] = []
        self._may_hold_back = False

    def hang_up(self) -> None:
        """From any thread. Whatever waits on this connection fails."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.driver.close()
        self._socket.close()

    def is_usable(self) -> bool:
        """An idle connection has something to read only when the server has hung up."""
        return not self.driver.closed and not self._events.poll(0)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._unsent, self._may_hold_back = [_Command("BEGIN")], True
        try:
            yield
            if self._send(_Command("COMMIT"))[-1].command_status != b"COMMIT":
                raise RuntimeError("A write went on after one of its statements had failed.")
        finally:
            self._unsent, self._may_hold_back = [], False
            if self._pq.transaction_status != pq.TransactionStatus.IDLE:
                with suppress(psycopg.Error):  # A connection that is lost takes its transaction along.
                    self._send(_Command("ROLLBACK"))

    def insert_soon(self, statement: Statement, row: Parameters, with_id: Callable[[int], None]) -> None:
        self._unsent.append(self._command(self._compile(statement), row)._replace(with_id=with_id))
        if not self._may_hold_back:
            self._send()

    def _fetch(self, compiled: Compiled, parameters: dict[str, Any]) -> Sequence[Sequence[Any]]:
        return self._rows(self._send(self._command(compiled, parameters))[-1])

    def _change(self, compiled: Compiled, parameters: dict[str, Any]) -> int:
        return self._send(self._command(compiled, parameters))[-1].command_tuples or 0

    def _each(self, compiled: Compiled, rows: Sequence[Parameters]) -> Iterable[Sequence[Any]]:
        self._unsent += [self._command(compiled, row) for row in rows]
        if " RETURNING " in compiled.sql:
            return [row for result in self._send()[-len(rows) :] for row in self._rows(result)]
        if not self._may_hold_back:
            self._send()
        return ()

    def _command(self, compiled: Compiled, parameters: Parameters) -> _Command:
        named = {**compiled.literals, **parameters}
        for name in compiled.lists:
            named[name] = _array(named[name])
        given = [named[name] for name in compiled.order]
        values = self._adapter.dump_sequence(given, [PyFormat.AUTO] * len(given))
        return _Command(compiled.sql, self._adapter.types, values, self._adapter.formats)

    def _rows(self, result: PGresult) -> list[tuple[Any, ...]]:
        self._adapter.set_pgresult(result)
        rows = self._adapter.load_rows(0, result.ntuples, tuple)
        self._adapter.set_pgresult(None)
        return rows

    def _send(self, *more: _Command) -> list[PGresult]:
        """All that is unsent, in one round trip. Returns each command's result."""
        commands, self._unsent = [*self._unsent, *more], []
        try:
            results, failure = self._exchange(commands)
        except BaseException:
            self.hang_up()  # It may be in the middle of an answer.
            raise
        if failure:
            error = errors.error_from_result(failure)
            raise DuplicateError if isinstance(error, errors.UniqueViolation) else error
        for command, result in zip(commands, results, strict=True):
            if command.with_id:
                command.with_id(self._rows(result)[0][0])
        return results

    def _exchange(self, commands: list[_Command]) -> tuple[list[PGresult], PGresult | None]:
        if len(self._prepared) > _MOST_PREPARED and self._pq.transaction_status == pq.TransactionStatus.IDLE:
            self._prepared.clear()
            self._pq.exec_(b"DEALLOCATE ALL")
        self._pq.enter_pipeline_mode()
        # For each result to come: the statement that it prepares, or None for a command's own.
        expected: list[tuple[Any, ...] | None] = []
        for command in commands:
            if (name := self._prepared.get(key := command[:2])) is None:
                name = self._prepared[key] = b"leafpost_%d" % next(self._numbers)
                self._pq.send_prepare(name, command.sql.encode(), command.types)
                expected.append(key)
            self._pq.send_query_prepared(name, command.values, command.formats, _BINARY)
            expected.append(None)
        self._pq.pipeline_sync()

        results, failure = [], None
        for prepared in expected:
            result = self._next_result()
            self._pq.get_result()  # The None that follows each.
            if result.status == _FAILED:
                failure = failure or result
            if prepared is None:
                results.append(result)
            elif failure:  # After a failure, the server passes over the rest.
                del self._prepared[prepared]
        self._next_result()
        self._pq.exit_pipeline_mode()
        return results, failure

    def _next_result(self) -> PGresult:
        while self._pq.is_busy():
            if self._pq.flush():
                self._events.modify(self._socket, select.POLLIN | select.POLLOUT)
                self._events.poll()
                self._events.modify(self._socket, select.POLLIN)
            elif self._pq.is_busy():  # Flushing also reads.
                self._events.poll()
            self._pq.consume_input()
        if (result := self._pq.get_result()) is None:
            raise psycopg.OperationalError("The connection was lost.")
        return result


def _array(values: list[Any]) -> list[Any] | str:
    """psycopg goes through a list in Python. Numbers are spelled the same in JSON and in an array."""
    if values and isinstance(values[0], int):
        return f"{{{msgspec.json.encode(values).decode()[1:-1]}}}"
    return values
