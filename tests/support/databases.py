"""An empty database of either kind."""

import os
import secrets
from contextlib import contextmanager
from urllib.parse import urlsplit

# A server on which the tests may create databases.
POSTGRESQL = os.environ.get("TEST_POSTGRESQL_URL")


@contextmanager
def empty_database(kind):
    """Its DATABASE_URL, which for SQLite is empty."""
    if kind == "sqlite":
        yield ""
        return
    import psycopg

    name = f"leafpost_test_{secrets.token_hex(6)}"
    with psycopg.connect(POSTGRESQL, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(POSTGRESQL)._replace(path=f"/{name}").geturl()
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
