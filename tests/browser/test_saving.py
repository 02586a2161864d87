import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.devices import (
    button,
    choose,
    drop_file,
    heading,
    marks,
    reader,
    row,
    select,
    source,
    swipe,
    titles,
    toast,
    wait_until_stored,
)
from tests.support.client import eventually
from tests.support.miniflux import TOKEN, Miniflux
from tests.support.site import PNG, item, pdf
from tests.support.site import page as web_page

pytestmark = pytest.mark.browser


@pytest.fixture
def lichen(account, site):
    site["/lichen"] = web_page("Lichen")
    return account.save(site.url("/lichen"))


def test_save_highlight_reload_search_and_read_offline(device, account, site):
    device.expect_failed_requests("ERR_|422|404")
    site["/wall.png"], site["/later"] = PNG, web_page("Later")
    picture = '<img src="/wall.png" alt="A wall" width="600" height="400">'
    site["/lichen"] = web_page("Lichen", "It grows on old stone.", "Rain wakes it.", extra=picture)
    page = device.open(f"/save?title=Shared&text=Look: {site.url('/lichen')}")
    expect(page.get_by_text("This page has no feed")).to_be_visible()
    assert account.titles() == []
    button(page, "Save for later").click()
    page.get_by_role("link", name="Read now").click()

    select(page, "old stone")
    button(page, "Highlight with a note").click()
    page.get_by_role("textbox", name="Note").fill("Ask about gneiss")
    button(page, "Done").click()
    eventually(lambda: [found["note"] for found in account.data("/api/highlights")] == ["Ask about gneiss"])
    page.reload()
    expect(marks(page)).to_have_text(["old stone"])
    page.goto("/all?q=gneiss")
    expect(titles(page)).to_have_text(["Lichen"])

    wait_until_stored(page, "Ask about gneiss", '"archived":0', f'"{page.url.split("/all")[0]}/api/images')
    device.context.set_offline(True)
    page.goto("/saved")
    row(page, "Lichen").click()
    expect(marks(page)).to_have_text(["old stone"])
    page.get_by_alt_text("A wall").scroll_into_view_if_needed()
    eventually(lambda: page.get_by_alt_text("A wall").evaluate("(image) => image.naturalWidth"))
    select(page, "Rain wakes")
    button(page, "Green").click()
    page.reload()
    marks(page).last.click()
    button(page, "Blue").click()
    button(page, "Done").click()
    button(reader(page), "Archive").click()
    page.goto(f"/add?url={site.url('/later')}")
    button(page, "Save for later").click()
    expect(page.get_by_text("when the connection is back")).to_be_visible()

    device.context.set_offline(False)
    eventually(lambda: account.titles(filter="saved") == ["Later"])
    assert account.titles(filter="archived") == ["Lichen"]
    assert [(found["quote"], found["color"]) for found in account.data("/api/highlights")] == [
        ("Rain wakes", "#7cc0f5"),
        ("old stone", "#ffeb3b"),
    ]


def test_subscribing_and_saving_at_once(desktop, account, site):
    site.publish("One")
    site["/post"] = web_page("A post", extra='<link rel="alternate" type="application/rss+xml" href="/feed">')
    page = desktop.open(f"/add?url={site.url('/post')}")
    page.get_by_label("Also save this page").check()
    button(page, "Subscribe").click()
    expect(titles(page)).to_have_text(["One"])
    source(page, "Saved").click()
    expect(titles(page)).to_have_text(["A post"])


def test_a_failed_page_says_why_and_can_be_retried(desktop, account, site):
    account.save(site.url("/late"))
    page = desktop.open("/")
    expect(page.locator(".row")).to_contain_text("404")
    expect(page.locator(".row")).to_have_attribute("data-read", "false")
    page.keyboard.press("j")
    expect(reader(page).get_by_role("status")).to_contain_text("404")
    site["/late"] = web_page("At last")
    button(page, "Retry").click()
    expect(heading(page, "At last")).to_be_visible()
    expect(page.locator(".prose")).to_contain_text("Second.")
    expect(reader(page).get_by_role("status")).to_be_hidden()


def test_a_pdf_is_drawn_and_can_be_read_as_text_or_downloaded(desktop, account, site):
    site["/paper"] = pdf("Spores travel far")
    page = desktop.open(f"/saved/{account.save(site.url('/paper'))['id']}")
    has_ink = (
        "(page) => page.getContext('2d').getImageData(0, 0, page.width, 400).data.some((level) => level < 99)"
    )
    assert page.locator(".pdf-pages canvas").evaluate(has_ink)
    with page.expect_download() as started:
        page.get_by_role("link", name="Download the PDF").click()
    assert started.value.path().read_bytes().startswith(b"%PDF")
    button(page, "Show as text").click()
    expect(page.locator(".prose")).to_contain_text("Spores travel far")


def test_switching_between_the_feeds_text_and_the_full_page(desktop, account, site):
    site["/post"] = web_page("Post", "The whole story.")
    feed = account.subscribe(
        site.publish(item("Post", "A teaser.", link=site.url("/post"))), full_text="never"
    )
    page = desktop.open()
    row(page, "Post").click()
    button(page, "Show the full page").click()
    expect(page.locator(".prose")).to_contain_text("The whole story.")
    page.keyboard.press("f")
    expect(page.locator(".prose")).to_have_text("A teaser.")

    choose(page, "Actions for A feed", "Edit feed…")
    page.get_by_label("Always").check()
    page.get_by_label("CSS selector").fill("article")
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    changed = account.data(f"/api/feeds/{feed['id']}")
    assert (changed["full_text"], changed["selector"]) == ("always", "article")


def test_renaming_and_deleting_a_page_with_undo(desktop, account, lichen):
    page = desktop.open(f"/saved/{lichen['id']}")
    button(reader(page), "More actions").click()
    page.get_by_role("menuitem", name="Edit the title").click()
    page.get_by_label("Title", exact=True).fill("Crusts")
    page.keyboard.press("Enter")
    eventually(lambda: account.titles() == ["Crusts"])

    page.keyboard.press("#")
    expect(page.get_by_text("Nothing saved for later")).to_be_visible()
    button(toast(page), "Undo").click()
    row(page, "Crusts").click()
    expect(source(page, "Saved")).to_have_text("Saved 1")
    assert account.titles() == ["Crusts"]
    page.keyboard.press("#")
    button(toast(page), "Dismiss").click()
    eventually(lambda: account.titles() == [])


def test_a_swipe_archives_a_saved_page(phone, account, lichen):
    page = phone.open("/saved")
    swipe(page, row(page, "Lichen"), 160)
    eventually(lambda: account.titles(filter="archived") == ["Lichen"])


def test_labels(desktop, account, lichen):
    def names():
        return [label["name"] for label in account.data("/api/labels")]

    page = desktop.open(f"/saved/{lichen['id']}")
    button(reader(page), "Labels").click()
    page.keyboard.type("Botany\nStone\n")
    page.keyboard.press("Escape")
    expect(source(page, "Stone")).to_have_text("Stone 1")
    choose(page, "Actions for Stone", "Move up")
    eventually(lambda: names() == ["Stone", "Botany"])

    choose(page, "Actions for Stone", "Edit label…")
    page.get_by_label("Name").fill("Rock")
    page.get_by_label("Description").fill("What it grows on")
    button(page, "Blue").click()
    button(page, "Save").click()
    expect(row(page, "Lichen")).to_contain_text("Rock")
    assert account.data("/api/labels")[0]["color"] == "#5b9bd0"
    source(page, "Rock").click()
    expect(page.get_by_text("What it grows on")).to_be_visible()
    expect(titles(page)).to_have_text(["Lichen"])

    choose(page, "Actions for Botany", "Delete label")
    expect(source(page, "Botany")).to_be_hidden()
    button(toast(page), "Undo").click()
    choose(page, "Actions for Botany", "Merge into…")
    page.get_by_role("menuitem", name="Rock").click()
    page.reload()
    eventually(lambda: names() == ["Rock"])
    expect(page.locator(".row .label-chip")).to_have_text(["Rock"])


def test_importing_saved_links_and_exporting_everything(desktop, site):
    site["/moss"] = web_page("Moss")
    page = desktop.open()
    rows = "title,url,time_added,tags,status\n"
    rows += f"Moss,{site.url('/moss')},1700000000,botany,unread\nBad,not a link,1,,unread\n"
    drop_file(page, "pocket.csv", rows)
    expect(heading(page, "Import finished")).to_be_visible()
    expect(page.locator(".totals div")).to_have_text(["Articles1", "Not added1"])
    expect(page.locator('[data-status="failed"]')).to_contain_text("3")
    page.get_by_role("link", name="Start reading").click()
    expect(titles(page)).to_have_text(["Moss"])
    expect(source(page, "botany")).to_have_text("botany 1")

    with page.expect_download() as book:
        choose(page, "View options", "Download as EPUB")
    assert zipfile.ZipFile(book.value.path()).read("mimetype") == b"application/epub+zip"
    page.goto("/settings/transfer")
    with page.expect_download() as everything:
        page.get_by_role("link", name="Download ZIP").click()
    assert zipfile.is_zipfile(everything.value.path())


def test_pulling_from_a_miniflux_server(desktop, site, other_site):
    miniflux = Miniflux(other_site)
    miniflux.entry(miniflux.feed(site.publish(item("Kept", hour=1))), "Kept", 1)
    page = desktop.open("/settings/transfer")
    page.get_by_text("Import from a Miniflux server").click()
    page.get_by_label("Miniflux address").fill(miniflux.url)
    page.get_by_label("API key").fill(TOKEN)
    button(page, "Import").click()
    expect(page.locator(".totals div")).to_have_text(["Articles1", "Feeds1", "Not added0"])
    page.get_by_role("link", name="Start reading").click()
    expect(titles(page)).to_have_text(["Kept"])


@pytest.mark.parametrize(
    ("in_text", "shown"),
    [("", "cover.png"), ('<img src="/wall.png" alt="A wall" width="600" height="400">', "wall.png")],
    ids=["no picture in the text", "a picture in the text"],
)
def test_a_pages_own_picture_leads_a_text_that_has_none(desktop, account, site, in_text, shown):
    site["/cover.png"] = site["/wall.png"] = PNG
    site["/lichen"] = reply = web_page("Lichen", extra=in_text)
    reply.body = reply.body.replace("<head>", '<head><meta property="og:image" content="/cover.png">')
    picture = desktop.open(f"/saved/{account.save(site.url('/lichen'))['id']}").locator(".prose img")
    expect(picture).to_have_count(1)
    assert shown in picture.get_attribute("src")
    eventually(lambda: picture.evaluate("(image) => image.naturalWidth"))
