import subprocess
import sys
from importlib.resources import files

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect

from leafpost.domain.errors import SetupError
from leafpost.infra.db.migrate import exclusively, upgrade
from leafpost.infra.db.opening import open_database
from leafpost.schema import REVISION, metadata

pytestmark = pytest.mark.anyio

INDEXES = {
    "sqlite": "SELECT name, iif(type = 'index', sql, instr(sql, 'AUTOINCREMENT') > 0) FROM sqlite_master",
    "postgresql": "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'",
}
OPEN_WHEN_TOLD = """
import asyncio, pathlib, sys
import leafpost.infra.db.migrate, leafpost.infra.db.postgresql
from leafpost.infra.db.opening import open_database
from leafpost.infra.signing_keys import signing_key

async def main(target):
    print(flush=True)
    sys.stdin.readline()
    db = open_database(target if "://" in target else pathlib.Path(target))
    print((await signing_key(db, "images")).hex())
    await db.close()

asyncio.run(main(sys.argv[1]))
"""


def run(target, sql):
    with exclusively(target) as connection:
        result = connection.exec_driver_sql(sql)
        return result.all() if result.returns_rows else None


def test_the_known_revision_is_the_newest():
    assert ScriptDirectory(str(files("leafpost.schema") / "migrations")).get_heads() == [REVISION]


def test_the_migrations_make_the_tables(target, database_kind):
    upgrade(target)
    options = {"include_name": lambda name, kind, _: kind != "table" or not name.startswith("search_index")}

    def details():
        """Alembic compares neither the conditions of indexes nor how ids are drawn, and defaults badly."""
        columns = inspect(connection).get_columns
        defaults = {
            (table, column["name"]): column["default"]
            for table in metadata.tables
            for column in columns(table)
        }
        return defaults, sorted(connection.exec_driver_sql(INDEXES[database_kind]))

    with exclusively(target) as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        migrated = details()
        metadata.drop_all(connection)
        metadata.create_all(connection)
        assert migrated == details()


async def test_a_newer_database_is_left_alone(target):
    upgrade(target)
    run(target, "UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(SetupError, match="written by a newer Leafpost"):
        open_database(target)

    assert run(target, "SELECT version_num FROM alembic_version") == [("9999",)]


async def test_a_migration_that_fails_changes_nothing(target):
    run(target, "CREATE TABLE links (theirs text)")

    with pytest.raises(SetupError, match=r"nothing was changed: .*links.* already exists"):
        open_database(target)

    with exclusively(target) as connection:
        assert inspect(connection).get_table_names() == ["links"]


def test_processes_that_start_together_migrate_once(target):
    command = [sys.executable, "-c", OPEN_WHEN_TOLD, str(target)]
    processes = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(3)]
    for process in processes:
        process.stdout.readline()

    for process in processes:
        process.stdin.close()
    keys = {process.stdout.read() for process in processes}

    assert ([process.wait() for process in processes], len(keys)) == ([0, 0, 0], 1)
    assert run(target, "SELECT version_num FROM alembic_version") == [(REVISION,)]
