import pytest

from tests.support.notices import DESTINATIONS
from tests.support.servers import server_on


@pytest.fixture(scope="session")
def server(database_kind, tmp_path_factory):
    """Apart from the other tests' server, since these turn its clock by days."""
    with server_on(database_kind, tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture
def client(client):
    """Leaves no destination behind for a later test's delivery to try."""
    yield client
    for destination in client.get(DESTINATIONS).json().get("data", []):
        client.delete(f"{DESTINATIONS}/{destination['id']}")
