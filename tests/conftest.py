import pytest

from tests.support.shared import SHARED


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public test files are not in ../shared")
    return SHARED


@pytest.fixture
def anyio_backend():
    return "asyncio"
