"""Leafpost behind the real Caddy and nginx, configured as in deploy/."""

import threading
from contextlib import ExitStack, suppress

import httpx
import pytest

from leafpost.domain.limits import MIB
from tests.support.client import eventually, problem
from tests.support.events import listening
from tests.support.proxies import VISITOR, proxying
from tests.support.servers import Server, free_port
from tests.support.site import Reply

PROXIES = ["caddy", "nginx"]


def start_node(stack, folder):
    node = Server(folder, TRUSTED_PROXY_COUNT="1")
    stack.callback(node.stop)
    return node


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with ExitStack() as stack:
        yield [start_node(stack, folder) for _ in range(2)]


@pytest.fixture(scope="module", params=PROXIES)
def proxy(request, nodes, tmp_path_factory):
    origins = [node.origin for node in nodes]
    with proxying(request.param, tmp_path_factory.mktemp("proxy"), free_port(), origins) as running:
        yield running


@pytest.fixture
def visitor(proxy, nodes):
    with proxy.visitor() as client:
        assert client.log_in(nodes[0].add_user()).is_success
        yield client


def test_signing_in_is_known_to_be_over_https(visitor):
    assert {cookie.secure for cookie in visitor.cookies.jar} == {True}
    assert visitor.get("/api/counts").headers["strict-transport-security"].startswith("max-age=31536000")


def test_a_client_cannot_choose_its_address(proxy, nodes):
    with proxy.visitor() as visitor:
        visitor.headers["X-Forwarded-For"] = "203.0.113.9"
        visitor.log_in(nodes[0].add_user())

        assert [session["address"] for session in visitor.data("/api/auth/sessions")] == [VISITOR]


def test_live_events_arrive_while_the_stream_is_open(visitor):
    with listening(visitor) as events:
        assert next(events).name == "ready"
        visitor.category("News")

        assert next(events).name == "feeds.changed"


def test_a_large_import_goes_in_and_comes_out(visitor):
    bookmarks = b'<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF="http://127.0.0.1:1/a">One</A></DL>'

    answer = visitor.post("/api/imports", files={"file": ("bookmarks.html", bookmarks + b"\n" * 3 * MIB)})

    assert answer.status_code == 202
    assert eventually(lambda: visitor.titles(filter="saved")) == ["One"]
    assert "http://127.0.0.1:1/a" in visitor.get("/api/exports/csv").text


def test_leafpost_itself_refuses_what_is_too_large(visitor):
    answer = visitor.post("/api/categories", json={"name": "x" * MIB})

    assert problem(answer) == (413, "PAYLOAD_TOO_LARGE")


@pytest.mark.parametrize("name", PROXIES)
def test_requests_go_on_when_a_node_stops(name, nodes, tmp_path):
    with ExitStack() as stack:
        leaving = start_node(stack, nodes[0].settings.data_dir)
        proxy = stack.enter_context(proxying(name, tmp_path, free_port(), [leaving.origin, nodes[0].origin]))
        visitor = stack.enter_context(proxy.visitor())
        visitor.log_in(nodes[0].add_user())

        leaving.stop()
        assert [visitor.get("/api/counts").status_code for _ in range(4)] == [200] * 4
        if name == "caddy":  # Version 2.6 cannot send a body again, so writes need the health check.
            eventually(lambda: "health_checker.active" in proxy.logs())
        for folder in "ABCD":
            visitor.category(folder)

        assert [folder["name"] for folder in visitor.data("/api/categories")] == ["A", "B", "C", "D"]


@pytest.mark.parametrize("name", PROXIES)
def test_an_upload_is_passed_on_before_it_ends(name, site, tmp_path):
    has_begun, has_ended = threading.Event(), threading.Event()

    def begun(_):
        has_begun.set()
        has_ended.wait(20)
        return Reply(status=204)

    def upload():
        yield b"x" * 65_536
        assert has_begun.wait(20)
        has_ended.set()

    # The site reads no chunked body, so it sees the request as soon as the proxy sends its head.
    site["/api/imports"], site["/v1/healthcheck"] = begun, "ok"
    with (
        proxying(name, tmp_path, free_port(), [site.origin] * 2) as proxy,
        proxy.visitor() as visitor,
        suppress(httpx.TransportError),
    ):
        visitor.post("/api/imports", content=upload())

    assert has_ended.is_set()


@pytest.mark.parametrize("name", PROXIES)
def test_a_failed_request_is_logged_without_its_secrets(name, site, tmp_path):
    def hang_up(_):
        raise ConnectionError

    site["/setup"], site["/v1/healthcheck"] = hang_up, "ok"
    with proxying(name, tmp_path, free_port(), [site.origin] * 2) as proxy, proxy.visitor() as visitor:
        headers = {"Referer": "https://127.0.0.1/?token=hidden", "X-CSRF-Token": "hidden"}
        assert visitor.post("/setup?token=hidden", headers=headers).status_code == 502
        eventually(lambda: "/setup" in proxy.logs())

    assert "hidden" not in proxy.logs()
