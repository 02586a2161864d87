import io
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browser import LOOPBACK_ONLY
from tests.support.client import PASSWORD, eventually
from tests.support.site import Site
from tests.support.site import page as article_page

pytestmark = pytest.mark.browser

PRESS_THE_BUTTON = """async (url) => {
  const [tab] = await chrome.tabs.query({ url });
  chrome.action.onClicked.dispatch(tab);
  return tab.id;
}"""


@pytest.fixture
def with_extension(browser, account, tmp_path):
    zipfile.ZipFile(io.BytesIO(account.get("/api/extension").content)).extractall(tmp_path / "extension")
    context = browser.browser_type.launch_persistent_context(
        tmp_path / "profile",
        executable_path=shutil.which("chromium"),
        args=[*LOOPBACK_ONLY, f"--load-extension={tmp_path / 'extension'}"],
        ignore_default_args=["--disable-extensions"],
    )
    yield context
    context.close()


def test_the_extension_saves_the_page_as_the_signed_in_browser_sees_it(app, account, with_extension):
    context = with_extension
    worker = (
        context.service_workers[0] if context.service_workers else context.wait_for_event("serviceworker")
    )
    options = context.new_page()
    options.goto(worker.url.replace("background.js", "options.html"))
    options.get_by_label("address").fill(app.origin)
    options.get_by_label("Name").fill(account.user["username"])
    options.get_by_label("Password").fill("not the password")
    options.get_by_role("button", name="Sign in").click()
    expect(options.get_by_role("status")).to_contain_text("invalid")
    options.get_by_label("Password").fill(PASSWORD)
    options.get_by_role("button", name="Sign in").click()
    expect(options.get_by_role("status")).to_contain_text("Signed in")

    # No test can press a toolbar button, which is what grants a tab. This host is granted from the start.
    with Site("127.0.0.1") as site:
        site["/paid"] = lambda seen: article_page(
            "Paid", "For members." if "cookie" in seen.headers else "Join."
        )
        context.add_cookies([{"name": "member", "value": "yes", "url": site.origin}])
        context.new_page().goto(site.url("/paid"))
        tab_id = worker.evaluate(PRESS_THE_BUTTON, site.url("/paid"))
        eventually(lambda: worker.evaluate("(tabId) => chrome.action.getBadgeText({ tabId })", tab_id) == "✓")

        assert "For members." in account.article("Paid")["content"]
        assert len(site.requests("/paid")) == 1
