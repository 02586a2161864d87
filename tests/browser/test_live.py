import re

import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, expect_read, heading, notice, row, sign_in, source, titles, toast
from tests.browser.samples import GARDEN, fill_library
from tests.support.browser import PLAIN_HOST
from tests.support.client import eventually
from tests.support.servers import Process
from tests.support.site import item

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("host", ["127.0.0.1", PLAIN_HOST], ids=["secure-context", "plain-http"])
def test_two_tabs_stay_in_step(new_device, app, account, library, host):
    device = new_device(f"http://{host}:{app.port}", username=account.user["username"])
    first, second = device.open(), device.open()
    row(first, "Moss").click()
    expect_read(second, "Moss")
    expect(source(second, "Unread")).to_have_text("Unread 4")

    button(second, "Mark all as read").click()
    expect_read(first, "Acorns")
    button(toast(second), "Undo").click()
    expect_read(first, "Acorns", False)

    second.close()
    account.mark("Ferns", is_favorite=True)
    expect(row(first, "Ferns").get_by_role("img", name="Favourite")).to_be_visible()


def test_more_tabs_than_the_browser_has_connections(desktop, account, library):
    pages = [desktop.open() for _ in range(7)]
    row(pages[0], "Moss").click()
    for page in pages:
        expect_read(page, "Moss")


def test_a_server_that_is_down_shows_one_notice_and_is_caught_up_with(new_device, tmp_path, site):
    with Process(tmp_path / "data") as server:
        client = server.sign_in(server.add_user("me"))
        library = fill_library(client, site)
        device = new_device(server.origin, username="me")
        device.expect_failed_requests("ERR_")
        page = device.open()
        row(page, "Tides").click()
        eventually(lambda: client.titles(filter="read") == ["Tides"])

        server.stop()
        expect(notice(page)).to_contain_text("The server isn’t answering")
        for key in "snmnm":
            page.keyboard.press(key)
        expect(notice(page)).to_contain_text("Your changes are kept")
        expect(toast(page)).to_be_empty()

        server.start()
        site.publish(*GARDEN, item("Yew", hour=8), path="/garden", title="Garden")
        client.refresh(library.garden)
        client.mark("Acorns", is_read=True)
        expect(notice(page)).to_be_hidden()
        expect(button(page, "1 new")).to_be_visible()
        expect_read(page, "Acorns")
        eventually(lambda: client.titles(filter="unread") == ["Yew", "Ferns"])
        assert client.titles(filter="favorites") == ["Tides"]


def test_an_expired_session_returns_to_the_view_and_loses_no_action(device, account, library):
    device.expect_failed_requests("401|ERR_")
    address = f"/feed/{library.garden['id']}/{account.article('Moss')['id']}"
    page = device.open(address)
    page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    eventually(lambda: account.titles(filter="read") == ["Moss"])
    device.context.set_offline(True)
    button(page, "Add to favourites").last.click()
    device.context.clear_cookies()
    device.context.set_offline(False)

    expect(page.get_by_text("Your session has ended")).to_be_visible()
    page.reload()
    sign_in(page, account.user["username"])
    expect(heading(page, "Moss")).to_be_visible()
    expect(page).to_have_url(re.compile(f"{address}$"))
    eventually(lambda: account.titles(filter="favorites") == ["Moss"])


def test_a_session_ended_elsewhere_resumes_in_the_same_tab(desktop, account, library):
    desktop.expect_failed_requests("401")
    page = desktop.open("/all")
    titles(page).first.wait_for()
    account.data("/api/auth/logout-all", "POST")
    account.log_in(account.user["username"])
    account.mark("Ferns", is_read=True)

    sign_in(page, account.user["username"])
    expect_read(page, "Ferns")
    account.mark("Moss", is_read=True)
    expect_read(page, "Moss")
