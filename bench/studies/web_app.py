"""The web app on a large library, in Chromium: `python -m bench.studies.web_app`."""

import argparse
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.harness.figures import Figure, percentile, report
from bench.harness.publishers import fill, publishers
from tests.support.browser import chromium
from tests.support.servers import Process

COLD_LOADS, ARTICLES_OPENED = 5, 40

# Each time ends after the frame that shows the result has been painted.
_HELPERS = """
window.painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
window.until = (check) => new Promise((done) => {
    const watcher = new MutationObserver(() => check() && (watcher.disconnect(), done()));
    watcher.observe(document, { childList: true, subtree: true });
});
window.listShown = until(() => document.querySelector(".row-title"))
    .then(painted).then(() => performance.now());
"""

_SCRIPT_BYTES = """() => performance.getEntriesByType("resource")
    .filter(({ name }) => name.endsWith(".js")).reduce((sum, entry) => sum + entry.encodedBodySize, 0)"""

_NEXT_ARTICLE = """async () => {
    const before = document.querySelector(".prose");
    const shown = until(() => !before?.isConnected && document.querySelector(".prose > *"));
    const started = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "j", bubbles: true }));
    await shown;
    await painted();
    return performance.now() - started;
}"""

_SCROLL = """async ([selector, rows]) => {
    const scroller = document.querySelector(selector);
    const last = () => {
        const row = [...scroller.querySelectorAll("[aria-posinset], [aria-rowindex]")].at(-1);
        return Number(row.ariaPosInSet ?? row.ariaRowIndex);
    };
    const nodes = [], frames = [];
    for (let before = performance.now(); last() < rows; ) {
        scroller.scrollTop += 400;
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - before);
        before = now;
        nodes.push(document.getElementsByTagName("*").length);
    }
    return { nodes, frames };
}"""


def open_page(browser, server, client):
    """In a new profile: no HTTP cache, no service worker, no offline copy."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, base_url=server.origin)
    context.add_cookies([{"name": n, "value": v, "url": server.origin} for n, v in client.cookies.items()])
    context.add_init_script(_HELPERS)
    page = context.new_page()
    page.goto("/unread")
    return page


def measure(browser, server, client, feeds, rows):
    """Yields each figure with its unit and its target, if it has one."""
    loads = []
    for _ in range(COLD_LOADS):
        page = open_page(browser, server, client)
        loads.append(page.evaluate("listShown"))
        script = page.evaluate(_SCRIPT_BYTES)
        page.context.close()
    yield "script for the first screen, gzipped", script / 1000, "KB", 100
    yield "cold load to the list, median", statistics.median(loads), "ms", 1000
    yield "cold load to the list, slowest", max(loads), "ms", None

    page = open_page(browser, server, client)
    page.evaluate("listShown")
    opened = []
    for _ in range(ARTICLES_OPENED):
        page.wait_for_timeout(300)
        opened.append(page.evaluate(_NEXT_ARTICLE))
    yield "next article, median", statistics.median(opened), "ms", 50
    yield "next article, 95th percentile", percentile(opened, 0.95), "ms", None

    page.keyboard.press("Escape")
    scrolled = page.evaluate(_SCROLL, [".rows", rows])
    tenth = len(scrolled["nodes"]) // 10
    early = max(scrolled["nodes"][:tenth])
    yield f"most nodes, first tenth of {rows:,} rows", early, "", None
    yield "most nodes, last tenth", max(scrolled["nodes"][-tenth:]), "", round(early * 1.1)
    yield "frame while scrolling them, median", statistics.median(scrolled["frames"]), "ms", None
    yield "frame while scrolling them, 95th percentile", percentile(scrolled["frames"], 0.95), "ms", None

    page.goto("/feeds")
    page.locator("tbody tr").first.wait_for()
    scrolled = page.evaluate(_SCROLL, [".feeds-scroll", feeds])
    if scrolled["frames"]:  # A few feeds fit on the screen.
        yield "frame in the Feeds table, 95th percentile", percentile(scrolled["frames"], 0.95), "ms", None


def in_chromium(server, client, feeds: int, articles: int) -> Iterator[Figure]:
    """It scrolls through so many feeds, and so many unread articles up to 10,000."""
    with chromium() as browser:
        for name, *figure in measure(browser, server, client, feeds, min(10_000, articles)):
            yield Figure(f"web app: {name}", *figure)


def figures(feeds: int = 1_000, items: int = 200) -> Iterator[Figure]:
    with (
        tempfile.TemporaryDirectory() as folder,
        publishers(feeds, items) as published,
        Process(Path(folder) / "data") as server,
    ):
        client = server.sign_in(server.add_user("bench"))
        fill(client, published)
        yield from in_chromium(server, client, feeds, feeds * items)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("--feeds", type=int)
    parser.add_argument("--items", type=int, help="articles in each feed")
    report(figures(**vars(parser.parse_args())))
