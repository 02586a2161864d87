"""PyPI's wallabag-client against the running server. It calls only the server and the page that it adds."""

import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.support.apps import Apps
from tests.support.site import page

# Its file holds encrypted values, so only its own code can write one.
CONFIGURE = """
import sys
from wallabag.config import Configs

config = Configs(sys.argv[1])
for key, value in zip(("serverurl", "username", "password"), sys.argv[2:]):
    config.set("api", key, value)
for key in ("client", "secret"):
    config.set("oauth2", key, "leafpost")
config.save()
"""


@pytest.fixture
def wallabag(server, client, tmp_path):
    if not (environment := os.environ.get("TEST_WALLABAG_CLIENT")):
        pytest.skip("wallabag-client: TEST_WALLABAG_CLIENT is not set")
    config, apps = tmp_path / "config.ini", Apps(server, client)

    def run(program, *arguments):
        command = [Path(environment, "bin", program), *map(str, arguments)]
        bare = {"HOME": str(tmp_path), "USER": "reader"}
        done = subprocess.run(
            command, env=bare, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(
        "python",
        "-c",
        CONFIGURE,
        config,
        f"{server.origin}/wallabag",
        apps.username,
        apps.new_key()["secret"],
    )
    return lambda *arguments: run("wallabag", "--config", config, "--no-spinner", *arguments)


def test_a_page_is_saved_marked_exported_and_deleted(wallabag, client, site, tmp_path):
    site["/tea"] = page("Green tea")

    assert "Green tea" in wallabag("add", site.url("/tea"))
    assert "already saved" in wallabag("add", site.url("/tea"))
    assert "Green tea" in wallabag("list")
    key = client.article("Green tea")["id"]
    client.data(f"/api/articles/{key}/highlights", "POST", {"quote": "Second."})
    wallabag("read", key)
    wallabag("star", key)
    wallabag("tags", "-c", "add", "-e", key, "-t", "drinks,leaves")
    wallabag("export", key, "-f", "epub", "-o", tmp_path)

    article = client.article("Green tea")
    assert (article["is_archived"], article["is_favorite"], article["labels"]) == (
        True,
        True,
        ["drinks", "leaves"],
    )
    assert site.url("/tea") in wallabag("info", key)
    assert "leaves" in wallabag("tags")
    assert "Second." in wallabag("anno", "-c", "list", "-e", key)
    (book,) = tmp_path.glob("*.epub")
    assert zipfile.Path(book, "mimetype").read_text() == "application/epub+zip"
    wallabag("delete", "-f", key)
    assert client.articles() == []
