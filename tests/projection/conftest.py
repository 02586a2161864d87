import pytest

from tests.support.valkey import ValkeyServer


@pytest.fixture
def valkey(tmp_path):
    with ValkeyServer(tmp_path / "valkey") as running:
        yield running


@pytest.fixture
def start_node(valkey, start_server):
    return lambda **settings: start_server(VALKEY_URL=valkey.url, **settings)
