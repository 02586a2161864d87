"""Debian's Chromium, able to reach loopback alone."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# A name for loopback that browsers do not trust, as they do not trust an address on a home network.
PLAIN_HOST = "leafpost.test"
LOOPBACK_ONLY = [
    f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.*",
    "--no-proxy-server",
]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=LOOPBACK_ONLY)
        yield browser
        browser.close()
