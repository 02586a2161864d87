import re

import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, choose, heading, source, titles, toast
from tests.browser.samples import NEWEST_FIRST
from tests.support.client import eventually
from tests.support.site import Reply, rss

pytestmark = pytest.mark.browser


def folders_of(account):
    return {
        feed["name"]: feed["category"] and feed["category"]["name"] for feed in account.data("/api/feeds")
    }


def test_adding_a_site_shows_a_preview_first(device, account, site):
    site.publish("Older", "Newer", title="Notes")
    site["/"] = Reply(
        '<html><head><link rel="alternate" type="application/rss+xml" href="/feed"></head></html>',
        headers={"Content-Type": "text/html"},
    )
    page = device.open()
    page.get_by_label("Address of a site or page").fill(f" {site.url('/')} ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("list", name="Latest posts")).to_contain_text("Newer")

    page.get_by_label("Folder", exact=True).select_option(label="New folder…")
    page.get_by_label("Folder name").fill("Blogs")
    button(page, "Subscribe").click()
    expect(titles(page)).to_have_text(["Newer", "Older"])
    assert folders_of(account) == {"Notes": "Blogs"}

    page.goto(f"/add?text=Look at {site.url('/')}")
    expect(page.get_by_text("You follow this feed")).to_be_visible()


def test_adding_a_feed_behind_a_password(desktop, site):
    desktop.expect_failed_requests("502")
    site["/feed"] = lambda seen: (
        rss("Secret") if seen.headers.get("authorization") == "Basic bWU6b3Blbg==" else Reply(status=401)
    )
    page = desktop.open(f"/add?url={site.url()}")
    expect(page.get_by_role("alert")).to_contain_text("asks for a user name and password")
    page.get_by_text("This feed needs a password").click()
    page.get_by_label("User name").fill("me")
    page.get_by_label("Password").fill("open")
    button(page, "Find").click()
    button(page, "Subscribe").click()
    expect(titles(page)).to_have_text(["Secret"])


def test_moving_a_feed_by_dragging_and_by_menu(desktop, account, library):
    page = desktop.open()
    source(page, "Coast").drag_to(source(page, "Outdoors"))
    expect(source(page, "Outdoors")).to_have_text("Outdoors 5")
    eventually(lambda: folders_of(account) == {"Coast": "Outdoors", "Garden": "Outdoors"})

    choose(page, "Actions for Garden", "Move to folder…")
    page.get_by_role("menu").get_by_text("No folder").click()
    eventually(lambda: folders_of(account) == {"Coast": "Outdoors", "Garden": None})

    choose(page, "Actions for Outdoors", "Delete folder")
    eventually(lambda: folders_of(account) == {"Coast": None, "Garden": None})
    button(toast(page), "Undo").click()
    eventually(lambda: folders_of(account) == {"Coast": "Outdoors", "Garden": None})


def test_unsubscribing_from_the_feed_on_show_and_undoing_it(desktop, library):
    page = desktop.open(f"/feed/{library.garden['id']}")
    choose(page, "Actions for Garden", "Unsubscribe")
    expect(heading(page, "Unread")).to_be_visible()
    expect(titles(page)).to_have_text(["Tides"])
    button(toast(page), "Undo").click()
    expect(titles(page)).to_have_text(NEWEST_FIRST)
    expect(source(page, "Garden")).to_have_text("Garden 4")


def test_editing_a_feed(desktop, library):
    desktop.expect_failed_requests("422")
    page = desktop.open()
    choose(page, "Actions for Coast", "Edit feed…")
    page.get_by_label("Name", exact=True).fill("Seaside")
    page.get_by_label("Icon").fill("not an icon at all")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("An icon is an emoji")
    page.get_by_label("Icon").fill("🌊")
    button(page, "Save").click()
    expect(source(page, "Seaside").locator(".feed-icon")).to_have_attribute("data-emoji", "🌊")
    expect(page.locator(".row").first).to_contain_text("Seaside")


def test_a_failing_feed_explains_itself(desktop, account, library, site):
    page = desktop.open()
    site["/coast"] = Reply(status=500)
    account.post(f"/api/feeds/{library.coast['id']}/refresh")
    button(page, "Why Coast is failing").click()
    expect(page.get_by_role("dialog")).to_contain_text("The site has a problem (HTTP 500")

    site.publish("Back again", path="/coast", title="Coast")
    button(page, "Try again").click()
    expect(button(page, "Why Coast is failing")).to_be_hidden()


def test_the_table_sorts_and_acts_in_bulk(device, account, library):
    page = device.open("/feeds")
    names = page.locator("tbody strong")
    expect(names).to_have_text(["Coast", "Garden"])
    button(page, "Name").click()
    page.reload()
    expect(names).to_have_text(["Garden", "Coast"])

    page.get_by_label("Select all").check()
    button(page, "Pause").click()
    eventually(lambda: [feed["is_active"] for feed in account.data("/api/feeds")] == [False, False])
    choose(page, "Move to folder", "Outdoors")
    eventually(lambda: folders_of(account) == {"Coast": "Outdoors", "Garden": "Outdoors"})

    button(page, "Unsubscribe").click()
    eventually(lambda: folders_of(account) == {})
    expect(toast(page)).to_contain_text(re.compile("Unsubscribed from 2 feeds"))
    button(toast(page), "Undo").click()
    expect(names).to_have_text(["Garden", "Coast"])
    eventually(lambda: len(account.titles()) == 5)
