import hashlib

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, stored, toast
from tests.support.browser import PLAIN_HOST
from tests.support.client import PASSWORD, Client, eventually

pytestmark = pytest.mark.browser


def shown(page):
    """The set-up text, by label."""
    rows = page.locator(".new-key li")
    rows.first.wait_for()
    return dict(
        rows.evaluate_all(
            "(rows) => rows.map((row) => [...row.firstChild.children].map((part) => part.textContent))"
        )
    )


def choose_app(page, name):
    page.get_by_label("App", exact=True).select_option(label=name)


def google_reader(fields):
    form = {"Email": fields["User name"], "Passwd": fields["Password"]}
    return httpx.post(
        f"{fields['Server address']}/accounts/ClientLogin", data=form, trust_env=False
    ).is_success


def fever(fields):
    key = hashlib.md5(
        f"{fields['User name']}:{fields['Password']}".encode(), usedforsecurity=False
    ).hexdigest()
    return (
        httpx.post(f"{fields['Server address']}?api", data={"api_key": key}, trust_env=False).json()["auth"]
        == 1
    )


def wallabag(fields):
    client = fields["Client ID and client secret"]
    form = {"grant_type": "password", "client_id": client, "client_secret": client}
    form |= {"username": fields["User name"], "password": fields["Password"]}
    return httpx.post(f"{fields['Server address']}/oauth/v2/token", data=form, trust_env=False).is_success


APPS = {
    "NetNewsWire": ("/api/greader.php", google_reader),
    "Reeder": ("/api/greader.php", google_reader),
    "ReadYou": ("/api/greader.php", google_reader),
    "Capy Reader": ("", google_reader),
    "FeedMe": ("/api/greader.php", google_reader),
    "News+": ("", google_reader),
    "Another Google Reader app": ("", google_reader),
    "A Fever app": ("/fever/", fever),
    "wallabag for Android": ("/wallabag", wallabag),
    "wallabag for iOS": ("/wallabag", wallabag),
    "Wallabagger": ("/wallabag", wallabag),
    "KOReader": ("/wallabag", wallabag),
}


def expect_a_last_use(page, account):
    eventually(lambda: account.data("/api/keys")[0]["last_used_at"])
    button(page, "Done").click()
    expect(page.locator("[type=submit]:focus")).to_contain_text("Create")
    expect(page.get_by_role("main").get_by_role("listitem")).to_contain_text("Last used")


def test_an_app_password_signs_in_with_each_set_up_text_until_it_is_revoked(desktop, app, account):
    page = desktop.open("/settings/apps")
    choose_app(page, "Reeder")
    button(page, "Create app password").click()
    expect(page.get_by_role("heading", name="The password for “Reeder” is ready")).to_be_focused()
    expect(page.get_by_text("Never used")).to_be_visible()
    for name, (path, signs_in) in APPS.items():
        choose_app(page, name)
        fields = shown(page)
        assert (name, fields["Server address"], signs_in(fields)) == (name, app.origin + path, True)

    expect_a_last_use(page, account)
    assert fields["Password"] not in page.content() + stored(page)

    button(page, "Revoke Reeder").click()
    expect(toast(page)).to_contain_text("“Reeder” is revoked.")
    expect(button(page, "Revoke Reeder")).to_be_hidden()
    assert not wallabag(fields)
    assert not google_reader(fields | {"Server address": app.origin})


def test_an_api_token_works_until_it_is_revoked(phone, app, account):
    page = phone.open("/settings/apps")
    page.get_by_label("Token name").fill("<b>Backup</b>")
    button(page, "Create token").click()
    token, command = shown(page).values()
    address = f"{app.origin}/api/articles?filter=unread"
    assert command == f"curl -H 'Authorization: Bearer {token}' '{address}'"
    with httpx.Client(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as script:
        assert script.get(address).status_code == 200
        expect_a_last_use(page, account)
        button(page, "Revoke <b>Backup</b>").click()
        expect(toast(page)).to_contain_text("is revoked")
        assert script.get(address).status_code == 401


def test_newsboats_lines_are_quoted_and_can_be_copied_over_plain_http(new_device, app):
    name, origin = 'Ann "A" `B`', app.origin.replace("127.0.0.1", PLAIN_HOST)
    with Client(app.origin) as client:
        client.take_csrf_token()
        client.data("/api/auth/register", "POST", {"username": name, "password": PASSWORD})
    page = new_device(origin, username=name).open("/settings/apps")
    assert not page.evaluate("isSecureContext")
    choose_app(page, "newsboat")
    button(page, "Create app password").click()
    button(page, "Copy: Configuration").click()
    expect(toast(page)).to_contain_text("Copied.")
    choose_app(page, "Reeder")
    password = shown(page)["Password"]

    page.evaluate("document.querySelector('.new-key').append(document.createElement('textarea'))")
    page.locator("textarea").press("Control+v")
    assert page.locator("textarea").input_value().splitlines() == [
        'urls-source "feedhq"',
        f'feedhq-url "{origin}"',
        r'feedhq-login "Ann \"A\" \`B\`"',
        f'feedhq-password "{password}"',
        "feedhq-show-special-feeds no",
        "feedhq-min-items 100",
        'feedhq-flag-star "s"',
    ]
