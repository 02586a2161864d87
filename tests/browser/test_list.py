import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser.devices import (
    button,
    choose,
    expect_read,
    expect_top_row,
    heading,
    reader,
    row,
    scroll_list_to,
    source,
    swipe,
    titles,
    toast,
)
from tests.browser.samples import GARDEN, NEWEST_FIRST, numbered
from tests.support.client import eventually
from tests.support.site import MARCH_1, item

pytestmark = pytest.mark.browser


def test_swipe_and_undo(phone, account, library):
    page = phone.open()
    swipe(page, row(page, "Moss"), 40)
    swipe(page, row(page, "Tides"), 200)
    expect_read(page, "Tides")
    eventually(lambda: account.titles(filter="read") == ["Tides"])
    button(toast(page), "Undo").tap()
    expect_read(page, "Tides", False)

    swipe(page, row(page, "Ferns"), -200)
    eventually(lambda: account.titles(filter="favorites") == ["Ferns"])
    assert account.titles(filter="read") == []
    expect(reader(page)).to_be_hidden()


def test_back_and_reload_keep_the_place(device, account, site):
    account.subscribe(site.publish(*numbered(200)))
    page = device.open()
    scroll_list_to(page, "Post 70")
    assert page.locator(".row").count() < 30

    row(page, "Post 72").click()
    expect(heading(page, "Post 72")).to_be_visible()
    eventually(lambda: account.titles(filter="read") == ["Post 72"])
    page.reload()
    expect(heading(page, "Post 72")).to_be_visible()
    page.go_back()
    expect(reader(page)).to_be_hidden()
    expect_top_row(page, "Post 70")
    expect_read(page, "Post 72")

    page.get_by_role("link", name="Saved").click()
    expect(page.get_by_text("Nothing saved for later")).to_be_visible()
    page.go_back()
    expect_top_row(page, "Post 70")
    page.reload()
    expect_top_row(page, "Post 70")
    scroll_list_to(page, "Post 180")


def test_arrivals_wait_behind_a_pill_and_escape_mark_all(desktop, account, library, site):
    page = desktop.open()
    expect(titles(page)).to_have_text(NEWEST_FIRST)
    site.publish(*GARDEN, item("Yew", hour=8), item("Zinnia", hour=9), path="/garden", title="Garden")
    account.refresh(library.garden)

    expect(button(page, "2 new")).to_be_visible()
    expect(source(page, "Unread")).to_have_text("Unread 7")
    expect(titles(page)).to_have_text(NEWEST_FIRST)
    button(page, "Mark all as read").click()
    eventually(lambda: account.titles(filter="unread") == ["Zinnia", "Yew"])
    expect(source(page, "Unread")).to_have_text("Unread 2")

    button(page, "2 new").click()
    expect(titles(page)).to_have_text(["Zinnia", "Yew"])


def test_marking_the_older_articles_and_undoing_it(desktop, account, site):
    now = (time.time() - MARCH_1) / 3600
    account.subscribe(site.publish(item("Stale", hour=now - 30), item("Fresh", hour=now - 1)))
    page = desktop.open()
    expect_read(page, "Stale", False)
    choose(page, "View options", "Mark older than a day as read")
    expect_read(page, "Stale")
    eventually(lambda: account.titles(filter="unread") == ["Fresh"])
    button(toast(page), "Undo").click()
    eventually(lambda: account.titles(filter="unread") == ["Fresh", "Stale"])
    expect_read(page, "Stale", False)


def test_a_view_keeps_its_own_options(desktop, account, library):
    account.mark("Ferns", is_read=True)
    page = desktop.open(f"/folder/{library.outdoors['id']}")
    choose(page, "View options", "Oldest first")
    expect(titles(page)).to_have_text(["Acorns", "Ferns", "Hedges", "Moss"])
    choose(page, "View options", "Show only unread")
    page.reload()
    expect(titles(page)).to_have_text(["Acorns", "Hedges", "Moss"])
    source(page, "All").click()
    expect(titles(page)).to_have_text(NEWEST_FIRST)


def test_marking_on_scroll(desktop, account, site):
    account.subscribe(site.publish(*numbered(40)))
    page = desktop.open()
    choose(page, "View options", "Mark as read while scrolling")
    scroll_list_to(page, "Post 4")
    eventually(lambda: account.titles(filter="read") == ["Post 1", "Post 2", "Post 3"])

    scroll_list_to(page, "Post 40")
    page.locator(".rows").evaluate("(rows) => rows.scrollBy(0, 500)")
    eventually(lambda: account.titles(filter="unread") == [])


def test_a_refused_mark_is_rolled_back_with_a_message(intercepted, library):
    intercepted.expect_failed_requests("500")
    page = intercepted.open()
    held = []
    intercepted.context.route("**/api/articles", lambda route: held.append(route))
    row(page, "Moss").hover()
    button(page, "Mark as read").click()
    expect_read(page, "Moss")
    expect(source(page, "Unread")).to_have_text("Unread 4")

    eventually(lambda: page.title() and held)[0].fulfill(
        status=500, json={"error": {"code": "ERROR", "message": "It broke."}}
    )
    expect(toast(page)).to_contain_text("It broke.")
    expect_read(page, "Moss", False)
    expect(source(page, "Unread")).to_have_text("Unread 5")


def test_search_in_this_view_or_everywhere(device, library):
    page = device.open(f"/feed/{library.coast['id']}")
    button(page, "Search").click()
    page.get_by_role("searchbox").press_sequentially("! CAFE")
    button(page, "Search everywhere").click()
    expect(page.locator(".row mark")).to_have_text(["café"])
    choose(page, "Order of results", "Best match first")
    expect(page).to_have_url(re.compile("in=all&by=relevance"))

    page.reload()
    expect(titles(page)).to_have_text(["Hedges"])
    expect(page.get_by_role("searchbox")).to_have_value("! CAFE")
    button(page, "Close the search").click()
    expect(titles(page)).to_have_text(["Tides"])


def test_an_untitled_post_shows_its_first_words_once(desktop, account, site):
    words = [f"word{number}" for number in range(30)]
    account.subscribe(site.publish(item("", f"<p>{' '.join(words)}</p>", link="/1", guid="1")))
    page = desktop.open()
    expect(titles(page)).to_contain_text("word0 word1")
    assert re.findall(r"word\d+", page.locator(".row-text").inner_text()) == words
