"""App passwords and API tokens, and what each kind of token opens."""

import hashlib
from datetime import datetime
from unittest.mock import ANY

import pytest

from leafpost.domain.clock import MINUTE
from tests.support.apps import Apps
from tests.support.client import PASSWORD, eventually, problem
from tests.support.commands import leafpost

OF_KEYS = {"api token", "fever key", "reader by key", "wallabag by key"}


def opened_by(server, secret):
    app, bearer = server.stranger(), {"Authorization": f"Bearer {secret}"}
    reader = {"Authorization": f"GoogleLogin auth={secret}"}
    cookies = {"Cookie": f"leafpost_session={secret}; leafpost_remember={secret}"}
    is_open = {
        "api": app.get("/api/auth/me", headers=bearer).is_success,
        "browser": app.get("/api/auth/me", headers=cookies).is_success,
        "v1": app.get("/v1/users/me", headers=bearer).is_success,
        "wallabag": app.get("/wallabag/api/tags", headers=bearer).is_success,
        "reader": app.get("/reader/api/0/user-info", headers=reader).is_success,
        "fever": app.post("/fever/?api", data={"api_key": secret}).json()["auth"],
    }
    return {name for name in is_open if is_open[name]}


def wallabag_tokens(server, name, password):
    grant = {"grant_type": "password", "username": name, "password": password}
    return server.stranger().post("/wallabag/oauth/v2/token", data=grant).json()


def every_secret(server, apps):
    name, key, app = apps.username, apps.new_key()["secret"], server.stranger()
    bearer = app.post("/v1/tokens/authentication", json={"email": name, "password": PASSWORD})
    secrets = {
        "session": apps.web.cookies["leafpost_session"],
        "bearer": bearer.json()["authentication_token"]["token"],
        "api token": apps.new_key("api-token")["secret"],
        "app password": key,
        "fever key": hashlib.md5(f"{name}:{key}".encode()).hexdigest(),
    }
    for by, password in (("key", key), ("password", PASSWORD)):
        reader = app.post("/accounts/ClientLogin", data={"Email": name, "Passwd": password})
        wallabag = wallabag_tokens(server, name, password)
        secrets[f"reader by {by}"] = reader.text.split("Auth=")[1].strip()
        secrets[f"wallabag by {by}"] = wallabag["access_token"]
        secrets[f"refresh by {by}"] = wallabag["refresh_token"]
    return secrets


def working(server, secrets):
    return {name for name, secret in secrets.items() if opened_by(server, secret)}


@pytest.fixture
def apps(server, client):
    return Apps(server, client)


def test_a_secret_is_shown_once(apps, client):
    made = [apps.new_key("app-password", " My  phone "), apps.new_key("api-token", "Script")]

    assert (
        [new["key"] for new in made]
        == client.data("/api/keys")
        == [
            {"id": ANY, "kind": "app-password", "name": "My phone", "created_at": ANY, "last_used_at": None},
            {"id": ANY, "kind": "api-token", "name": "Script", "created_at": ANY, "last_used_at": None},
        ]
    )
    assert [len(new["secret"]) for new in made] == [26, 26]
    assert [session["kind"] for session in client.data("/api/auth/sessions")] == ["session"]


@pytest.mark.parametrize(
    ("kind", "name", "field"),
    [
        pytest.param("session", "A", "kind", id="other-kind"),
        pytest.param("api-token", " ", "name", id="blank"),
        pytest.param("api-token", "a" * 201, "name", id="long"),
    ],
)
def test_a_refused_key(client, kind, name, field):
    assert problem(client.post("/api/keys", json={"kind": kind, "name": name})) == (
        422,
        "VALIDATION_ERROR",
        field,
    )


def test_an_account_has_at_most_a_hundred(apps, client):
    for _ in range(100):
        apps.new_key()

    assert problem(client.post("/api/keys", json={"kind": "api-token", "name": "A"})) == (
        409,
        "TOO_MANY_KEYS",
    )


def test_each_kind_opens_only_its_own_api(apps, server):
    assert {name: opened_by(server, secret) for name, secret in every_secret(server, apps).items()} == {
        "session": {"browser"},
        "bearer": {"api", "v1"},
        "api token": {"api", "v1"},
        "app password": set(),
        "fever key": {"fever"},
        "reader by key": {"reader"},
        "reader by password": {"reader"},
        "wallabag by key": {"wallabag"},
        "wallabag by password": {"wallabag"},
        "refresh by key": set(),
        "refresh by password": set(),
    }


def test_an_app_password_is_not_the_accounts(apps, server):
    secret, stranger = apps.new_key()["secret"], server.stranger()
    change = {"current_password": secret, "new_password": PASSWORD * 2}

    assert stranger.log_in(apps.username, secret).status_code == 401
    assert (
        stranger.post(
            "/v1/tokens/authentication", json={"email": apps.username, "password": secret}
        ).status_code
        == 401
    )
    assert apps.web.post("/api/settings/password", json=change).status_code == 422


def test_revoking_ends_the_apps_that_used_the_key(apps, client, server):
    secrets = every_secret(server, apps)
    before = working(server, secrets)
    token, password = sorted(client.data("/api/keys"), key=lambda key: key["kind"])

    client.data(f"/api/keys/{password['id']}", "DELETE")
    assert before - working(server, secrets) == {"fever key", "reader by key", "wallabag by key"}
    renewal = {"grant_type": "refresh_token", "refresh_token": secrets["refresh by key"]}
    assert client.post("/wallabag/oauth/v2/token", data=renewal).status_code == 400
    assert wallabag_tokens(server, apps.username, secrets["app password"])["error"] == "invalid_grant"
    client.data(f"/api/keys/{token['id']}", "DELETE")
    assert before - working(server, secrets) == OF_KEYS
    for key in (token["id"], client.data("/api/auth/sessions")[0]["id"]):
        assert problem(client.delete(f"/api/keys/{key}")) == (404, "KEY_NOT_FOUND")


@pytest.mark.parametrize(
    ("event", "survivors"),
    [
        ("password change", OF_KEYS),
        ("sign out everywhere", OF_KEYS),
        ("user passwd", set()),
        ("ban, lifted", set()),
    ],
)
def test_what_survives(apps, client, server, event, survivors):
    secrets, name, settings = every_secret(server, apps), apps.username, server.environment
    change = {"current_password": PASSWORD, "new_password": PASSWORD * 2}

    {
        "password change": lambda: client.data("/api/settings/password", "POST", change),
        "sign out everywhere": lambda: client.data("/api/auth/logout-all", "POST"),
        "user passwd": lambda: leafpost(settings, "user", "passwd", name, "--password-stdin", stdin=PASSWORD),
        "ban, lifted": lambda: [leafpost(settings, "user", "ban", name, *lift) for lift in ((), ("--lift",))],
    }[event]()

    assert working(server, secrets) == survivors
    assert ("access_token" in wallabag_tokens(server, name, secrets["app password"])) == bool(survivors)


def test_the_last_use_follows_the_apps_that_signed_in_with_it(start_server):
    server = start_server()
    apps = Apps(server, server.sign_in())
    secrets = every_secret(server, apps)

    def recently_used():
        uses = {key["kind"]: key["last_used_at"] for key in apps.web.data("/api/keys")}
        return [
            kind
            for kind, at in uses.items()
            if at and datetime.fromisoformat(at).timestamp() > server.now() - 5 * MINUTE
        ]

    for name in sorted(OF_KEYS):
        server.skip(10 * MINUTE)
        assert opened_by(server, secrets[name])
        assert eventually(recently_used) == ["api-token" if name == "api token" else "app-password"]


def test_an_api_token_cannot_make_keys(server, client):
    token = client.data("/api/keys", "POST", {"kind": "api-token", "name": "Script"})["secret"]
    script = server.stranger(headers={"Authorization": f"Bearer {token}"})

    assert problem(script.post("/api/keys", json={"kind": "api-token", "name": "More"})) == (403, "FORBIDDEN")
