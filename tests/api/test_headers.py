"""What every answer carries: security headers, cookie flags and compression."""

import pytest
from sqlalchemy import text

from tests.support.client import problem
from tests.support.events import listening
from tests.support.headers import SECURITY_HEADERS, security_headers

one_database = pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)


def test_every_kind_of_answer_has_the_security_headers(server, client):
    with listening(client) as events:
        stream = events.answer
    answers = [
        stream,
        client.get("/api/counts"),
        client.get("/api/opml/export"),
        client.get("/v1/healthcheck"),
        client.get("/api/nothing"),
        client.get("/nothing.js"),
        client.put("/api/counts"),
        client.post("/api/categories", json={}),
        server.stranger().get("/api/counts"),
        server.stranger().options("/api/counts", headers={"Origin": "https://other.test"}),
        client.post("/api/auth/logout"),
    ]

    assert [answer.status_code for answer in answers] == [
        200,
        200,
        200,
        200,
        404,
        404,
        405,
        422,
        401,
        401,
        204,
    ]
    for answer in answers:
        assert security_headers(answer) == SECURITY_HEADERS, answer.url
        assert answer.headers["cache-control"] == "no-store", answer.url
        assert not {"server", "access-control-allow-origin", "strict-transport-security"} & set(
            answer.headers
        )


@one_database
def test_a_rate_limit_has_them(start_server):
    stranger = start_server(
        RATE_LIMITER_ENABLED="true", RATE_LIMITER_BURST="1", RATE_LIMITER_RPS="0.001"
    ).stranger()
    stranger.get("/v1/healthcheck")

    answer = stranger.get("/v1/healthcheck")

    assert (answer.status_code, security_headers(answer)) == (429, SECURITY_HEADERS)


def test_a_bug_has_them_and_is_told_only_to_the_log(start_server, caplog):
    server = start_server()
    client = server.sign_in()

    async def damage():
        await server.features.db.write(lambda connection: connection.run(text("DROP TABLE modules")))

    server.run(damage())

    answer = client.get("/api/modules")

    assert (problem(answer), security_headers(answer)) == ((500, "INTERNAL_ERROR"), SECURITY_HEADERS)
    assert answer.json()["error"]["message"] == "The server ran into a problem. Its log has the details."
    assert [record.message for record in caplog.records if record.exc_info] == ["a request failed"]


@one_database
@pytest.mark.parametrize(
    ("settings", "scheme", "is_secure", "hsts"),
    [
        pytest.param({}, "http", False, None, id="plain"),
        pytest.param({}, "https", True, "max-age=31536000", id="https-proxy"),
        pytest.param({"HSTS_MAX_AGE": "0"}, "https", True, None, id="hsts-off"),
        pytest.param({"BASE_URL": "https://reader.test"}, "http", True, None, id="https-base-url"),
        pytest.param({"BASE_URL": "http://reader.test"}, "http", False, None, id="http-base-url"),
    ],
)
def test_secure_cookies_and_hsts(start_server, settings, scheme, is_secure, hsts):
    answer = start_server(**settings).stranger().get("/api/auth/csrf", headers={"X-Forwarded-Proto": scheme})

    assert answer.headers["set-cookie"].endswith("; Secure") == is_secure
    assert answer.headers.get("strict-transport-security") == hsts


@pytest.mark.parametrize(
    ("path", "accepted", "encoding"),
    [
        pytest.param("/api/openapi.json", "br, gzip", "gzip", id="large"),
        pytest.param("/api/openapi.json", "gzip;q=0.5", "gzip", id="weighted"),
        pytest.param("/api/openapi.json", "br, gzip; q=0", None, id="refused"),
        pytest.param("/api/openapi.json", "identity", None, id="not-asked-for"),
        pytest.param("/v1/healthcheck", "gzip", None, id="small"),
    ],
)
def test_gzip(server, path, accepted, encoding):
    stranger = server.stranger()

    answer = stranger.get(path, headers={"Accept-Encoding": accepted})

    assert answer.headers.get("content-encoding") == encoding
    assert answer.headers.get("vary") == (encoding and "Accept-Encoding")
    assert answer.content == stranger.get(path, headers={"Accept-Encoding": ""}).content
