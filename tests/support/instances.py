"""An instance with no server, whose every table is filled from the schema alone."""

import asyncio
import shutil
from contextlib import closing
from importlib.resources import files

from sqlalchemy import Boolean, Float, Integer, LargeBinary, String, insert, inspect, select, text, update

from leafpost.app.storage import create_data_folder, database_of, keyset_of
from leafpost.config import load_settings
from leafpost.features.backups.tables import TRANSIENT
from leafpost.formats.bodies import pack_body
from leafpost.infra.crypto.packer import KeysetPacker
from leafpost.infra.crypto.rotation import sealed_columns
from leafpost.infra.db.migrate import exclusively
from leafpost.infra.db.opening import open_database
from leafpost.schema import REVISION, metadata
from leafpost.schema.columns import is_sealed
from tests.support.commands import leafpost

# Each kind of column, by the row's number. A new kind fails the tests until it is here.
_VALUES = {
    Boolean: lambda n: n % 2 == 0,
    Float: lambda n: n / 3,
    Integer: lambda n: n - 2**63 if n % 2 else 2**63 - n,
    String: lambda n: f"{n} é𝄞\t\\N\r\n'\"",
    LargeBinary: lambda n: pack_body(f"<p>{n}</p>")[1],
}
# The Packer fills the first. The others tell of running processes, and are left out of a backup.
_NOT_FILLED = ("sealing", *TRANSIENT)

_LATER_SCHEMA = """
from leafpost.schema.columns import string

REVISION = "later"
metadata.tables["saved_searches"].append_column(string("added"))
"""
_LATER_MIGRATION = f"""
import os

from alembic import op

revision, down_revision = "later", "{REVISION}"


def upgrade():
    op.execute("ALTER TABLE saved_searches ADD COLUMN added TEXT")
    op.execute("UPDATE saved_searches SET added = q")
    if os.environ.get("DIES_IN_MIGRATION"):
        os.kill(os.getpid(), 9)
"""


def later_release(folder):
    """The setting under which a command runs a copy of Leafpost with one more migration."""
    later = folder / "later/leafpost"
    shutil.copytree(files("leafpost"), later, ignore=shutil.ignore_patterns("static"))
    (later / "schema/migrations/versions/later.py").write_text(_LATER_MIGRATION)
    with (later / "schema/__init__.py").open("a") as schema:
        schema.write(_LATER_SCHEMA)
    return {"PYTHONPATH": str(later.parent)}


class Instance:
    def __init__(self, folder, url="", **more):
        self.folder = folder
        self.settings = {"DATA_DIR": str(folder), "DATABASE_URL": url, **more}
        loaded = load_settings(environment=self.settings)
        create_data_folder(loaded)
        self.database, self.keyset = database_of(loaded), keyset_of(loaded)
        self.packer = KeysetPacker(self.keyset)

    def with_keyset(self, keyset):
        """Another node, which shares the database and, if that is PostgreSQL, no disk."""
        url = self.settings["DATABASE_URL"]
        return Instance(self.folder / "other" if url else self.folder, url, KEYSET=keyset)

    def run(self, *arguments):
        return leafpost(self.settings, *map(str, arguments))

    def succeed(self, *arguments):
        code, output = self.run(*arguments)
        assert code == 0, output
        return output

    def write(self, work):
        async def run():
            db = open_database(self.database)
            try:
                return await db.write(work)
            finally:
                await db.close()

        return asyncio.run(run())

    def execute(self, statement):
        return self.write(lambda connection: connection.run(statement))

    def fill(self):
        """Three rows in every table. The first has a null wherever it may."""

        def fill(connection):
            for table in metadata.sorted_tables:
                for n in (1, 2, 3) if table.name not in _NOT_FILLED else ():
                    row = {c.name: _value(c, n) for c in table.c if c is not table.autoincrement_column}
                    key = connection.scalar(insert(table).values(row).returning(*table.primary_key))
                    for column in filter(is_sealed, table.c):
                        if row[column.name]:
                            sealed = self.packer.pack(connection, column, key, f"{column} {n}".encode())
                            (own,) = table.primary_key
                            connection.run(update(table).where(own == key).values({column: sealed}))

        self.write(fill)
        return self

    def contents(self):
        """Of every table that the database itself lists, but the search index."""
        with exclusively(self.database) as connection:
            names = [name for name in inspect(connection).get_table_names() if "search_index" not in name]
            return {name: _rows(connection, name) for name in names}

    def sealed_values(self):
        with exclusively(self.database) as connection:
            return {
                (column, key): value
                for column in sealed_columns()
                for key, value in connection.execute(select(*column.table.primary_key, column))
                if value
            }

    def secrets(self):
        return {place: self.packer.unpack(*place, value) for place, value in self.sealed_values().items()}


def _rows(connection, name):
    with closing(connection.execute(text(f'SELECT * FROM "{name}"'))) as result:
        return {frozenset(row.items()) for row in result.mappings()}


def _value(column, n):
    if column.nullable and n == 1:
        return None
    for reference in column.foreign_keys:
        return n if isinstance(column.type, Integer) else _value(reference.column, n)
    if column.name in ("lease_holder", "lease_until"):
        return None if column.nullable else 0
    (make,) = [make for kind, make in _VALUES.items() if isinstance(column.type, kind)]
    return make(n)
