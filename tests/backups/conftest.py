import pytest

from tests.support.databases import POSTGRESQL, empty_database
from tests.support.instances import Instance


@pytest.fixture
def instance(database_url, tmp_path):
    return Instance(tmp_path / "data", database_url)


@pytest.fixture
def other_kind(database_kind, tmp_path):
    """An empty instance on the other database, where there are two."""
    with empty_database("postgresql" if database_kind == "sqlite" and POSTGRESQL else "sqlite") as url:
        yield Instance(tmp_path / "other-kind", url)


@pytest.fixture(scope="session")
def backed_up(tmp_path_factory):
    """A full instance on SQLite, and its backup."""
    folder = tmp_path_factory.mktemp("backed-up")
    source = Instance(folder / "data").fill()
    source.succeed("backup", folder / "backup")
    return source, folder / "backup"
