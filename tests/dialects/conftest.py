import pytest

from tests.support.apps import Apps
from tests.support.shelves import stock


@pytest.fixture
def apps(server, client):
    return Apps(server, client)


@pytest.fixture
def shelves(client, site):
    return stock(client, site)
