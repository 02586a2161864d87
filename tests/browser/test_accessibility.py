from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, drop_file, heading, marks, notice, row, select, toast
from tests.browser.samples import RICH_TEXT, episode
from tests.support.site import Reply, item, opml, outline, pdf
from tests.support.site import page as web_page

pytestmark = pytest.mark.browser

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"

_VIOLATIONS = """async (options) => (await axe.run({ ...options, resultTypes: ["violations"] })).violations
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id} ${node.target}: ${node.failureSummary}`))"""

# Links in running text are as high as their line. A box in a label is pressed through the label.
_SMALL_TARGETS = """() => [...(document.querySelector("dialog") ?? document)
    .querySelectorAll("a[href], button, input, select, summary")]
    .filter((target) => target.checkVisibility({ visibilityProperty: true }))
    .filter((target) => !target.closest(".prose, h1, .facts, .entrance-other"))
    .map((target) => target.closest("label") ?? target)
    .filter((target) => Math.min(target.offsetWidth, target.offsetHeight) < 44)
    .map((target) => `${target.offsetWidth}x${target.offsetHeight} ${target.outerHTML.slice(0, 90)}`)"""


@pytest.fixture
def audit():
    """Checks the screen on show in both themes, and on a phone the size of what can be pressed."""
    if not AXE.is_file():
        pytest.skip("Accessibility: run `npm ci` in frontend/ for axe-core")
    script, found = AXE.read_text(), []

    def check(page, screen):
        if not page.evaluate("'axe' in window"):
            page.evaluate(script)
        # A theme changes nothing but colours.
        for scheme, options in [
            ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}),
            ("light", {}),
        ]:
            page.emulate_media(color_scheme=scheme)
            found.extend(f"{screen}, {scheme}: {text}" for text in page.evaluate(_VIOLATIONS, options))
        if page.viewport_size["width"] < 760:
            found.extend(f"{screen}: {text}" for text in page.evaluate(_SMALL_TARGETS))

    yield check
    assert not found, "\n".join(found)


def go(page, path, text):
    page.evaluate(
        "(path) => { history.pushState({}, '', path); dispatchEvent(new PopStateEvent('popstate')) }", path
    )
    expect(page.get_by_role("main").get_by_text(text).first).to_be_visible()


def audit_dialog(audit, page, screen):
    expect(page.get_by_role("dialog")).to_be_visible()
    audit(page, screen)
    page.keyboard.press("Escape")


@pytest.mark.parametrize("is_phone", [False, True], ids=["desktop", "phone"])
def test_before_signing_in(new_device, app, account, audit, is_phone):
    page = new_device(app.origin, is_phone=is_phone).open("/")
    audit(page, "sign-in")
    go(page, "/register", "Create your account")
    audit(page, "create an account")


def test_reading(device, account, library, site, audit):
    device.expect_failed_requests("ERR_")
    account.subscribe(site.publish(episode(site, "Episode"), item("Rich", RICH_TEXT, hour=9)))
    account.mark("Moss", is_read=True, is_favorite=True)
    page = device.open("/all")
    row(page, "Rich").wait_for()
    audit(page, "list")
    button(page, "View options").click()
    audit_dialog(audit, page, "menu")
    for key, screen in [("?", "keys"), ("Control+k", "palette")]:
        page.keyboard.press(key)
        audit_dialog(audit, page, screen)

    row(page, "Rich").click()
    page.locator(".prose table").wait_for()
    audit(page, "reader")
    button(page, "Text and theme").click()
    audit_dialog(audit, page, "typography")
    page.locator(".prose sup a").click()
    audit_dialog(audit, page, "footnote")

    go(page, f"/all/{account.article('Episode')['id']}", "Play episode")
    button(page, "Play episode").click()
    page.keyboard.press("Shift+A")
    expect(toast(page)).to_contain_text("Undo")
    audit(page, "player and message")

    go(page, f"/feed/{library.garden['id']}?q=hawthorn", "1 result")
    audit(page, "search")
    go(page, "/for-you", "Nothing like your favourites")
    audit(page, "for you")
    go(page, "/settings/digests", "Digest by e-mail")
    audit(page, "digest")
    go(page, "/unread", "all caught up")
    audit(page, "empty list")
    device.context.set_offline(True)
    go(page, "/all?q=ferns", "Not available offline")
    expect(notice(page)).to_be_visible()
    audit(page, "offline")


def test_managing(device, account, site, audit):
    page = device.open()
    audit(page, "welcome")
    site["/down"] = Reply(status=500)
    feeds = [outline(site.url(path), path) for path in ("/down", "/gone")] + [outline(site.publish("One"))]
    drop_file(page, "feeds.opml", opml(*feeds).decode())
    expect(heading(page, "Import finished")).to_be_visible()
    expect(page.locator(".entries li")).to_have_count(3)
    audit(page, "import report")

    go(page, f"/add?url={site.publish('Two', path='/other')}", "1 feed found")
    page.get_by_text("This feed needs a password").click()
    audit(page, "add")

    go(page, "/feeds", "1 is failing")
    page.get_by_label("Select A feed").check()
    audit(page, "feeds")
    page.locator(".status-failing").click()
    audit_dialog(audit, page, "failing feed")
    button(page.get_by_role("main"), "Actions for A feed").click()
    page.get_by_role("menuitem", name="Edit feed").click()
    page.get_by_label("Feed address").wait_for()
    audit_dialog(audit, page, "edit a feed")

    screens = {
        "/settings/appearance": "Typeface",
        "/settings/account": "New password",
        "/settings/devices": "This device",
        "/settings/saving": "Browser extension",
        "/settings/newsletters": "Add a mailbox",
        "/settings/notifications": "Choose a feed",
        "/settings/transfer": "Past imports",
        "/add": "Import from another app",
        "/nowhere": "There is nothing here",
        "/browse": "A feed",
    }
    for path, text in screens.items():
        go(page, path, text)
        audit(page, path)


def test_apps(device, audit):
    page = device.open("/settings/apps")
    page.get_by_label("Token name").fill("Backup script")
    audit(page, "apps")
    page.get_by_label("App", exact=True).select_option(label="KOReader")
    button(page, "Create app password").click()
    button(page, "Create token").click()
    expect(page.get_by_text("Never used")).to_have_count(2)
    audit(page, "new keys")


@pytest.mark.parametrize("is_phone", [False, True], ids=["desktop", "phone"])
def test_forms(new_device, app, forms, audit, is_phone):
    operator = app.add_user(f"operator{is_phone:d}", "--admin")
    page = new_device(app.origin, username=operator, is_phone=is_phone).open("/settings/forms")
    page.get_by_text("leafpost forms init").wait_for()
    audit(page, "no forms")

    forms.smtp.reply("RCPT", None, "550 No such mailbox", *["451 Mailbox busy"] * 9)
    for _ in range(3):
        forms.submit()
    forms.wait_for_states("waiting", "refused", "sent")
    page = new_device(forms.origin, username="admin", is_phone=is_phone).open("/settings/forms")
    page.get_by_text("HTML for your site").first.click()
    audit(page, "forms")
    go(page, "/settings/forms?form=generic", "No submissions here")
    audit(page, "no submissions")


def test_saving(device, account, site, audit):
    device.expect_failed_requests("422.*feed-discovery")
    site["/page"], site["/paper"] = web_page("Lichen", "Red. Green. Blue. Pink. Purple."), pdf("A paper")
    failed, paper = account.save(site.url("/gone")), account.save(site.url("/paper"))
    article = account.save(site.url("/page"), labels=["Botany"])
    colours = {"Red": "#ffeb3b", "Green": "#8bd48b", "Blue": "#7cc0f5", "Pink": "#f79ac0", "Lost": "#bda0f0"}
    for quote, color in colours.items():
        body = {"quote": quote, "color": color, "note": "A note"}
        account.data(f"/api/articles/{article['id']}/highlights", "POST", body)
    page = device.open("/saved")
    row(page, "Lichen").wait_for()
    audit(page, "saved")

    row(page, "Lichen").click()
    select(page, "Purple")
    expect(page.get_by_role("toolbar")).to_be_visible()
    audit(page, "highlights in the reader")
    page.evaluate("getSelection().removeAllRanges()")
    marks(page).first.click()
    audit_dialog(audit, page, "edit a highlight")
    page.keyboard.press("l")
    audit_dialog(audit, page, "label picker")

    go(page, f"/saved/{paper['id']}", "Download the PDF")
    page.locator(".pdf-pages canvas").wait_for()
    audit(page, "PDF")
    screens = {
        f"/saved/{failed['id']}": "could not be fetched",
        "/highlights": "5 highlights",
        f"/save?url={site.url('/page')}": "has no feed",
    }
    for path, text in screens.items():
        go(page, path, text)
        audit(page, path)
    go(page, "/settings/transfer", "Everything")
    page.get_by_text("Import from a Miniflux server").click()
    audit(page, "Miniflux")
    if device.is_phone:
        go(page, "/browse", "Botany")
        audit(page, "labels")
    button(page, "New label").click()
    audit_dialog(audit, page, "new label")
