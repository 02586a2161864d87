"""Serving the built web app, here a small one."""

import asyncio
import socket
import threading

import pytest
import uvloop

from leafpost.cli.service import web_settings
from leafpost.config import Settings
from leafpost.web.middleware.gate import Gate
from leafpost.web.server import serve_until
from leafpost.web.web_app import WebApp
from tests.support.client import Client
from tests.support.headers import SECURITY_HEADERS, security_headers

FILES = {"index.html": "page", "sw.js": "worker", "assets/app-1a2b.js": "script", "assets/a.woff2": "font"}
HTML, SCRIPT = "text/html; charset=utf-8", "text/javascript; charset=utf-8"
FOR_EVER = "public, max-age=31536000, immutable"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web") / "static"
    (folder / "assets").mkdir(parents=True)
    for name, text in (FILES | {"../outside.txt": "private"}).items():
        (folder / name).write_text(text)
    gate = Gate([], None, None, WebApp(folder), None, None, web_settings(Settings()))
    listener, stop, loop = socket.create_server(("127.0.0.1", 0)), asyncio.Event(), uvloop.new_event_loop()
    with Client(f"http://127.0.0.1:{listener.getsockname()[1]}") as client:
        thread = threading.Thread(target=loop.run_until_complete, args=[serve_until(stop, gate, listener)])
        thread.start()
        yield client
    loop.call_soon_threadsafe(stop.set)
    thread.join()
    loop.close()


@pytest.mark.parametrize(
    ("path", "text", "content_type", "cache"),
    [
        pytest.param("/", "page", HTML, "no-cache", id="root"),
        pytest.param("/feeds/12?q=a.b", "page", HTML, "no-cache", id="a-view"),
        pytest.param("/assets/no-such-file", "page", HTML, "no-cache", id="the-page-is-never-kept"),
        pytest.param("/sw.js", "worker", SCRIPT, "no-cache", id="service-worker"),
        pytest.param("/assets/app-1a2b.js", "script", SCRIPT, FOR_EVER, id="hashed"),
        pytest.param("/assets/a.woff2", "font", "font/woff2", FOR_EVER, id="font"),
    ],
)
def test_files(browser, path, text, content_type, cache):
    answer, head = browser.get(path), browser.head(path)

    assert (answer.text, answer.headers["content-type"], answer.headers["cache-control"]) == (
        text,
        content_type,
        cache,
    )
    assert answer.headers.get("content-encoding") == (None if text == "font" else "gzip")
    assert security_headers(answer) == SECURITY_HEADERS
    assert (head.content, dict(head.headers, date="")) == (b"", dict(answer.headers, date=""))


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        pytest.param("GET", "/assets/app-old.js", 404, id="an-old-file-is-not-the-page"),
        pytest.param("GET", "/%2e%2e/outside.txt", 404, id="outside-the-folder"),
        pytest.param("GET", "/a%00.js", 404, id="nul"),
        pytest.param("GET", "/" + "a" * 5_000 + ".js", 404, id="long-name"),
        pytest.param("POST", "/", 405, id="write"),
        pytest.param("OPTIONS", "/", 405, id="options"),
    ],
)
def test_refusals(browser, method, path, status):
    answer = browser.request(method, path)

    assert (answer.status_code, security_headers(answer)) == (status, SECURITY_HEADERS)


def test_an_unchanged_file_is_not_sent_again(browser):
    known = {"If-None-Match": browser.get("/sw.js").headers["etag"]}

    again = browser.get("/sw.js", headers=known)
    unpacked = browser.get("/sw.js", headers=known | {"Accept-Encoding": "identity"})

    assert (again.status_code, again.content, security_headers(again)) == (304, b"", SECURITY_HEADERS)
    assert (unpacked.status_code, unpacked.headers.get("content-encoding")) == (200, None)
