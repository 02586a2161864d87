import json

import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, choose, heading, reader, sign_in, toast
from tests.support.client import eventually
from tests.support.notices import DESTINATIONS, posted
from tests.support.push import PushReceiver, vapid_claims
from tests.support.site import Reply

pytestmark = pytest.mark.browser

# Stands in for the browser's link to its maker's push service, which no test may reach.
_PUSH_SERVICE = """(subscription) => {
    const made = {
        endpoint: subscription.endpoint,
        toJSON: () => subscription,
        unsubscribe: async () => localStorage.removeItem("server-key"),
    };
    PushManager.prototype.getSubscription = async () => (localStorage["server-key"] ? made : null);
    PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
        localStorage["server-key"] = applicationServerKey;
        return made;
    };
}"""
_SHOWN = """async () => (await (await navigator.serviceWorker.ready).getNotifications())
    .map(({ title, body }) => [title, body])"""
_CLICK = """async () => {
    const [notification] = await registration.getNotifications();
    const click = new NotificationEvent("notificationclick", { notification });
    await new Promise((done) => dispatchEvent(Object.assign(click, { waitUntil: done })));
}"""


def shown_after_push(page, origin, message):
    """A push through the debugger is sent once and not confirmed, so on a busy machine it can be lost."""
    page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    session, registrations = page.context.new_cdp_session(page), []
    session.on("ServiceWorker.workerRegistrationUpdated", lambda e: registrations.extend(e["registrations"]))
    session.send("ServiceWorker.enable")
    eventually(lambda: page.evaluate("true") and registrations)
    address = {"origin": origin, "registrationId": registrations[0]["registrationId"]}
    session.send("ServiceWorker.deliverPushMessage", address | {"data": json.dumps(message)})
    page.wait_for_timeout(500)
    return page.evaluate(_SHOWN)


def test_a_browser_is_notified_until_it_signs_out(new_device, app, account, site):
    feed = account.subscribe(site.publish("Moss"), full_text="never")
    receiver = PushReceiver(site)
    device = new_device(app.origin, username=account.user["username"], permissions=["notifications"])
    device.context.add_init_script(f"({_PUSH_SERVICE})({json.dumps(receiver.subscription)})")
    page = device.open("/settings/notifications")

    button(page, "Notify this browser").click()
    button(page, "Test Chrome on Linux").click()
    expect(page.get_by_text("Last delivered just now")).to_be_visible()
    assert vapid_claims(site.requests("/push")[0], page.evaluate("localStorage['server-key']"))
    (message,) = receiver.messages()
    message["path"] = f"/feed/{feed['id']}/{account.article('Moss')['id']}"
    shown = eventually(lambda: shown_after_push(page, app.origin, message))
    assert shown[0] == ["A test from Leafpost", "Notifications reach you here."]
    device.context.service_workers[0].evaluate(_CLICK)
    expect(reader(page)).to_contain_text("All about Moss.")

    device.context.clear_cookies()
    device.expect_failed_requests("401|403")
    (before,) = account.data(DESTINATIONS)
    page.goto("/settings/account")
    sign_in(page, account.user["username"])
    eventually(lambda: [each["id"] > before["id"] for each in account.data(DESTINATIONS)] == [True])

    button(page.get_by_role("main"), "Sign out").click()
    eventually(lambda: account.data(DESTINATIONS) == [])
    expect(button(page, "Sign in")).to_be_visible()
    assert page.evaluate("localStorage['server-key']") is None


def test_a_webhook_is_added_tested_and_mended(phone, site):
    site["/hook"], site["/mended"] = Reply(status=404), "ok"
    phone.expect_failed_requests("502")
    page = phone.open("/settings/notifications")
    button(page, "Add a webhook").click()
    page.get_by_label("Webhook address").fill(site.url("/hook"))
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("whsec_")
    button(page, "Done").click()

    button(page, "Test Webhook").click()
    expect(page.get_by_role("main")).to_contain_text("Failed just now: The site has nothing at this address")
    button(page, "Edit Webhook").click()
    page.get_by_label("Webhook address").fill(site.url("/mended"))
    button(page, "Save").click()
    button(page, "Test Webhook").click()
    expect(page.get_by_text("Last delivered just now")).to_be_visible()
    assert [body["type"] for body in posted(site, "/mended")] == ["test"]

    button(page, "Remove Webhook").click()
    expect(toast(page)).to_contain_text("“Webhook” is removed.")


def test_feeds_are_chosen_in_their_editor_and_in_the_settings(desktop, account, site):
    news = account.subscribe(site.publish("One", title="News"), full_text="never")
    blog = account.subscribe(site.publish("Two", path="/blog", title="Blog"), full_text="never")
    page = desktop.open(f"/feed/{news['id']}")
    expect(heading(page, "News")).to_be_visible()
    page.locator(".source-link").get_by_text("News").hover()
    choose(page, "Actions for News", "Edit feed…")
    page.get_by_label("Notify me of new articles").check()
    expect(page.get_by_text("Say where in Settings")).to_be_visible()
    button(page, "Save").last.click()
    expect(page.get_by_role("dialog")).to_be_hidden()

    page.goto("/settings/notifications")
    page.get_by_label("Choose a feed").select_option(label="Blog")
    button(page.get_by_role("main"), "Add").click()
    expect(button(page, "Stop notifying for Blog")).to_be_visible()
    button(page, "Stop notifying for News").click()

    eventually(lambda: account.data("/api/notifications/feeds") == [blog["id"]])
