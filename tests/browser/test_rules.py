import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, choose, heading, source, titles, toast
from tests.support.client import eventually

pytestmark = pytest.mark.browser

POSTS = ("Sponsored: a mattress", "Tides at night", "Moss in winter")


def test_a_rule_is_previewed_applied_and_left_to_work(desktop, account, site):
    feed = account.subscribe(site.publish(*POSTS, title="Coast"), full_text="never")
    desktop.expect_failed_requests("/api/rules/preview")
    page = desktop.open("/settings/rules")
    source(page, "Coast").hover()
    choose(page, "Actions for Coast", "New rule…")
    editor = page.get_by_role("dialog", name="New rule")

    editor.get_by_label("Test of condition 1").select_option(label="matches the pattern")
    editor.get_by_label("Value of condition 1").fill("^(sponsored|ad")
    expect(editor.get_by_role("alert")).to_have_text(
        "The pattern is wrong at character 2: this ( is never closed."
    )
    editor.get_by_label("Value of condition 1").fill(r"^(sponsored|ad)\b")
    expect(editor.locator(".rule-preview li span")).to_have_text(["Sponsored: a mattress"])
    button(editor, "Save").click()
    expect(editor.get_by_role("alert")).to_have_text("Choose at least one thing for the rule to do.")
    editor.get_by_label("Mark as read").check()
    editor.get_by_label("Name").fill("No ads")
    editor.get_by_label("Also apply it").check()
    button(editor, "Save").click()

    asking = page.get_by_role("dialog", name="Apply to existing articles")
    for told in ("Mark as read", "1 of the latest 3", "It cannot be undone"):
        expect(asking).to_contain_text(told)
    assert account.titles(filter="read") == []
    button(asking, "Apply").click()

    expect(toast(page)).to_contain_text("The rule matched 1 article")
    expect(page.locator(".rule")).to_contain_text("Coast · Title matches the pattern")
    site.publish(*POSTS, "Ad: socks", "Adders", title="Coast")
    account.refresh(feed)
    expect(source(page, "Unread")).to_have_text("Unread 3")

    page.get_by_label("Use “No ads”").uncheck()
    eventually(lambda: not account.data("/api/rules")[0]["is_enabled"])
    choose(page, "Actions for No ads", "Delete rule")
    expect(page.get_by_text("No rules yet")).to_be_visible()
    page.reload()
    eventually(lambda: account.data("/api/rules") == [])


def test_a_search_is_kept_in_the_sidebar_and_follows_what_arrives(desktop, account, site):
    feed = account.subscribe(site.publish(*POSTS), full_text="never")
    page = desktop.open("/all?q=moss")
    button(page, "Save this search").click()
    page.get_by_role("dialog").get_by_label("Name").fill("Greenery")
    button(page.get_by_role("dialog"), "Save").click()

    expect(heading(page, "Greenery")).to_be_visible()
    expect(source(page, "Greenery")).to_have_attribute("aria-current", "page")
    site.publish(*POSTS, "Ferns", "More moss")
    account.refresh(feed)
    page.locator(".arrivals").get_by_text("1 new").click()
    expect(titles(page)).to_have_text(["More moss", "Moss in winter"])

    page.keyboard.press("Shift+A")
    eventually(lambda: sorted(account.titles(filter="read")) == ["More moss", "Moss in winter"])
    button(toast(page), "Undo").click()
    eventually(lambda: account.titles(filter="read") == [])
    (search,) = account.data("/api/searches")
    account.data(f"/api/searches/{search['id']}", "PATCH", {"name": "Green"})
    expect(heading(page, "Green")).to_be_visible()
    page.reload()
    source(page, "Green").hover()
    choose(page, "Actions for Green", "Edit search…")
    page.get_by_label("Search for").fill("tides")
    button(page.get_by_role("dialog"), "Save").click()
    expect(titles(page)).to_have_text(["Tides at night"])

    source(page, "Green").hover()
    choose(page, "Actions for Green", "Remove from the sidebar")
    expect(heading(page, "Unread")).to_be_visible()
    expect(titles(page)).to_have_count(5)
    button(toast(page), "Undo").click()
    expect(source(page, "Green")).to_be_visible()


def test_undo_gives_a_deleted_folder_its_rules_and_searches_back(desktop, account):
    folder = account.category("Nature")["id"]
    rule = {"name": "Stars", "scope": {"kind": "folder", "id": folder}, "actions": {"favorite": True}}
    account.data("/api/rules", "POST", rule)
    account.data("/api/searches", "POST", {"name": "Greenery", "q": "moss", "category_id": folder})
    page = desktop.open("/settings/rules")
    expect(source(page, "Greenery")).to_be_visible()

    source(page, "Nature").hover()
    choose(page, "Actions for Nature", "Delete folder")
    expect(toast(page)).to_contain_text("1 saved search goes too.")
    expect(source(page, "Greenery")).to_be_hidden()
    button(toast(page), "Undo").click()

    expect(page.locator(".rule")).to_contain_text("Nature · Every article")
    expect(source(page, "Greenery")).to_be_visible()
    assert account.data("/api/searches")[0]["category_id"] == account.data("/api/categories")[0]["id"]
