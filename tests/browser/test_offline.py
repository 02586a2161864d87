import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import leafpost
from tests.browser.devices import (
    button,
    expect_read,
    heading,
    notice,
    row,
    sign_in,
    stored,
    titles,
    toast,
    wait_until_stored,
)
from tests.browser.samples import NEWEST_FIRST
from tests.support.browser import PLAIN_HOST
from tests.support.client import eventually
from tests.support.servers import Process

pytestmark = pytest.mark.browser


def open_with_copy(device, path="/unread"):
    page = device.open(path)
    wait_until_stored(page, "<p>A hawthorn", '"title":"Acorns"', "/api/images?url=")
    eventually(lambda: re.search(r'"http://[^"]*/api/images', stored(page)))
    return page


def test_go_offline_read_mark_and_come_back(device, account, library):
    device.expect_failed_requests("ERR_")
    page = open_with_copy(device)
    device.context.new_cdp_session(page).send("Network.clearBrowserCache")
    device.context.set_offline(True)
    page.reload()
    expect(notice(page)).to_be_visible()
    expect(titles(page)).to_have_text(NEWEST_FIRST)

    row(page, "Moss").click()
    expect(page.locator(".prose img")).to_have_js_property("naturalWidth", 1)
    button(page, "Add to favourites").last.click()
    button(page, "Next article").click()
    expect(page.locator(".prose")).to_contain_text("A hawthorn boundary")
    page.goto("/unread")
    expect(titles(page)).to_have_text(["Tides", "Ferns", "Acorns"])
    assert account.titles(filter="read") == []

    account.mark("Ferns", is_favorite=True)
    device.context.set_offline(False)
    expect(notice(page)).to_be_hidden()
    eventually(lambda: account.titles(filter="read") == ["Moss", "Hedges"])
    assert account.titles(filter="favorites") == ["Moss", "Ferns"]
    expect(row(page, "Ferns").get_by_role("img", name="Favourite")).to_be_visible()


def test_mark_all_undone_offline_is_never_sent(desktop, account, library):
    desktop.expect_failed_requests("ERR_")
    page = desktop.open()
    expect_read(page, "Moss", False)
    desktop.context.set_offline(True)
    button(page, "Mark all as read").click()
    expect_read(page, "Moss")
    button(toast(page), "Undo").click()
    page.keyboard.press("n")
    page.keyboard.press("s")

    desktop.context.set_offline(False)
    eventually(lambda: account.titles(filter="favorites") == ["Tides"])
    assert account.titles(filter="read") == []


def test_signing_out_wipes_the_offline_copy(device, account, library):
    device.expect_failed_requests("401")
    other_tab = open_with_copy(device)
    row(other_tab, "Tides").click()
    page = device.open("/settings/account")
    button(page, "Sign out").click()

    for tab in (page, other_tab):
        expect(heading(tab, "Welcome back")).to_be_visible()
        expect(tab).to_have_url(re.compile(r"\d/$"))
        tab.wait_for_load_state()
        assert re.findall(f"hawthorn|Acorns|Garden|/api/|:list|{account.user['username']}", stored(tab)) == []


def test_signing_out_offline_ends_the_session_on_return(desktop, library):
    desktop.expect_failed_requests("ERR_")
    page = open_with_copy(desktop, "/settings/account")
    desktop.context.set_offline(True)
    button(page, "Sign out").click()
    expect(heading(page, "The server isn’t answering")).to_be_visible()
    assert "hawthorn" not in stored(page)

    desktop.context.set_offline(False)
    expect(heading(page, "Welcome back")).to_be_visible()
    assert desktop.context.request.get("/api/auth/me").status == 401


def test_another_account_inherits_nothing(desktop, app, account, library):
    desktop.expect_failed_requests("401|ERR_")
    page = open_with_copy(desktop)
    desktop.context.set_offline(True)
    button(page, "Mark all as read").click()
    desktop.context.clear_cookies()
    desktop.context.set_offline(False)
    sign_in(page, app.add_user("successor"))
    expect(heading(page, "Welcome to Leafpost")).to_be_visible()
    assert re.findall("hawthorn|Acorns|Garden|queue", stored(page)) == []


def test_the_app_can_be_installed(desktop):
    page = desktop.open()
    manifest = desktop.context.new_cdp_session(page).send("Page.getAppManifest")
    assert manifest["errors"] == []
    assert manifest["manifest"]["display"] == "kStandalone"
    for icon in manifest["manifest"]["icons"]:
        assert desktop.context.request.get(icon["url"]).headers["content-type"].startswith("image/")


def rebuild(static):
    """As a new release does: every script gets a new name, and the old ones are gone."""
    names = [script.name for script in (static / "assets").glob("*.js")]
    for file in [static / "index.html", *static.rglob("*.js")]:
        text = file.read_text().replace('"version":"', '"version":"next')
        for name in names:
            text = text.replace(name, f"next-{name}")
        file.unlink()
        file.with_name(f"next-{file.name}" if file.name in names else file.name).write_text(text)


@pytest.mark.parametrize("host", ["127.0.0.1", PLAIN_HOST], ids=["service-worker", "plain-http"])
def test_an_update_never_strands_an_open_tab(new_device, tmp_path, host):
    package = shutil.copytree(Path(leafpost.__file__).parent, tmp_path / "release/leafpost")
    with Process(tmp_path / "data", PYTHONPATH=str(package.parent)) as server:
        device = new_device(f"http://{host}:{server.port}", username=server.add_user("me"))
        device.expect_failed_requests("ERR_|404")
        page = device.open()
        page.evaluate("navigator.serviceWorker?.ready.then(() => true)")

        server.stop()
        rebuild(package / "web/static")
        server.start()
        expect(toast(page)).to_contain_text("Leafpost has been updated.")
        page.get_by_role("link", name="Settings").click()

        expect(page.locator("script[type=module]")).to_have_attribute("src", re.compile("next-"))
        expect(heading(page, "Settings")).to_be_visible()


def test_without_a_service_worker_a_screen_waits_for_the_connection(intercepted, library):
    intercepted.expect_failed_requests("ERR_")
    page = intercepted.open()
    intercepted.context.set_offline(True)
    expect(notice(page)).to_be_visible()
    page.get_by_role("link", name="Settings").click()
    expect(heading(page, "Not available offline")).to_be_visible()
    intercepted.context.set_offline(False)
    expect(heading(page, "Settings")).to_be_visible()
