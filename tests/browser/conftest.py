import itertools
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.devices import Device
from tests.browser.samples import fill_library
from tests.browser.websites import FormServer
from tests.support.browser import chromium
from tests.support.client import PASSWORD, Client
from tests.support.servers import ONE_LASTING_PARSER, Process
from tests.support.site import Site
from tests.support.smtp import SmtpServer

expect.set_options(timeout=15_000)
_names = (f"reader{number}" for number in itertools.count(1))


# Not for the whole session: Playwright's event loop would get in the way of the async tests.
@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Browser: chromium is not installed")
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def app(browser, tmp_path_factory):
    """A server shared by the tests that neither stop it nor need it new."""
    folder = tmp_path_factory.mktemp("browser") / "data"
    with Process(folder, REGISTRATION_ENABLED="true", **ONE_LASTING_PARSER) as running:
        yield running


@pytest.fixture
def account(app):
    """The API client of a new user: their other device."""
    name, client = next(_names), Client(app.origin)
    client.take_csrf_token()
    client.data("/api/auth/register", "POST", {"username": name, "password": PASSWORD})
    client.log_in(name)
    yield client
    client.close()


@pytest.fixture
def library(account, site):
    return fill_library(account, site)


@pytest.fixture
def new_device(browser):
    """Makes browser profiles. A console error or a policy violation in any of them fails the test."""
    devices = []

    def make(origin, **options):
        devices.append(Device(browser, origin, **options))
        return devices[-1]

    yield make
    assert [problem for device in devices for problem in device.close()] == []


@pytest.fixture
def desktop(new_device, app, account):
    return new_device(app.origin, username=account.user["username"])


@pytest.fixture
def intercepted(new_device, app, account):
    """A desktop whose requests a test can answer. A service worker would hide some of them."""
    return new_device(app.origin, username=account.user["username"], service_workers="block")


@pytest.fixture
def phone(new_device, app, account):
    return new_device(app.origin, username=account.user["username"], is_phone=True)


@pytest.fixture(params=["desktop", "phone"])
def device(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="package")
def form_server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    with SmtpServer() as smtp, Site() as website, FormServer(folder, smtp, website) as running:
        yield running


@pytest.fixture
def forms(form_server):
    """The server with website forms, with no submissions yet."""
    form_server.empty()
    return form_server
