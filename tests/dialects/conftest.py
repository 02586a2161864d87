import pytest

from tests.support.apps import Apps


@pytest.fixture
def apps(server, client):
    return Apps(server, client)
