"""Health checks, users and Bearer tokens."""

import re
import secrets
from datetime import datetime

import pytest

from leafpost import __version__
from leafpost.domain.clock import DAY, HOUR, moment
from leafpost.schema.accounts import tokens
from tests.support.client import PASSWORD, eventually

TOKENS = "/v1/tokens/authentication"
UNAUTHENTICATED = (401, {"error": "invalid or missing authentication token"})


def said(answer):
    return answer.status_code, answer.json()


def ask(client, name, password=PASSWORD, **options):
    return client.post(TOKENS, json={"email": name, "password": password}, **options)


def bearing(server, token):
    return server.stranger(headers={"Authorization": f"Bearer {token}"})


def program(server, name):
    return bearing(server, ask(server.stranger(), name).json()["authentication_token"]["token"])


def is_let_in(client):
    return client.get("/api/auth/me").status_code == 200


def test_health(server):
    stranger, about = server.stranger(), {"environment": "production", "version": __version__}

    assert said(stranger.get("/v1/healthcheck")) == (200, {"status": "available", "system_info": about})
    assert said(stranger.get("/v1/readiness")) == (200, {"status": "ready", "checks": {"database": "ok"}})
    assert stranger.head("/v1/readiness").status_code == 200


def test_a_token_reads_and_writes_with_no_csrf_token(server):
    answer = ask(server.stranger(), server.add_user())

    issued = answer.json()["authentication_token"]
    assert answer.status_code == 201
    assert re.fullmatch("[A-Z2-7]{26}", issued["token"])
    assert datetime.fromisoformat(issued["expiry"]).timestamp() == pytest.approx(
        server.now() + 30 * DAY, abs=HOUR
    )
    assert (
        answer.headers["set-cookie"]
        == f"auth_token={issued['token']}; Path=/; Max-Age=2592000; HttpOnly; SameSite=Lax"
    )
    created = bearing(server, issued["token"]).post("/api/categories", json={"name": "News"})
    assert (created.status_code, created.headers["vary"]) == (201, "Authorization")


def test_an_address_signs_in_while_one_account_has_it(server):
    address, stranger = f"{secrets.token_hex()}@example.org", server.stranger()
    server.add_user(email=address)
    assert ask(stranger, address.upper()).status_code == 201

    server.add_user(email=address)

    assert said(ask(stranger, address)) == (401, {"error": "invalid authentication credentials"})


@pytest.mark.parametrize(
    ("body", "status", "error"),
    [
        pytest.param("", 400, "body must not be empty", id="empty"),
        pytest.param('{"email": 1,', 400, "body contains badly-formed JSON", id="cut-short"),
        pytest.param('{"email": 1}', 400, 'body contains incorrect JSON type for field "email"', id="type"),
        pytest.param("[]", 400, "body contains incorrect JSON type", id="array"),
        pytest.param('{"x": 1}', 400, 'body contains unknown key "x"', id="unknown-key"),
        pytest.param("{} {}", 400, "body must only contain a single JSON value", id="two-values"),
        pytest.param(" " * 1_048_577, 400, "body must not be larger than 1048576 bytes", id="too-large"),
        pytest.param(
            "{}", 422, {"email": "must be provided", "password": "must be provided"}, id="no-fields"
        ),
        pytest.param(
            '{"email": "a", "password": "short"}',
            422,
            {"password": "must be at least 8 bytes long"},
            id="short",
        ),
        pytest.param(
            '{"email": "a", "password": "12345678"}', 401, "invalid authentication credentials", id="unknown"
        ),
    ],
)
def test_bad_bodies_whatever_their_content_type(server, body, status, error):
    as_curl_sends = {"Content-Type": "application/x-www-form-urlencoded"}

    assert said(server.stranger().post(TOKENS, content=body, headers=as_curl_sends)) == (
        status,
        {"error": error},
    )


@pytest.mark.parametrize("header", ["Bearer " + "A" * 26, "Bearer short", "Bearer", "Token abc"])
def test_a_bad_header_is_refused_even_on_public_routes(server, header):
    answer = server.stranger().get("/v1/healthcheck", headers={"Authorization": header})

    assert said(answer) == UNAUTHENTICATED
    assert answer.headers["www-authenticate"] == "Bearer"


def test_api_ignores_the_password_of_a_proxy_but_not_a_bad_token(client):
    assert client.get("/api/auth/me", auth=("proxy", "password")).status_code == 200
    assert client.get("/api/auth/me", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_unknown_paths_and_methods(server):
    client = program(server, server.add_user())

    assert said(server.stranger().get("/v1/nothing")) == UNAUTHENTICATED
    assert said(client.get("/v1/nothing")) == (404, {"error": "the requested resource could not be found"})
    assert said(client.put(TOKENS)) == (405, {"error": "the PUT method is not supported for this resource"})


def test_signing_out_ends_the_presented_token_only(server):
    name = server.add_user()
    laptop, phone = program(server, name), program(server, name)

    assert said(phone.delete(TOKENS)) == (200, {"message": "successfully logged out"})

    assert (is_let_in(laptop), is_let_in(phone)) == (True, False)
    assert said(phone.delete(TOKENS)) == UNAUTHENTICATED
    assert server.stranger(cookies={"auth_token": "stale"}).delete(TOKENS).status_code == 200


def test_a_password_change_keeps_only_the_token_that_made_it(server, client):
    laptop, phone = (program(server, client.user["username"]) for _ in range(2))

    laptop.data(
        "/api/settings/password", "POST", {"current_password": PASSWORD, "new_password": PASSWORD * 2}
    )

    assert [is_let_in(device) for device in (laptop, phone, client)] == [True, False, False]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        pytest.param({}, 200, id="program"),
        pytest.param({"Sec-Fetch-Site": "same-origin"}, 200, id="own-page"),
        pytest.param({"Origin": "http://reader.test", "Host": "reader.test"}, 200, id="own-page-over-http"),
        pytest.param({"Sec-Fetch-Site": "same-site"}, 403, id="sibling-domain"),
        pytest.param({"Origin": "http://other.test"}, 403, id="other-site"),
        pytest.param({"Origin": "null"}, 403, id="sandboxed-frame"),
    ],
)
def test_the_cookie_works_under_v1_only_and_writes_from_this_origin(server, headers, status):
    browser = server.stranger()
    holder = bearing(server, ask(browser, server.add_user()).json()["authentication_token"]["token"])
    assert not is_let_in(browser)

    assert browser.delete(TOKENS, headers=headers).status_code == status

    assert is_let_in(holder) == ("auth_token" in browser.cookies) == (status == 403)


def test_another_origin_gets_a_token_but_no_cookie(server):
    answer = ask(server.stranger(), server.add_user(), headers={"Origin": "moz-extension://reader"})

    assert (answer.status_code, answer.headers.get("set-cookie")) == (201, None)


def test_a_token_slides_once_a_tenth_of_its_time_has_gone(start_server):
    server = start_server()
    name = server.add_user()
    used_early, used_late, browser = program(server, name), program(server, name), server.stranger()
    ask(browser, name)

    server.skip(2 * DAY)
    assert is_let_in(used_early)
    assert "set-cookie" not in browser.get("/v1/healthcheck").headers
    server.skip(2 * DAY)
    assert is_let_in(used_late)
    assert "Max-Age=2592000" in browser.get("/v1/healthcheck").headers["set-cookie"]
    server.skip(27 * DAY)
    assert (is_let_in(used_early), is_let_in(used_late)) == (False, True)
    eventually(
        lambda: (
            used_late.data("/api/auth/sessions")[0]["last_used_at"] > moment(server.now() - DAY).isoformat()
        )
    )
    server.skip(31 * DAY)
    assert not is_let_in(used_late)
    server.keep_house()
    assert server.query(tokens.select()) == []


def test_registration_is_closed_before_the_body_is_read(server):
    stranger = server.stranger()

    assert said(stranger.get("/v1/config")) == (200, {"config": {"registration_enabled": False}})
    assert said(stranger.post("/v1/users", content="{")) == (
        403,
        {"error": "registrations are closed on this instance"},
    )


def test_registering(start_server):
    server = start_server(REGISTRATION_ENABLED="true")
    server.add_user()
    stranger, ann = server.stranger(), {"username": "ann", "email": "ann@example.org", "password": PASSWORD}

    created = stranger.post("/v1/users", json=ann)

    user = created.json()["user"]
    assert (created.status_code, created.headers.get("set-cookie")) == (201, None)
    assert user.keys() == {"id", "username", "email", "created_at"}
    assert re.fullmatch("[0-9a-f-]{36}", user["id"])
    assert said(program(server, "ann@example.org").get("/v1/users/me")) == (200, {"user": user})
    assert stranger.get("/v1/config").json() == {"config": {"registration_enabled": True}}
    for changes, error in [
        ({"password": "", "username": ""}, {"password": "must be provided"}),
        ({"password": "1234567"}, {"password": "must be at least 8 bytes long"}),
        ({"password": "é" * 37}, {"password": "must not be more than 72 bytes long"}),
        ({"username": "", "email": ""}, {"username": "must be provided", "email": "must be provided"}),
        ({"username": "b" * 501}, {"username": "must not be more than 500 bytes long"}),
        ({"email": "ann\0"}, {"email": "must be a valid email address"}),
        (
            {"username": "bo", "email": "ANN@example.org"},
            {"email": "a user with this email address already exists"},
        ),
        (
            {"username": "Ann", "email": "b@example.org"},
            {"username": "a user with this username already exists"},
        ),
    ]:
        assert said(stranger.post("/v1/users", json=ann | changes)) == (422, {"error": error})


def test_too_many_requests(start_server):
    server = start_server(RATE_LIMITER_ENABLED="true", RATE_LIMITER_BURST="2", RATE_LIMITER_RPS="1")
    stranger = server.stranger()

    assert (429, {"error": "rate limit exceeded"}) in [said(stranger.get("/v1/config")) for _ in range(20)]
