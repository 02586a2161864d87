"""newsboat, in its feedhq mode, against the running server."""

import os
import pty
import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing, contextmanager, suppress

import pytest

from tests.support.apps import Apps
from tests.support.client import eventually
from tests.support.shelves import marked, stock

NEWSBOAT = shutil.which("newsboat")
pytestmark = pytest.mark.skipif(not NEWSBOAT, reason="newsboat is not installed")

# Without feedhq-url, and with the special feeds, it would call feedhq.org.
CONFIG = """
urls-source "feedhq"
feedhq-url "{url}"
feedhq-show-special-feeds no
feedhq-login "{username}"
feedhq-password "{password}"
feedhq-min-items 100
feedhq-flag-star "s"
article-sort-order title
"""


class Newsboat:
    def __init__(self, home, **account):
        (home / "config").write_text(CONFIG.format(**account))
        (home / "urls").touch()
        self._home = home
        self._command = [NEWSBOAT, "-C", "config", "-u", "urls", "-c", "cache.db"]
        self._options = {"cwd": home, "env": {"HOME": str(home), "LANG": "C.UTF-8", "TERM": "xterm"}}

    def reload(self):
        """What it prints, and then the unread titles in its own database."""
        command = [*self._command, "-x", "reload", "print-unread"]
        printed = subprocess.check_output(command, text=True, timeout=60, **self._options)
        with closing(sqlite3.connect(self._home / "cache.db")) as cache:
            rows = cache.execute("select title from rss_item where unread order by title").fetchall()
        return printed.strip(), "".join(title for (title,) in rows)

    @contextmanager
    def on_screen(self):
        """Gives a function that presses keys."""
        ours, theirs = pty.openpty()
        screen = bytearray()

        def watch():
            with suppress(OSError):
                while shown := os.read(ours, 4_096):
                    screen.extend(shown)

        with subprocess.Popen(
            self._command, stdin=theirs, stdout=theirs, stderr=theirs, **self._options
        ) as process:
            os.close(theirs)
            watcher = threading.Thread(target=watch)
            watcher.start()
            try:
                eventually(lambda: b"Your feeds" in screen)
                yield lambda keys: os.write(ours, keys.encode())
                os.write(ours, b"Q")
                assert process.wait(30) == 0
            finally:
                process.kill()
                watcher.join()
                os.close(ours)


@pytest.fixture(params=["", "/api/greader.php"])
def newsboat(request, server, client, site, tmp_path):
    stock(client, site)
    apps = Apps(server, client)
    return Newsboat(
        tmp_path, url=server.origin + request.param, username=apps.username, password=apps.new_key()["secret"]
    )


def test_it_reads_and_follows_marks_made_elsewhere(newsboat, client):
    assert newsboat.reload() == ("4 unread articles", "BCDE")

    for title, is_read in (("A", False), ("D", True), ("E", True)):
        client.mark(title, is_read=is_read)

    assert newsboat.reload() == ("3 unread articles", "ABC")


def test_it_writes(newsboat, client):
    newsboat.reload()
    steps = [
        ("\rN", "read", "AB"),  # Blog opens at B, its first unread article. The cursor moves on.
        ("N", "read", "ABC"),
        ("N", "read", "AB"),
        ("\x05s\r", "favorites", "BC"),  # Flag C.
        ("A", "read", "ABC"),
    ]

    with newsboat.on_screen() as press:
        for keys, state, titles in steps:
            press(keys)
            eventually(lambda: marked(client, state) == titles)  # noqa: B023

    assert newsboat.reload() == ("2 unread articles", "DE")
