import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, choose, toast
from tests.browser.test_accessibility import audit  # noqa: F401
from tests.support.client import PASSWORD
from tests.support.servers import Server
from tests.support.site import Reply

pytestmark = pytest.mark.browser


@pytest.fixture
def instance(tmp_path):
    server = Server(tmp_path / "data")
    server.admin = server.add_user(is_admin=True)
    yield server
    server.stop()


def test_an_account_from_adding_to_deleting(new_device, instance, audit):  # noqa: F811
    device = new_device(instance.origin, username=instance.admin, is_phone=True)
    device.expect_failed_requests("409")
    page = device.open("/settings/users")
    dialog, rows = page.get_by_role("dialog"), page.locator(".user-list li")
    row = rows.filter(has_text="<b>Ann")

    button(page, "Add a user").click()
    page.get_by_label("User name").fill("<b>Ann")
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Create the account").click()
    expect(row).to_contain_text("Never signed in")
    ann = instance.sign_in("<b>Ann")

    choose(page, f"Actions for {instance.admin}", "Remove admin rights")
    button(dialog, "Remove admin rights").click()
    expect(dialog.get_by_role("alert")).to_contain_text("This is the only administrator.")
    button(dialog, "Cancel").click()
    choose(page, "Actions for <b>Ann", "Make an admin")
    expect(row).to_contain_text("Admin")
    choose(page, "Actions for <b>Ann", "Ban")
    button(dialog, "Ban").click()
    expect(row).to_contain_text("Banned")
    assert ann.get("/api/counts").status_code == 401
    audit(page, "users")

    page.get_by_label("Search users").fill("ann")
    expect(rows).to_have_count(1)
    choose(page, "Actions for <b>Ann", "Lift the ban")
    expect(toast(page)).to_contain_text("<b>Ann can sign in again")
    choose(page, "Actions for <b>Ann", "Delete")
    page.get_by_label("Type their user name").fill("Bob")
    button(dialog, "Delete for good").click()
    expect(dialog.get_by_role("alert")).to_have_text("This is not their user name.")
    audit(page, "deleting a user")
    page.get_by_label("Type their user name").fill("<b>ann")
    button(dialog, "Delete for good").click()
    expect(page.get_by_text("No account matches")).to_be_visible()


def test_health_says_what_is_wrong(new_device, instance, site, audit):  # noqa: F811
    client = instance.sign_in()
    feed = client.subscribe(site.publish("One"))
    site["/feed"] = Reply(status=404)
    client.post(f"/api/feeds/{feed['id']}/refresh")

    page = new_device(instance.origin, username=instance.admin).open("/settings/health")

    expect(page.get_by_role("main").get_by_role("alert")).to_contain_text("No worker is running")
    expect(page.locator(".reading-part")).to_have_text("The site answers with error 4041")
    audit(page, "health")
