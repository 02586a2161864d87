from playwright.sync_api import expect

from tests.browser.devices import button
from tests.support.hub import Hub
from tests.support.servers import Server
from tests.support.site import rss


def test_a_feed_shows_that_it_is_pushed(new_device, site, tmp_path, request):
    server = Server(tmp_path, has_worker=True, BASE_URL="http://leafpost.test")
    request.addfinalizer(server.stop)
    account = server.sign_in()
    with Hub(server.origin) as hub:
        site["/feed"] = hub.feed(site.url(), "One")
        account.subscribe(site.url())
        device = new_device(server.origin, username=account.user["username"])
        page = device.open("/feeds")

        button(page, "Pushed").click()
        expect(page.get_by_role("dialog", name="How A feed is updated")).to_contain_text("only once a day")

        page.goto("/unread")
        expect(page.locator("main")).to_contain_text("All about One.")
        hub.push(rss("Two"))
        expect(button(page, "1 new")).to_be_visible()
        page.close()
