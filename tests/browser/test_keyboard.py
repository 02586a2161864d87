import re

import pytest
from playwright.sync_api import expect

from tests.browser.devices import expect_read, heading, reader, row, source, titles
from tests.browser.samples import LONG_TEXT, NEWEST_FIRST, numbered
from tests.support.client import eventually
from tests.support.site import item

pytestmark = pytest.mark.browser


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_reading_by_keyboard_alone(desktop, account, library, site):
    site["/posts/moss"] = "The original"
    page = desktop.open()
    expect(titles(page)).to_have_text(NEWEST_FIRST)

    for key, title in [("j", "Tides"), ("j", "Moss"), ("j", "Hedges"), ("k", "Moss")]:
        press(page, key)
        expect(heading(page, title)).to_be_visible()
        expect_read(page, title)
    with desktop.context.expect_page() as original:
        press(page, "v")
    expect(original.value).to_have_url(site.url("/posts/moss"))
    original.value.close()

    press(page, "s m o")
    expect(reader(page)).to_be_hidden()
    expect(row(page, "Moss")).to_be_focused()
    press(page, "n n n p")
    expect(row(page, "Ferns")).to_be_focused()
    expect_read(page, "Ferns", False)
    press(page, "Enter")
    expect(heading(page, "Ferns")).to_be_visible()
    expect(titles(page)).to_have_text(NEWEST_FIRST)
    eventually(lambda: account.titles(filter="unread") == ["Moss", "Acorns"])

    press(page, "Shift+A")
    eventually(lambda: account.titles(filter="unread") == [])
    press(page, "z")
    expect(source(page, "Unread")).to_have_text("Unread 2")
    eventually(lambda: account.titles(filter="unread") == ["Moss", "Acorns"])

    press(page, "g s")
    expect(titles(page)).to_have_text(["Moss"])
    press(page, "g a /")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("hawth")
    expect(titles(page)).to_have_text(["Hedges"])
    press(page, "Enter o")
    expect(heading(page, "Hedges")).to_be_visible()


def test_help_palette_and_sidebar(desktop, library):
    page = desktop.open()
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Next article")
    press(page, "Escape Control+k")
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.type("gard")
    press(page, "Enter")
    expect(page).to_have_url(re.compile(f"/feed/{library.garden['id']}$"))

    press(page, "Shift+N")
    expect(heading(page, "Coast")).to_be_visible()
    press(page, "u")
    expect(page.get_by_role("navigation", name="Library")).to_be_hidden()


def test_space_pages_through_an_article_and_then_opens_the_next(desktop, account, site):
    account.subscribe(site.publish(item("Short", hour=1), item("Long", LONG_TEXT, hour=2)))
    page = desktop.open()
    titles(page).first.wait_for()
    press(page, "Space")
    expect(page.locator(".prose p").first).to_be_in_viewport()
    press(page, "Space")
    expect(heading(page, "Long")).not_to_be_in_viewport()
    press(page, "End")
    expect(page.locator(".up-next")).to_be_in_viewport(ratio=1)
    eventually(lambda: account.article("Long")["position"] == 1)
    press(page, "Space")
    expect(heading(page, "Short")).to_be_visible()


def test_the_keys_go_on_past_the_first_page(desktop, account, site):
    account.subscribe(site.publish(*numbered(70)))
    page = desktop.open()
    titles(page).first.wait_for()
    press(page, "n " * 60)
    expect(row(page, "Post 60")).to_be_focused()
    expect(row(page, "Post 60")).to_be_in_viewport()
