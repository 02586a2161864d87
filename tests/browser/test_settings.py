from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, drop_file, heading, row, source, toast
from tests.support.client import PASSWORD, eventually
from tests.support.site import Reply, opml, outline

pytestmark = pytest.mark.browser

DARK_PAPER = "rgb(28, 27, 24)"


def test_appearance_follows_the_account_and_never_flashes(desktop, phone, account, library):
    other = phone.open(f"/all/{account.article('Ferns')['id']}")
    page = desktop.open("/settings")
    page.get_by_label("Dark").check()
    button(page, "Larger text").click()
    expect(other.locator("html")).to_have_css("background-color", DARK_PAPER)
    expect(other.locator(".prose")).to_have_css("font-size", "19px")

    button(other, "Text and theme").click()
    button(other, "Larger text").click()
    expect(page.locator("output")).to_have_text("20")


def test_the_theme_is_set_before_the_app_has_loaded(intercepted):
    page = intercepted.open("/settings")
    page.get_by_label("Dark").check()
    page.route("**/assets/*.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    page.reload()
    expect(page.locator("#app")).to_be_empty()
    expect(page.locator("html")).to_have_css("background-color", DARK_PAPER)


def test_french_follows_the_browser_until_a_language_is_chosen(new_device, app, account, library):
    device = new_device(
        app.origin, username=account.user["username"], locale="fr-FR", timezone_id="Europe/Paris"
    )
    device.expect_failed_requests("409")
    page = device.open()
    expect(page.locator("html")).to_have_attribute("lang", "fr")
    row(page, "Tides").click()
    expect(page.locator("time")).to_have_text("1 mars 2024 à 15:00")
    expect(page.locator(".list-title p")).to_have_text("4 non lus")

    button(page, "Nouveau dossier").click()
    page.get_by_label("Nom du dossier").fill("outdoors")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Vous avez déjà un dossier de ce nom.")

    page.goto("/settings")
    page.get_by_label("English").check()
    expect(heading(page, "Settings")).to_be_visible()


def test_profile_and_password(desktop, account, library):
    desktop.expect_failed_requests("422")
    page = desktop.open("/settings/account")
    page.get_by_label("E-mail address").fill("me@example.org")
    button(page, "Save").click()
    eventually(lambda: account.data("/api/auth/me")["email"] == "me@example.org")

    page.get_by_label("Current password").fill("not the password")
    page.get_by_label("New password").fill("another long password")
    button(page, "Change password").click()
    expect(page.get_by_role("alert")).to_have_text("This is not your current password.")
    page.get_by_label("Current password").fill(PASSWORD)
    button(page, "Change password").click()
    expect(toast(page)).to_contain_text("Password changed.")

    assert account.log_in(account.user["username"], "another long password").is_success
    account.mark("Tides", is_read=True)
    expect(source(page, "Unread")).to_have_text("Unread 4")


def test_signing_out_another_device_and_then_everywhere(desktop, account):
    page = desktop.open("/settings/devices")
    others = page.get_by_role("listitem").get_by_role("button", name="Sign out")
    expect(page.get_by_text("This device")).to_be_visible()
    for left in reversed(range(others.count())):
        others.first.click()
        expect(others).to_have_count(left)
    assert account.get("/api/auth/me").status_code == 401

    account.log_in(account.user["username"])
    desktop.expect_failed_requests("401")
    button(page, "Sign out everywhere").click()
    expect(heading(page, "Welcome back")).to_be_visible()
    assert account.get("/api/auth/me").status_code == 401


def test_export(desktop, library, site):
    page = desktop.open("/settings/transfer")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download OPML").click()
    assert site.url("/garden") in Path(download.value.path()).read_text()


def test_an_import_report_is_in_the_readers_language(new_device, app, account, site):
    page = new_device(app.origin, username=account.user["username"], locale="fr-FR").open()
    site["/page"] = Reply("Not a feed")
    drop_file(page, "feeds.opml", opml(outline(site.url("/page"))).decode())
    expect(page.locator(".report-message")).to_contain_text("Ce n’est pas un flux lisible")
