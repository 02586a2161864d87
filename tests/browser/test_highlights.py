import pytest
from playwright.sync_api import expect

from tests.browser.devices import button, marks, select, toast
from tests.support.client import eventually
from tests.support.site import item

pytestmark = pytest.mark.browser

TEXT = """<p>By day the <em>tide</em> turns.</p>
<p>At night the tide turns, slowly.</p><ul><li>One 🌊</li> <li>Two</li></ul>"""


@pytest.fixture
def article(account, site):
    account.subscribe(site.publish(item("Tides", TEXT)), full_text="never")
    return account.article("Tides")


def add(account, article, **passage):
    return account.data(f"/api/articles/{article['id']}/highlights", "POST", passage)


def marked(page, highlight):
    """How the block that it starts in begins, and what its marks cover."""
    found = page.locator(f'mark[data-highlight="{highlight["id"]}"]')
    found.first.wait_for()
    block = found.first.evaluate("(mark) => mark.closest('p, li').textContent")
    return [block[:2], "".join(found.all_text_contents())]


def test_highlights_from_elsewhere_find_their_place(desktop, account, article):
    page = desktop.open(f"/all/{article['id']}")
    cases = {
        "across-elements": ({"quote": "day the tide"}, ["By", "day the tide"]),
        "other-white-space": ({"quote": "At\n  night"}, ["At", "At night"]),
        "repeated-by-prefix": ({"quote": "the tide", "prefix": "late at night "}, ["At", "the tide"]),
        "repeated-by-suffix": ({"quote": "tide turns", "suffix": ", slow"}, ["At", "tide turns"]),
        "across-blocks": ({"quote": "slowly. One 🌊 Tw"}, ["At", "slowly.One 🌊Tw"]),
    }
    made = {name: add(account, article, **passage) for name, (passage, _) in cases.items()}
    add(account, article, quote="A passage that has gone")
    add(account, article, quote="", note="On the whole")
    entries = page.locator(".highlight-entry")
    expect(entries).to_have_count(7)

    assert {name: marked(page, made[name]) for name in cases} == {
        name: case[1] for name, case in cases.items()
    }
    expect(entries.first).to_have_text("On the whole")
    expect(entries.last).to_contain_text("This passage is not in the text above.")


def test_selecting_with_the_mouse_and_the_keys_and_removing(desktop, account, article):
    def passages():
        return [(found["prefix"].strip(), found["quote"]) for found in account.data("/api/highlights")]

    page = desktop.open(f"/all/{article['id']}")
    page.locator(".prose em").dblclick()
    button(page, "Pink").click()
    expect(marks(page)).to_have_text(["tide"])
    select(page, "turns, slowly", "One")
    page.keyboard.press("h")
    both = [("By day the tide turns. At night the tide", "turns, slowly.\nOne"), ("By day the", "tide")]
    eventually(lambda: passages() == both)

    marks(page).first.click()
    button(page, "Remove").click()
    eventually(lambda: passages() == both[:1])
    button(toast(page), "Undo").click()
    eventually(lambda: sorted(passages()) == sorted(both))

    page.keyboard.press("Shift+H")
    page.get_by_role("textbox", name="Note").fill("Read again")
    page.keyboard.press("Escape")
    eventually(lambda: account.data("/api/highlights")[0]["note"] == "Read again")


def test_the_highlights_screen_pages_searches_and_exports(desktop, account, article):
    add(account, article, quote="At night", note="Moonlight")
    for number in range(50):
        add(account, article, quote=f"Passage {number}")
    page = desktop.open("/highlights")
    entries = page.locator(".highlight-entry")
    expect(entries).to_have_count(50)
    with page.expect_download() as started:
        page.get_by_role("link", name="Markdown").click()
    assert "> At night" in started.value.path().read_text()
    button(page, "Older").click()
    expect(entries).to_have_count(1)

    page.get_by_role("searchbox").fill("moonlight")
    expect(page.get_by_text("1 highlight", exact=True)).to_be_visible()
    entries.click()
    expect(marks(page)).to_have_text(["At night"])
