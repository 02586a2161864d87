"""Every statement that a server runs, and for whom."""

import asyncio
import sys
import threading
import traceback
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from leafpost.infra.db import Connection
from leafpost.infra.db.postgresql_connection import PostgresqlConnection
from leafpost.infra.db.sqlite_connection import SqliteConnection
from leafpost.infra.tasks import Tasks

# How often these ask is a matter of time, so they belong to nobody's count.
_BY_A_TIMER = {
    "Batcher._store_batch",
    "Leases._keep_renewing",
    "Lists.await_page",
    "Together._answer_waiting",
}


class Statement(NamedTuple):
    origin: str
    """The function that ran it, such as `sweeping.Sweeping.unsubscribed`."""
    sql: str
    values: dict
    lists: set
    order: list


class Recorder:
    """The tasks that the server has when this is made are its background."""

    def __init__(self, server, monkeypatch):
        self.statements = {}
        self._counted = []
        self._started = []
        self._thread = threading.local()
        self._server = server
        self._background = server.run(_other_tasks())
        self._loop = next(iter(self._background)).get_loop()
        for way in {"read", "scan", "write", "write_bulk", "write_patiently"} & vars(
            type(server.features.db)
        ).keys():
            monkeypatch.setattr(server.features.db, way, self._following(getattr(server.features.db, way)))
        for way in ("all", "scalars", "scalar", "run", "run_each"):
            monkeypatch.setattr(Connection, way, self._noting(getattr(Connection, way)))
        monkeypatch.setattr(SqliteConnection, "insert_each", self._noting(SqliteConnection.insert_each))
        monkeypatch.setattr(PostgresqlConnection, "insert_soon", Connection.insert_soon)
        monkeypatch.setattr(Tasks, "start", self._keeping(Tasks.start))

    @contextmanager
    def counting(self):
        """Gives a list of the statements run meanwhile, with those of the jobs that were started."""
        self._settle()
        self._counted = counted = []
        yield counted
        self._settle()
        self._counted = []

    def _settle(self):
        while self._started:
            self._server.run(asyncio.wait([self._started.pop()]))

    def _keeping(self, start):
        def keep(tasks, work):
            task = start(tasks, work)
            if task.get_loop() is self._loop:  # Other tests' servers may still be running.
                self._started.append(task)
            return task

        return keep

    def _following(self, way):
        def follow(work, *arguments):
            callers = {frame.f_code.co_qualname for frame, _ in traceback.walk_stack(sys._getframe())}
            is_background = asyncio.current_task() in self._background or callers & _BY_A_TIMER
            counted = [] if is_background else self._counted

            def followed(connection, *given):
                self._thread.counted = counted
                try:
                    return work(connection, *given)
                finally:
                    del self._thread.counted

            return way(followed, *arguments)

        return follow

    def _noting(self, way):
        def note(connection, statement, /, *rows, **values):
            # A statement that is sent once for a list of rows counts once.
            if hasattr(self._thread, "counted") and rows != ([],):
                compiled = connection._compile(statement)
                given = compiled.literals | dict(rows[0][0] if rows else values)
                noted = Statement(_origin(), compiled.sql, given, compiled.lists, compiled.order)
                self._thread.counted.append(noted)
                self.statements.setdefault((noted.origin, noted.sql), noted)
            return way(connection, statement, *rows, **values)

        return note


async def _other_tasks():
    return asyncio.all_tasks()


def _origin():
    frame = sys._getframe(2)
    while Path(frame.f_code.co_filename).name in ("connection.py", "sqlite_writer.py"):
        frame = frame.f_back
    return f"{Path(frame.f_code.co_filename).stem}.{frame.f_code.co_qualname.partition('.<')[0]}"
