"""A copy of a database is another instance."""

from urllib.parse import urlsplit

import psycopg
import pytest

from tests.support.commands import leafpost
from tests.support.databases import POSTGRESQL, empty_database


def instances(valkey):
    return {key.split(":")[1] for key in valkey.client.scan_iter()}


def test_a_restored_database_does_not_meet_its_older_projection(valkey, tmp_path):
    old, new = ({"DATA_DIR": str(tmp_path / name), "VALKEY_URL": valkey.url} for name in ("old", "new"))
    file = str(tmp_path / "backup")
    assert [leafpost(old, *command)[0] for command in (["reproject"], ["backup", file], ["reproject"])] == [
        0
    ] * 3
    assert len(instances(valkey)) == 1

    assert [leafpost(new, *command)[0] for command in (["restore", file], ["reproject"])] == [0] * 2

    assert len(instances(valkey)) == 2


@pytest.mark.skipif(not POSTGRESQL, reason="PostgreSQL: TEST_POSTGRESQL_URL is not set")
def test_nor_does_a_copy_that_postgresql_made(valkey, tmp_path):
    settings = {"DATA_DIR": str(tmp_path / "data"), "VALKEY_URL": valkey.url}
    with empty_database("postgresql") as original, empty_database("postgresql") as copy:
        assert leafpost(settings | {"DATABASE_URL": original}, "reproject")[0] == 0
        source, target = (urlsplit(url).path[1:] for url in (original, copy))
        with psycopg.connect(POSTGRESQL, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {target}")
            admin.execute(f"CREATE DATABASE {target} TEMPLATE {source}")

        assert leafpost(settings | {"DATABASE_URL": copy}, "reproject")[0] == 0

    assert len(instances(valkey)) == 2
