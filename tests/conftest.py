import gc
import os
from collections import Counter
from contextlib import ExitStack
from functools import partial

import pytest

from leafpost.app import features
from leafpost.infra.crypto import Passwords
from tests.support.databases import POSTGRESQL, empty_database
from tests.support.servers import Server, server_on
from tests.support.shared import SHARED
from tests.support.site import Site


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public test files are not in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def cheap_passwords():
    """For servers in this process, which sign in thousands of users. Real processes keep the real cost."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(features, "Passwords", partial(Passwords, memory_kib=64))
        yield


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def database_kind(request):
    if request.param == "postgresql" and not POSTGRESQL:
        pytest.skip("PostgreSQL: TEST_POSTGRESQL_URL is not set")
    return request.param


@pytest.fixture
def database_url(database_kind):
    with empty_database(database_kind) as url:
        yield url


@pytest.fixture(scope="session")
def server(database_kind, tmp_path_factory):
    """Shared by the tests that keep to users and sites of their own."""
    with server_on(database_kind, tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture
def start_server(database_url, tmp_path):
    """For tests that need their own settings, clock or database. Several share one database."""
    with ExitStack() as stack:

        def start(**settings):
            running = Server(tmp_path / "data", DATABASE_URL=database_url, **settings)
            stack.callback(running.stop)
            return running

        yield start


@pytest.fixture
def client(server):
    signed_in = server.sign_in()
    yield signed_in
    signed_in.close()


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def other_site():
    with Site() as running:
        yield running


def pytest_collection_finish():
    # Or each full collection would walk through every test and library.
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(
        report.longrepr[2].removeprefix("Skipped: ") for report in terminalreporter.stats.get("skipped", [])
    )
    for reason, count in reasons.items():
        terminalreporter.write_line(f"Left out {count} tests. {reason}", yellow=True)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("TEST_NOTHING_LEFT_OUT") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
