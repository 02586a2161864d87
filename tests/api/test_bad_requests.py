"""Requests that cannot be read, and the shape of the refusal."""

import re
import socket

import pytest

from leafpost.domain.limits import MIB
from tests.support.client import problem

JSON = "application/json"
MALFORMED, UNSUPPORTED = (400, "BAD_REQUEST"), (415, "UNSUPPORTED_MEDIA_TYPE")


@pytest.fixture(scope="module")
def client(server):
    return server.sign_in()


def post(client, body, content_type=JSON):
    return client.post("/api/categories", content=body, headers={"Content-Type": content_type})


def raw(server, request):
    host, _, port = server.origin.removeprefix("http://").partition(":")
    with socket.create_connection((host, int(port)), timeout=30) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read().decode()


@pytest.mark.parametrize(
    ("body", "content_type", "expected"),
    [
        pytest.param(b"name", JSON, MALFORMED, id="not-json"),
        pytest.param(b'{"name": 1,', JSON, MALFORMED, id="cut-short"),
        pytest.param(b'{"name": "a"} {}', JSON, MALFORMED, id="two-values"),
        pytest.param(b'{"name": "caf\xe9"}', JSON, MALFORMED, id="not-utf-8"),
        pytest.param(rb'{"name": "\ud800"}', JSON, MALFORMED, id="half-a-character"),
        pytest.param(b"[" * 500_000, JSON, MALFORMED, id="nested-without-end"),
        pytest.param(b"name=a", "application/x-www-form-urlencoded", UNSUPPORTED, id="form"),
        pytest.param(b'{"name": "a"}', "text/plain", UNSUPPORTED, id="text"),
        pytest.param(b"", JSON, (422, "VALIDATION_ERROR", "body"), id="empty"),
        pytest.param(b"[]", JSON, (422, "VALIDATION_ERROR", "body"), id="array"),
        pytest.param(b"{}", JSON, (422, "VALIDATION_ERROR", "name"), id="missing-field"),
        pytest.param(b'{"name": 1}', JSON, (422, "VALIDATION_ERROR", "name"), id="wrong-type"),
        pytest.param(b" " * (MIB + 1), JSON, (413, "PAYLOAD_TOO_LARGE"), id="too-large"),
    ],
)
def test_bad_bodies(client, body, content_type, expected):
    assert problem(post(client, body, content_type)) == expected


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        pytest.param(b'\xef\xbb\xbf{"name": "Notepad"}\r\n', JSON, id="byte-order-mark"),
        pytest.param(b'{"name": "Charset"}', "Application/JSON; charset=UTF-8", id="charset"),
        pytest.param(b'{"name": "Largest"}'.ljust(MIB), JSON, id="at-the-limit"),
    ],
)
def test_unusual_bodies(client, body, content_type):
    assert post(client, body, content_type).status_code == 201


def test_a_body_of_no_declared_length_has_the_same_limit(client):
    answer = post(client, (b" " * 1_024 for _ in range(1_025)))

    assert answer.json() == {
        "error": {"code": "PAYLOAD_TOO_LARGE", "message": "A request may be at most 1 MiB.", "fields": {}}
    }


def test_answers_without_a_body_keep_their_place_among_others(server):
    asked = ("HEAD /v1/healthcheck", "GET /v1/healthcheck", "HEAD /v1/healthcheck", "GET /api/counts")
    requests = "".join(f"{line} HTTP/1.1\r\nHost: a\r\n\r\n" for line in asked)

    answers = raw(server, requests.encode() + b"HEAD /v1/healthcheck HTTP/1.0\r\n\r\n")

    assert re.findall(r"HTTP/1.1 (\d+)", answers) == ["200", "200", "200", "401", "200"]


def test_an_unknown_path(client):
    assert problem(client.get("/api/nothing")) == (404, "NOT_FOUND")


@pytest.mark.parametrize(
    ("path", "allowed"), [("/api/counts", "GET"), ("/api/categories/1", "PATCH, DELETE")]
)
def test_a_wrong_method_names_the_right_ones(client, path, allowed):
    answer = client.put(path)

    assert (problem(answer), answer.headers["allow"]) == ((405, "METHOD_NOT_ALLOWED"), allowed)


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        pytest.param(b"not HTTP\r\n\r\n", "Invalid HTTP request received.", id="not-http"),
        pytest.param(
            b"GET / HTTP/1.1\r\nCookie: ".ljust(65_537, b"a"),
            "A request's headers may be at most 64 KiB.",
            id="endless-header",
        ),
    ],
)
def test_what_is_no_request(server, sent, message):
    head, _, body = raw(server, sent).partition("\r\n\r\n")

    assert (head.splitlines()[0], body) == ("HTTP/1.1 400 Bad Request", message)
    assert "x-content-type-options: nosniff" in head
