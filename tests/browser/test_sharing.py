import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, choose, heading

pytestmark = pytest.mark.browser


def test_a_label_is_published_renewed_and_taken_down(desktop, new_device, app, account, site):
    account.subscribe(site.publish("Sencha"), full_text="never")
    account.subscribe(
        site.publish("Members only", path="/paid"), credentials={"cookie": "a=b"}, full_text="never"
    )
    article = account.mark("Sencha", labels=["Tea"])
    account.mark("Members only", labels=["Tea"])
    account.data(f"/api/articles/{article['id']}/highlights", "POST", {"quote": "about", "note": "Mine"})
    page, stranger = desktop.open(), new_device(app.origin, is_phone=True)
    stranger.expect_failed_requests("404")

    page.locator(".sidebar-labels .source").hover()
    choose(page, "Actions for Tea", "Share…")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("1 is withheld:1 from a feed that needs credentials")
    dialog.get_by_label("Show my highlights").check()
    button(dialog, "Publish").click()
    address = dialog.locator("code").first.inner_text()

    shared = stranger.open(address)
    expect(shared.locator("h1, h2, mark, .note")).to_have_text(["Tea", "Sencha", "about"])
    expect(page.locator(".sidebar-labels").get_by_label("Published")).to_be_attached()

    page.goto("/settings/sharing")
    expect(page.get_by_text("Published · 1 shown, 1 withheld")).to_be_visible()
    button(page, "Manage Tea").click()
    button(dialog, "New address").click()
    expect(dialog.locator("code").first).not_to_have_text(address)
    shared.reload()
    expect(heading(shared, "Nothing is shared here")).to_be_visible()

    button(dialog, "Stop sharing").click()
    expect(page.get_by_role("heading", name="Nothing is shared")).to_be_visible()
