"""What an app meets before its first entry."""

import re
from contextlib import closing

import pytest

from leafpost.domain.clock import DAY, HOUR
from tests.support.client import PASSWORD
from tests.support.servers import Process

TOKEN = "/wallabag/oauth/v2/token"
WRONG = (400, {"error": "invalid_grant", "error_description": "Invalid username and password combination"})


def grant(name, password=PASSWORD):
    return {
        "grant_type": "password",
        "client_id": "a",
        "client_secret": "b",
        "username": name,
        "password": password,
    }


def tags(client, token):
    return client.get("/wallabag/api/tags.json", headers={"Authorization": f"Bearer {token}"})


@pytest.mark.parametrize(
    ("method", "carrier"),
    [
        pytest.param("POST", "json", id="koreader-wallabagger-ios"),
        pytest.param("POST", "data", id="android"),
        pytest.param("GET", "params", id="wallabag-client"),
    ],
)
def test_a_password_is_traded_for_a_token(apps, server, method, carrier):
    app = server.stranger()

    for password in (PASSWORD, apps.new_key()["secret"]):
        answer = app.request(method, TOKEN, **{carrier: grant(apps.username, password)})

        issued = answer.json()
        assert (answer.status_code, answer.headers["content-type"]) == (200, "application/json")
        assert (issued["expires_in"], issued["token_type"], issued["scope"]) == (3600, "bearer", None)
        assert tags(app, issued["access_token"]).json() == []


def test_refused_grants(apps, server):
    app, secret = server.stranger(), apps.new_key()["secret"]
    access = apps.wallabag.headers["Authorization"].removeprefix("Bearer ")

    for given in (
        grant(apps.username, "wrong"),
        grant("nobody\0"),
        grant(server.add_user(), secret),
        grant(apps.username, apps.new_key("api-token")["secret"]),
        {"grant_type": "password"},
        *({"grant_type": "refresh_token", "refresh_token": token} for token in ("", "stale", access, secret)),
    ):
        answer = app.post(TOKEN, data=given)
        assert (answer.status_code, answer.json()) == WRONG, given
    assert app.post(TOKEN, data={"grant_type": "code"}).json()["error"] == "unsupported_grant_type"
    for body in ("[", "[]", '{"grant_type": {}}'):
        assert app.post(TOKEN, content=body, headers={"Content-Type": "application/json"}).status_code == 400


def test_a_token_expires_and_is_renewed(start_server):
    server = start_server()
    app = server.stranger()
    first = app.post(TOKEN, data=grant(server.add_user())).json()
    renewal = {"grant_type": "refresh_token", "refresh_token": first["refresh_token"]}

    server.skip(HOUR)
    expired = tags(app, first["access_token"])
    assert (expired.status_code, expired.json()["error"]) == (401, "invalid_grant")
    for _ in range(2):
        server.skip(20 * DAY)
        assert tags(app, app.post(TOKEN, data=renewal).json()["access_token"]).status_code == 200
    server.skip(31 * DAY)
    stale = app.post(TOKEN, data=renewal)
    assert (stale.status_code, stale.json()) == WRONG


def test_the_android_wizard_finds_its_client(server):
    app = server.stranger()

    home, developer = app.get("/wallabag/").text, app.get("/wallabag/developer").text

    assert '/logout">' in home
    assert 'alt="wallabag logo" />' in home
    assert '<div class="collapsible-header">Android app - #1</div>' in developer
    assert re.findall("<strong><code>([^<]+)</code></strong>", developer) == [
        "leafpost",
        "leafpost",
        "-",
        "password",
    ]
    assert '/developer/client/delete/1"' in developer


@pytest.mark.parametrize("suffix", ["", ".json"])
def test_the_version_needs_no_token(server, suffix):
    app = server.stranger(headers={"Authorization": "Bearer stale"})

    version = app.get(f"/wallabag/api/version{suffix}")

    assert (version.text, version.headers["content-type"]) == ('"2.6.14"', "application/json")
    assert app.get(f"/wallabag/api/info{suffix}").json()["appname"] == "wallabag"


@pytest.mark.parametrize("path", [TOKEN, "/wallabag/api/entries.json", "/wallabag/api/entries/1.json"])
def test_any_origin_may_call_but_no_cookie_counts(client, path):
    asked = client.options(
        path, headers={"Origin": "moz-extension://a", "Access-Control-Request-Method": "PATCH"}
    )
    refused = client.get(path)

    assert (asked.is_success, refused.status_code) == (True, 400 if path == TOKEN else 401)
    assert asked.headers["access-control-allow-headers"] == "Authorization, Content-Type"
    assert "PATCH" in asked.headers["access-control-allow-methods"]
    for answer in (asked, refused):
        assert answer.headers["access-control-allow-origin"] == "*"
        assert "access-control-allow-credentials" not in answer.headers


def test_no_secret_reaches_the_log(tmp_path):
    with (
        Process(tmp_path / "data", "--no-worker") as server,
        closing(server.sign_in(server.add_user("ann"))) as app,
    ):
        key = app.data("/api/keys", "POST", {"kind": "app-password", "name": "Kobo"})["secret"]
        issued = app.get(TOKEN, params=grant("ann", key)).json()
        app.get(TOKEN, params=grant("ann", "mistyped"))
        tags(app, issued["access_token"])
        bearer = app.post("/v1/tokens/authentication", json={"email": "ann", "password": PASSWORD})
        app.get("/v1/links")

    secrets = (
        key,
        "mistyped",
        PASSWORD,
        issued["access_token"],
        issued["refresh_token"],
        bearer.cookies["auth_token"],
    )
    assert TOKEN in server.output
    assert [secret for secret in secrets if secret in server.output] == []
