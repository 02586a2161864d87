import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, choose, reader, row, source, toast
from tests.support.dovecot import IS_INSTALLED, PASSWORD, Dovecot
from tests.support.newsletters import DOMAIN, illustrated, letter, picture, send
from tests.support.servers import Process, free_port
from tests.support.site import Site

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not IS_INSTALLED, reason="IMAP: dovecot-imapd is not installed"),
]


@pytest.fixture(scope="module")
def dovecot():
    with Dovecot() as running:
        yield running


@pytest.fixture(scope="module")
def app(browser, dovecot, tmp_path_factory):
    port = free_port()
    settings = {"NEWSLETTER_DOMAIN": DOMAIN, "NEWSLETTER_SMTP_PORT": str(port)}
    data = tmp_path_factory.mktemp("newsletters") / "data"
    with Process(data, REGISTRATION_ENABLED="true", SSL_CERT_FILE=dovecot.authority, **settings) as running:
        running.smtp = port
        yield running


def test_from_a_new_address_to_unsubscribing(desktop, app, dovecot):
    page = desktop.open("/settings/newsletters")
    button(page, "Create address").click()
    address = page.get_by_role("list", name="Your addresses").locator("code").text_content()
    with Site("127.0.0.1", tls=dovecot.server_context()) as publisher:
        publisher["/confirm"] = publisher["/leave"] = "Done"
        confirm = f'<a href="{publisher.url("/confirm?token=1")}">Yes, subscribe me</a>'
        one_click = {
            "List_Unsubscribe": f"<{publisher.url('/leave')}>",
            "List_Unsubscribe_Post": "List-Unsubscribe=One-Click",
        }
        assert send(app.smtp, address, letter("Please confirm", confirm)) == 250
        assert (
            send(app.smtp, address, illustrated(picture(), attached={"Été.pdf": b"%PDF-1.7"}, **one_click))
            == 250
        )
        expect(page.get_by_role("list", name="Senders")).to_contain_text("weekly@example.com")

        source(page, "The Weekly").click()
        row(page, "Please confirm").click()
        link = reader(page).get_by_role("link", name="Yes, subscribe me")
        expect(link).to_have_attribute("href", publisher.url("/confirm?token=1"))
        row(page, "Pictured").click()
        expect(reader(page).get_by_role("img", name="Chart")).to_have_js_property("naturalWidth", 64)
        with page.expect_download() as saving:
            reader(page).get_by_role("link", name="Été.pdf").click()
        assert (saving.value.suggested_filename, saving.value.path().read_bytes()) == ("Été.pdf", b"%PDF-1.7")
        button(reader(page), "Unsubscribe").click()
        expect(button(reader(page), "Unsubscribed")).to_be_visible()
        assert [(seen.method, seen.path) for seen in publisher.seen] == [("POST", "/leave")]

    page.goto("/settings/newsletters")
    choose(page, "Options for Newsletters", "Revoke")
    button(page.get_by_role("dialog"), "Revoke").click()
    expect(toast(page)).to_contain_text("Newsletters")
    assert send(app.smtp, address, letter("Too late")) == 550


def test_a_mailbox_shows_its_error_until_it_is_put_right(phone, dovecot):
    mailbox = dovecot.new_account()
    mailbox.add(letter(List_Unsubscribe="<mailto:leave@example.com>"))
    page = phone.open("/settings/newsletters")
    button(page, "Add a mailbox").click()
    for label, value in {
        "IMAP server": "127.0.0.1",
        "Port": str(dovecot.tls_port),
        "User name": mailbox.settings["username"],
        "Password": "wrong",
    }.items():
        page.get_by_label(label, exact=True).fill(value)
    button(page, "Save").click()
    status = page.get_by_role("list", name="Mailboxes").get_by_role("status")
    expect(status).to_contain_text("refused the user name or the password")

    choose(page, f"Options for {mailbox.settings['username']}", "Edit mailbox")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    button(page, "Save").click()
    expect(status).to_contain_text("Last checked")
    page.get_by_role("list", name="Senders").get_by_role("link", name="The Weekly").click()
    row(page, "Issue 1").click()
    expect(reader(page).get_by_role("link", name="Unsubscribe")).to_have_attribute(
        "href", "mailto:leave@example.com"
    )
