import csv

import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, choose, heading, titles, toast
from tests.browser.websites import html_page
from tests.support.client import eventually
from tests.support.forms import CONTACT

pytestmark = pytest.mark.browser

_FETCH = """async ([url, fields]) => {
    const headers = { "Content-Type": "application/json" };
    const answer = await fetch(url, { method: "POST", headers, body: JSON.stringify(fields) });
    return [answer.status, await answer.json()];
}"""


@pytest.fixture
def admin(new_device, forms):
    return new_device(forms.origin, username="admin", permissions=["clipboard-read"])


@pytest.fixture
def visitor(new_device, forms):
    return new_device(forms.website.origin)


@pytest.fixture
def pasted(admin, visitor, forms):
    """Copies a form's HTML from the screen into the website, and opens that page as a visitor."""

    def paste(name):
        screen = admin.open("/settings/forms")
        card(screen, name).get_by_text("HTML for your site").click()
        card(screen, name).get_by_role("button", name="HTML form").click()
        page = visitor.context.new_page()
        page.goto(forms.page_with(screen.evaluate("navigator.clipboard.readText()")))
        return page

    return paste


def card(page, name):
    return page.locator(".form-card").filter(has=page.get_by_role("heading", name=name, exact=True))


def states(page):
    return page.locator(".submission .badge")


def texts(page):
    return page.locator(".submission dd")


def write(page, **fields):
    for name, text in fields.items():
        page.locator(f"[name={name}]").fill(text)
    page.get_by_role("button").click()


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_the_copied_form_thanks_the_visitor_and_sends_mail(pasted, forms):
    page = pasted("contact")
    write(page, name="Zoë 李", email="zoe@example.net", message="Are you open on Sunday?")

    expect(heading(page, "Thank you")).to_be_visible()
    expect(page.get_by_role("link", name="Back to the site")).to_have_attribute("href", forms.website.origin)
    [mail] = forms.smtp.wait_for(1)
    assert (mail.rcpt_tos, mail["Reply-To"].addresses[0].addr_spec) == (
        ["owner@example.org"],
        "zoe@example.net",
    )
    assert "Zoë 李" in mail.text
    assert "Are you open on Sunday?" in mail.text


def test_the_copied_form_redirects(pasted, forms):
    forms.website["/thanks"] = html_page("<h1>Much obliged</h1>")
    page = pasted("feedback")
    write(page, message="Lovely site")

    expect(heading(page, "Much obliged")).to_be_visible()
    assert "Lovely site" in forms.smtp.wait_for(1)[0].text


def test_a_visitor_reads_what_is_wrong_and_mends_it(pasted, visitor, forms):
    visitor.expect_failed_requests("400")
    page = pasted("contact")
    write(page, name="   ", email="ann@example.net", message="A long story")

    expect(heading(page, "That was not sent")).to_be_visible()
    expect(page.locator("p").first).to_contain_text("name", ignore_case=True)
    assert forms.submissions() == []

    page.go_back()
    write(page, name="Ann")
    assert "A long story" in forms.smtp.wait_for(1)[0].text


def test_a_script_on_another_origin_reads_each_answer(visitor, forms):
    visitor.expect_failed_requests("400")
    page, url = visitor.context.new_page(), f"{forms.origin}/forms/contact"
    page.goto(forms.page_with(""))

    status, refusal = page.evaluate(_FETCH, [url, CONTACT | {"email": "nobody"}])
    assert (status, [detail["field"] for detail in refusal["details"]]) == (400, ["email"])
    assert page.evaluate(_FETCH, [url, CONTACT]) == [200, {"ok": True}]
    assert "Hello" in forms.smtp.wait_for(1)[0].text


def test_a_site_that_is_not_allowed_is_told_so(pasted, visitor, forms):
    visitor.expect_failed_requests("403")
    page = pasted("generic")
    write(page, email="ann@example.net", message="Hello")

    expect(heading(page, "That was not sent")).to_be_visible()
    assert forms.submissions() == []


def test_markup_stays_text(admin, forms):
    markup = '<img src="/x" onerror="document.title = 1"><b>bold</b> &amp;'
    forms.submit("generic", {"<i>name</i>": markup})
    page = admin.open("/settings/forms")

    expect(texts(page)).to_have_text([markup])
    expect(page.locator(".submission dt")).to_have_text(["<i>name</i>"])
    expect(page.locator(".submission :is(img, b, i)")).to_have_count(0)


@pytest.mark.parametrize(
    ("replies", "state", "action"),
    [
        pytest.param(["550 No such mailbox"], "Refused", "Retry", id="refused"),
        pytest.param(["451 Mailbox busy"] * 9, "Waiting", "Retry now", id="put-off"),
    ],
)
def test_retry(admin, forms, replies, state, action):
    forms.smtp.reply("RCPT", *replies)
    forms.submit()
    page = admin.open("/settings/forms")
    expect(states(page)).to_have_text([state])
    expect(page.locator(".submission-error")).to_contain_text(replies[0][4:])
    expect(card(page, "contact")).to_contain_text(f"1 {state.lower()}")

    button(page, action).focus()
    forms.smtp.reply("RCPT")
    page.keyboard.press("Enter")

    expect(toast(page)).to_contain_text("being sent again")
    expect(states(page)).to_have_text(["Sent"])
    expect(page.locator(".submission-error")).to_have_count(0)
    assert "Hello" in forms.smtp.wait_for(1)[0].text


def test_the_screen_follows_waiting_mail(admin, forms):
    forms.smtp.reply("RCPT", *["451 Mailbox busy"] * 9)
    forms.submit()
    page = admin.open("/settings/forms")
    expect(page.locator(".submission-error")).to_contain_text("Next try in a moment.")

    forms.smtp.reply("RCPT")
    forms.admin.data(f"/api/admin/submissions/{forms.submissions()[0]['id']}/retry", "POST")
    expect(states(page)).to_have_text(["Sent"])


def test_delete_and_undo(admin, forms):
    for message in ("Keep", "Spam"):
        forms.submit("feedback", {"message": message})
    page = admin.open("/settings/forms")

    button(page, "Delete").last.click()
    expect(texts(page)).to_have_text(["Spam"])
    button(toast(page), "Undo").click()
    expect(texts(page)).to_have_text(["Spam", "Keep"])

    button(page, "Delete").first.click()
    expect(texts(page)).to_have_text(["Keep"])
    assert len(forms.submissions()) == 2
    page.goto("/feeds")
    eventually(lambda: [each["fields"] for each in forms.submissions()] == [{"message": "Keep"}])


def test_filters_and_pages_have_addresses(admin, forms):
    forms.smtp.reply("RCPT", "550 No such mailbox")
    forms.submit("generic", {"note": "Bounced"})
    forms.wait_for_states("refused")
    for number in range(51):
        forms.submit("feedback", {"message": f"Note {number}"})
    forms.smtp.wait_for(51)
    page = admin.open("/settings/forms")
    expect(texts(page)).to_have_text([f"Note {number}" for number in range(50, 0, -1)])

    button(page, "Older").click()
    expect(texts(page)).to_have_text(["Note 0", "Bounced"])
    page.get_by_label("Delivery").select_option(label="Refused")
    page.reload()
    expect(texts(page)).to_have_text(["Bounced"])
    page.get_by_label("Form", exact=True).select_option("feedback")
    expect(page.get_by_text("No submissions here")).to_be_visible()
    page.go_back()
    expect(texts(page)).to_have_text(["Bounced"])


def test_exports(admin, forms):
    forms.submit()
    forms.submit("newsletter", {"email": "zoe@example.net"})
    page = admin.open("/settings/forms?form=contact")

    assert [row["message"] for row in downloaded(page, "Download the submissions")] == ["Hello"]
    assert [row["email"] for row in downloaded(page, "subscribers of newsletter")] == ["zoe@example.net"]


def test_a_forms_feed_has_no_address(admin, forms):
    forms.submit()
    [feed] = eventually(lambda: forms.admin.data("/api/feeds"))
    page = admin.open(f"/feed/{feed['id']}")
    titles(page).first.wait_for()
    expect(button(page, "Refresh")).to_have_count(0)

    button(page, f"Actions for {feed['name']}").click()
    expect(page.get_by_role("menuitem").first).to_be_visible()
    expect(page.get_by_role("menuitem", name="Refresh")).to_have_count(0)
    page.keyboard.press("Escape")
    choose(page, f"Actions for {feed['name']}", "Edit feed…")
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("label")).to_have_text(["Name", "Folder", "Icon", "Notify me of new articles"])
    dialog.get_by_label("Name").fill("Enquiries")
    button(dialog, "Save").click()
    expect(heading(page, "Enquiries")).to_be_visible()

    page.goto("/feeds")
    expect(page.locator("td.column-name")).to_contain_text("From a website form")


def test_only_administrators_have_the_screen(desktop):
    page = desktop.open("/settings/forms")

    expect(page.get_by_text("Typeface")).to_be_visible()
    expect(page.get_by_role("link", name="Forms")).to_have_count(0)
