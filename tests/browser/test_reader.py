import re

import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, heading, reader, row, source, titles
from tests.browser.samples import LONG_TEXT, RICH_TEXT, episode
from tests.support.client import eventually
from tests.support.site import PNG, item

pytestmark = pytest.mark.browser

_OVERFLOWING = """() => [...document
    .querySelectorAll("html, .shell, main, .list-pane, .rows, .row, .reader-scroll, .prose")]
    .filter((box) => box.scrollWidth > box.clientWidth + 1
        || box.getBoundingClientRect().right > innerWidth + 1)
    .map((box) => box.className || box.tagName)"""

AWKWARD = {
    "A broken image": '<img src="/missing.png" alt="A lost chart" width="4000" height="300">',
    "W" * 300: f"<p>{'unbroken' * 200}</p>",
    "A title of many words " * 13 + "at last": "<p>Short.</p>",
    "A wide table": f"<table><tr>{'<td>column</td>' * 60}</tr></table><pre>{'code ' * 200}</pre>",
    "Two megabytes": f"<p>{'Many words, over and over. ' * 20}</p>" * 3_900,
    "مقال قصير": "<p>هذا نص عربي قصير.</p>",
}


def test_awkward_articles_never_break_the_layout(device, account, site):
    device.expect_failed_requests("missing.png")
    items = [item(title, body, hour=-n) for n, (title, body) in enumerate(AWKWARD.items())]
    account.subscribe(site.publish(*items, title="A feed with a long name " * 8))
    page = device.open()
    titles(page).first.click()
    expect(page.locator(".prose-missing")).to_have_text("A lost chart")

    for number, title in enumerate(AWKWARD):
        if number:
            button(page, "Next article").click()
        expect(reader(page).locator("h1")).to_contain_text(title[:100])
        expect(page.locator(".prose > *").first).to_be_visible()
        assert page.evaluate(_OVERFLOWING) == [], title
    expect(page.locator(".prose p")).to_have_css("direction", "rtl")
    expect(reader(page).locator("h1")).to_have_css("direction", "rtl")


def test_a_publisher_can_neither_run_script_nor_style_or_cover_the_app(desktop, account, site):
    site["/moss.png"] = PNG
    body = """<script>window.ran = 1</script><img src="/moss.png" onload="window.ran = 1">
        <style>.sidebar { display: none }</style><a href="javascript:window.ran = 1">Press</a>
        <div id="app" class="shell" style="position: fixed; inset: 0; z-index: 99">Cover</div>
        <pre><code class="shell">Borrowed</code></pre><dialog open>Ask</dialog>
        <form><input name="password"></form>"""
    account.subscribe(site.publish(item("<b onclick=x>Bold?</b> 1 < 2", body), title="<i>Mine</i> & co"))
    page = desktop.open()
    titles(page).first.click()
    page.locator(".prose").get_by_text("Press").click()

    expect(page.locator(".prose img")).to_have_js_property("naturalWidth", 1)
    assert page.evaluate("window.ran") is None
    expect(page.locator(".prose :is([style], [class], style, script, dialog, form, #app)")).to_have_count(0)
    source(page, "All").click()
    expect(heading(page, "All")).to_be_visible()


def test_footnotes_open_in_place_and_embeds_load_on_click(intercepted, account, site):
    site["/moss.png"] = PNG
    account.subscribe(site.publish(item("Rich", RICH_TEXT)))
    framed = []
    intercepted.context.route(
        "https://www.youtube-nocookie.com/**",
        lambda route: (
            framed.append(route.request.url),
            route.fulfill(body="A film", content_type="text/html"),
        ),
    )
    page = intercepted.open()
    row(page, "Rich").click()

    page.locator(".prose sup a").click()
    expect(page.get_by_role("dialog")).to_have_text("The source of the claim.")
    page.keyboard.press("Escape")
    expect(reader(page).get_by_role("link", name="a link")).to_have_attribute("target", "_blank")

    assert framed == []
    page.get_by_role("button", name="Play the video").click()
    expect(page.frame_locator("iframe").locator("body")).to_have_text("A film")
    expect(page.locator("iframe")).to_have_attribute("sandbox", re.compile("^(?!.*top-navigation)"))


def test_an_article_resumes_on_another_device(desktop, phone, account, site):
    account.subscribe(site.publish(item("Long", LONG_TEXT)))
    address = f"/all/{account.article('Long')['id']}"
    page = desktop.open(address)
    page.get_by_text("Paragraph 75 ").evaluate("(line) => line.scrollIntoView({ block: 'center' })")
    eventually(lambda: 0.45 < account.article("Long")["position"] < 0.55)
    expect(phone.open(address).get_by_text("Paragraph 75 ")).to_be_in_viewport()

    page.get_by_text("Paragraph 120 ").evaluate("(line) => line.scrollIntoView({ block: 'center' })")
    page.evaluate("new Promise((done) => requestAnimationFrame(done))")
    page.reload()
    expect(page.get_by_text("Paragraph 120 ")).to_be_in_viewport()


def test_an_episode_plays_on_between_views_and_keeps_its_position(device, account, site):
    account.subscribe(site.publish(episode(site, "Episode 1")))
    page = device.open()
    row(page, "Episode 1").click()
    button(page, "Play episode").click()
    player = page.get_by_role("region", name="Player")
    expect(player).to_contain_text("10:00")

    page.go_back()
    page.get_by_role("link", name="Saved").click()
    player.get_by_role("slider").fill("300")
    expect(player).to_contain_text(re.compile("5:0[1-9]"))
    button(player, "Pause").click()
    eventually(lambda: 0.5 < account.article("Episode 1")["position"] < 0.55)

    page.goto("/all")
    row(page, "Episode 1").click()
    button(page, "Resume episode").click()
    expect(player).to_contain_text(re.compile(r"5:[0-3]\d"))


def test_the_next_article_needs_no_request(intercepted, library):
    page = intercepted.open()
    row(page, "Hedges").wait_for()
    with page.expect_response(re.compile("contents")):
        page.keyboard.press("j")
    page.keyboard.press("j")
    expect(page.get_by_text("Soft and green.").last).to_be_visible()
    intercepted.context.route("**/api/articles/contents*", lambda route: None)
    page.keyboard.press("j")
    expect(page.locator(".prose")).to_contain_text("A hawthorn boundary")


@pytest.mark.parametrize(
    ("path", "title"),
    [
        pytest.param("/all/999999999", "This article is gone", id="article"),
        pytest.param("/feed/999999999", "There is nothing here", id="feed"),
        pytest.param("/no/such/page", "There is nothing here", id="page"),
    ],
)
def test_an_address_that_leads_nowhere_says_so(desktop, library, path, title):
    expect(heading(desktop.open(path), title)).to_be_visible()


def test_a_picture_sent_beside_the_text_is_shown(desktop, account, site):
    site["/moss.png"] = PNG
    account.subscribe(site.publish(item("Photo", extra='<enclosure url="/moss.png" type="image/png"/>')))
    page = desktop.open(f"/all/{account.article('Photo')['id']}")
    expect(page.locator(".prose img")).to_have_js_property("naturalWidth", 1)
