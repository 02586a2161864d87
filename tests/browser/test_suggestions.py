"""The For you view."""

import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, expect_read, heading, reader, row, source, titles, toast
from tests.support.client import eventually

pytestmark = pytest.mark.browser


def fill(account, site):
    account.subscribe(site.publish("Tax law", "Moss in winter", "Moss on walls", "Moss gardens"))


def test_a_favourite_fills_the_view_which_reads_like_any_list(desktop, account, site):
    fill(account, site)
    page = desktop.open("/for-you")
    expect(page.get_by_text("Star what you like")).to_be_visible()

    source(page, "Unread").click()
    row(page, "Moss gardens").click()
    expect(reader(page)).to_contain_text("All about Moss gardens")
    page.keyboard.press("s")
    eventually(lambda: account.titles(filter="favorites"))
    page.keyboard.type("gy")

    expect(heading(page, "For you")).to_be_visible()
    expect(titles(page)).to_have_text(["Moss on walls", "Moss in winter"])
    page.keyboard.press("j")
    expect(reader(page)).to_contain_text("All about Moss on walls")
    eventually(lambda: account.article("Moss on walls")["is_read"])
    page.reload()
    expect_read(page, "Moss on walls")
    expect(row(page, "Moss in winter").locator(".why")).to_have_text("Moss · Like “\u2068Moss gardens\u2069”")

    page.keyboard.press("Shift+A")
    eventually(lambda: account.titles(filter="unread") == ["Tax law"])
    button(toast(page), "Undo").click()
    eventually(lambda: account.titles(filter="unread") == ["Moss in winter", "Tax law"])


def test_on_a_phone(phone, account, site):
    fill(account, site)
    account.mark("Moss gardens", is_favorite=True)
    page = phone.open("/for-you")

    row(page, "Moss in winter").tap()
    expect(reader(page)).to_contain_text("All about Moss in winter")
    page.go_back()
    button(page, "Mark these as read").tap()
    eventually(lambda: not account.data("/api/recommendations"))
    button(page, "Draw again").tap()

    expect(page.get_by_text("Nothing like your favourites yet")).to_be_visible()
