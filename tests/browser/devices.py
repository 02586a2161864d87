"""A browser profile, and the words in which tests speak of the app's screens."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.client import PASSWORD, Client, eventually

DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}

_REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation",
    (event) => console.error(`Policy violation: ${event.violatedDirective} ${event.blockedURI}`))"""

_STORED = """async () => {
    const open = indexedDB.open("leafpost");
    open.onupgradeneeded = () => open.transaction.abort();
    const db = await new Promise((done) => { open.onsuccess = open.onerror = () => done(open.result) });
    const all = db?.transaction("offline").objectStore("offline").getAll();
    const values = all ? await new Promise((done) => { all.onsuccess = () => done(all.result) }) : [];
    const names = await caches.keys();
    const requests = await Promise.all(names.map(async (name) => (await caches.open(name)).keys()));
    const addresses = requests.flat().map(({ url }) => url).filter((url) => url.includes("/api/"));
    return JSON.stringify([values, addresses, { ...localStorage }, { ...sessionStorage }]);
}"""


class Device:
    def __init__(self, browser, origin, username=None, is_phone=False, **options):
        self.is_phone = is_phone
        self.context = browser.new_context(
            base_url=origin,
            **(PHONE if is_phone else DESKTOP) | {"locale": "en-GB", "reduced_motion": "reduce"} | options,
        )
        self.context.set_default_timeout(15_000)
        self.context.add_init_script(_REPORT_VIOLATIONS)
        self._problems, self._expected = [], []
        self.context.on("console", self._note)
        self.context.on("weberror", lambda error: self._problems.append(str(error.error.stack)))
        if username:
            with Client(f"http://127.0.0.1:{urlsplit(origin).port}") as client:
                client.log_in(username)
                cookies = client.cookies.items()
            self.context.add_cookies(
                [{"name": name, "value": value, "url": origin} for name, value in cookies]
            )

    def _note(self, message):
        if message.type == "error":
            self._problems.append(f"{message.text} {message.location.get('url')}")

    def expect_failed_requests(self, pattern):
        """Chromium logs every request that fails, even one that a test makes fail."""
        self._expected.append(re.compile(f"Failed to load resource.*({pattern})"))

    def open(self, path="/unread"):
        page = self.context.new_page()
        page.goto(path)
        page.locator("main h1").first.wait_for(state="attached")
        return page

    def close(self):
        problems = [text for text in self._problems if not any(rule.match(text) for rule in self._expected)]
        self.context.close()
        return problems


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True, level=1)


def titles(page):
    return page.locator(".row-title")


def row(page, title):
    return page.locator(".row").filter(has=page.get_by_text(title, exact=True))


def expect_read(page, title, is_read=True):
    expect(row(page, title)).to_have_attribute("data-read", str(is_read).lower())


def reader(page):
    return page.get_by_role("region", name="Reader")


def source(page, name):
    """A link in the sidebar. Its text ends with its count."""
    return page.locator(".source-link").filter(has=page.get_by_text(name, exact=True))


def choose(page, menu, item):
    button(page, menu).click()
    page.get_by_role("menu").get_by_text(item, exact=True).click()


def select(page, first, last=None, nth=0):
    """Selects from the nth `first` in the article's text to the end of the next `last`."""
    page.locator(".article .prose").get_by_text(first).first.wait_for()
    page.evaluate(
        """([first, last, nth]) => {
            const walker = document.createTreeWalker(document.querySelector(".article .prose"), 4);
            const nodes = [];
            while (walker.nextNode()) nodes.push(walker.currentNode);
            const start = nodes.filter((node) => node.data.includes(first))[nth];
            const end = nodes.slice(nodes.indexOf(start)).find((node) => node.data.includes(last));
            const to = end.data.indexOf(last) + last.length;
            getSelection().setBaseAndExtent(start, start.data.indexOf(first), end, to);
        }""",
        [first, last or first, nth],
    )


def marks(page):
    return page.locator("mark.highlight")


def toast(page):
    return page.get_by_role("log")


def notice(page):
    return page.locator(".connection p")


def sign_in(page, username, password=PASSWORD):
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password").fill(password)
    button(page, "Sign in").click()


def stored(page):
    """All that the browser keeps for the app, as text."""
    return page.evaluate(_STORED)


def wait_until_stored(page, *texts):
    page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    eventually(lambda: all(text in stored(page) for text in texts))


def top_row(page):
    """The title at the top of the list, and how far its row is scrolled out of sight."""
    return page.evaluate("""() => {
        const { top } = document.querySelector(".rows").getBoundingClientRect();
        const row = [...document.querySelectorAll(".row")]
            .find((row) => row.getBoundingClientRect().bottom > top + 1);
        return row && [row.querySelector("h2").textContent, top - row.getBoundingClientRect().top];
    }""")


def scroll_list_to(page, title):
    """Scrolls down a screen at a time, until this row is partly out at the top."""
    step = """async (title) => {
        // Rows that have not been drawn yet would be scrolled past.
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        const rows = document.querySelector(".rows");
        const found = [...rows.querySelectorAll(".row")]
            .find((row) => row.querySelector("h2").textContent === title);
        const gap = found ? found.getBoundingClientRect().top - rows.getBoundingClientRect().top + 30 : 800;
        rows.scrollTop += gap;
        return Math.abs(gap) < 1;
    }"""
    titles(page).first.wait_for()
    eventually(lambda: page.evaluate(step, title) and page.evaluate(step, title))
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def expect_top_row(page, title, offset=30):
    titles(page).first.wait_for()
    eventually(lambda: (top := top_row(page)) and top[0] == title and abs(top[1] - offset) <= 2, 15)


def swipe(page, target, across):
    box = target.bounding_box()
    x, y = box["x"] + box["width"] / 2 - across / 2, box["y"] + box["height"] / 2
    session = page.context.new_cdp_session(page)
    for kind, share in [("touchStart", 0), *(("touchMove", step / 6) for step in range(1, 7))]:
        session.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x + across * share, "y": y}]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def drop_file(page, name, text):
    transfer = page.evaluate_handle(
        """([name, text]) => {
            const data = new DataTransfer();
            data.items.add(new File([text], name));
            return data;
        }""",
        [name, text],
    )
    page.locator(".drop-zone").dispatch_event("drop", {"dataTransfer": transfer})
