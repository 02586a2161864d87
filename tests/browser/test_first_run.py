import re
import threading

import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, drop_file, heading, reader, row, sign_in, source, titles
from tests.support.client import PASSWORD
from tests.support.servers import Process
from tests.support.site import Reply, folder, opml, outline, rss

pytestmark = pytest.mark.browser


def create_account(page, username):
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Create account").click()
    expect(heading(page, "Welcome to Leafpost")).to_be_visible()


@pytest.mark.parametrize("is_phone", [False, True], ids=["desktop", "phone"])
def test_from_the_set_up_link_to_reading_and_searching(new_device, tmp_path, shared, site, is_phone):
    names = ["DaringFireball.atom", "EMarley.rss", "KatieFloyd.rss"]
    for name in names:
        site[f"/{name}"] = site.localised((shared / "corpus/feeds/netnewswire" / name).read_bytes())
    subscriptions = opml(folder("Blogs", *(outline(site.url(f"/{name}")) for name in names)))

    with Process(tmp_path / "data") as server:
        device = new_device(server.origin, is_phone=is_phone)
        device.expect_failed_requests("/api/images")
        expect(heading(device.open("/"), "Almost there")).to_be_visible()
        page = device.open(server.setup_link)
        create_account(page, "first")
        assert "token" not in page.url

        drop_file(page, "subscriptions.opml", subscriptions.decode())
        expect(heading(page, "Import finished")).to_be_visible()
        expect(page.locator('[data-status="imported"]')).to_have_count(3)
        page.get_by_role("link", name="Start reading").click()

        title = titles(page).first.text_content()
        titles(page).first.click()
        expect(heading(page, title)).to_be_visible()
        expect(page.locator(".prose p").first).to_be_visible()
        page.go_back()
        expect(row(page, title)).to_have_attribute("data-read", "true")

        button(page, "Search").click()
        page.keyboard.type("iphon")
        expect(page.locator(".row mark").first).to_have_text(re.compile("iphon", re.I))
        titles(page).first.click()
        expect(reader(page)).to_contain_text("iPhone")
        device.context.close()


def test_an_import_shows_progress_and_its_report_across_a_reload(desktop, site, other_site):
    released = threading.Event()
    other_site["/slow"] = lambda _: released.wait(30) and rss("Late", title="Slow")
    site["/down"] = Reply(status=500)
    outlines = [outline(site.publish("Early", title="Quick")), outline(other_site.url("/slow"))]
    outlines += [outline(site.url("/gone"), "Gone"), outline(site.url("/down"), "Down")]
    page = desktop.open()

    page.locator("input[type=file]").set_input_files(
        {"name": "feeds.xml", "mimeType": "text/xml", "buffer": opml(*outlines)}
    )
    expect(page.get_by_role("main")).to_contain_text("3 of 4")
    page.reload()
    expect(page.get_by_role("main")).to_contain_text("3 of 4")
    released.set()

    expect(heading(page, "Import finished")).to_be_visible()
    expect(source(page, "Slow")).to_have_text("Slow 1")
    page.reload()
    expect(page.locator('[data-status="failed"]')).to_contain_text(re.compile("Gone.*404"))
    expect(page.locator('[data-status="unreachable"]')).to_contain_text(re.compile("Down.*500"))
    expect(page.locator('[data-status="imported"]')).to_have_count(2)


def test_a_file_that_cannot_be_imported_says_why(desktop):
    desktop.expect_failed_requests("422")
    page = desktop.open()
    drop_file(page, "notes.txt", "Buy bread")
    expect(page.get_by_role("alert")).to_contain_text("OPML")
    page.locator(".drop-zone").evaluate("""(zone) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([""], "huge.zip"));
        Object.defineProperty(dataTransfer.files[0], "size", { value: 2 ** 30 + 1 });
        zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""")
    expect(page.get_by_role("alert")).to_contain_text("larger than 1 GiB")


def test_creating_an_account_when_registration_is_open(new_device, app, account):
    device = new_device(app.origin)
    device.expect_failed_requests("401")
    page = device.open("/")
    sign_in(page, account.user["username"], "not the password")
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")

    page.get_by_role("link", name="Create an account").click()
    create_account(page, "newcomer")
