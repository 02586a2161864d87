"""A browser's session: signing in and out, CSRF tokens, remember-me and the password."""

import pytest

from leafpost.domain.clock import DAY, HOUR
from leafpost.schema.accounts import tokens, users
from tests.support.client import PASSWORD, problem

SESSION, REMEMBER = "leafpost_session", "leafpost_remember"
NEW_PASSWORD = "another long password"
CSRF_INVALID = (403, "CSRF_TOKEN_INVALID")


def is_signed_in(client):
    return client.get("/api/auth/me").status_code == 200


def holder_of(server, **cookies):
    return server.stranger(headers={"Cookie": "; ".join(map("=".join, cookies.items()))})


def change_password(client, current=PASSWORD, new=NEW_PASSWORD):
    return client.post("/api/settings/password", json={"current_password": current, "new_password": new})


def test_signing_in_replaces_the_session_and_its_csrf_token(server):
    name, browser = server.add_user(email="ann@example.org"), server.stranger()
    browser.take_csrf_token()
    old_token, old_session = browser.headers["X-CSRF-Token"], browser.cookies[SESSION]
    assert browser.data("/api/auth/csrf") == {"csrf_token": old_token}

    answer = browser.log_in(f" {name.upper()} ")

    user = {"id": browser.user["id"], "username": name, "email": "ann@example.org", "is_admin": False}
    assert answer.json() == {"data": {"user": user, **browser.data("/api/auth/csrf")}}
    assert browser.data("/api/auth/me") == user
    assert problem(browser.post("/api/auth/logout", headers={"X-CSRF-Token": old_token})) == CSRF_INVALID
    assert not is_signed_in(holder_of(server, leafpost_session=old_session))


@pytest.mark.parametrize(
    "wrong",
    [
        pytest.param({"password": "not the password"}, id="password"),
        pytest.param({"password": ""}, id="no-password"),
        pytest.param({"password": PASSWORD + " "}, id="password-is-not-trimmed"),
        pytest.param({"username": "nobody"}, id="name"),
        pytest.param({"username": "only-for-v1@example.org"}, id="e-mail-address"),
        pytest.param({"username": "a\0b"}, id="nul"),
        # Normalising all of these would take minutes.
        pytest.param({"username": "\u0301" * 250_000 + "\u0323" * 250_000}, id="name-of-accents"),
        pytest.param({"password": "\u0301" * 250_000 + "\u0323" * 250_000}, id="password-of-accents"),
    ],
)
def test_wrong_credentials(server, wrong):
    browser = server.stranger()
    right = {"username": server.add_user(email="only-for-v1@example.org"), "password": PASSWORD}

    assert problem(browser.log_in(**right | wrong)) == (401, "INVALID_CREDENTIALS")
    assert not is_signed_in(browser)


def test_signing_in_needs_the_csrf_token_and_sets_no_cookie_without_it(server):
    answer = server.stranger().post(
        "/api/auth/login", json={"username": server.add_user(), "password": PASSWORD}
    )

    assert problem(answer) == CSRF_INVALID
    assert "set-cookie" not in answer.headers


@pytest.mark.parametrize("remember", ["true", 1, None])
def test_remember_must_be_a_boolean(server, remember):
    assert problem(server.stranger().log_in("ann", remember=remember)) == (
        422,
        "VALIDATION_ERROR",
        "remember",
    )


def test_cookies_hold_the_tokens_and_nothing_else_does(server):
    browser = server.stranger()

    answer = browser.log_in(server.add_user(), remember=True)

    session, remembered = browser.cookies[SESSION], browser.cookies[REMEMBER]
    assert answer.headers.get_list("set-cookie") == [
        f"leafpost_session={session}; Path=/; HttpOnly; SameSite=Lax",
        f"leafpost_remember={remembered}; Path=/; Max-Age=34560000; HttpOnly; SameSite=Lax",
    ]
    elsewhere = answer.text + repr(server.query(tokens.select()) + server.query(users.select()))
    assert [secret for secret in (session, remembered, PASSWORD) if secret in elsewhere] == []
    assert "$argon2id$" in elsewhere


def test_a_token_works_only_as_its_own_kind(server):
    cookies = server.sign_in(remember=True).cookies

    assert not is_signed_in(holder_of(server, leafpost_session=cookies[REMEMBER]))
    assert not is_signed_in(holder_of(server, leafpost_remember=cookies[SESSION]))
    assert not is_signed_in(server.stranger(headers={"Authorization": f"Bearer {cookies[SESSION]}"}))


def test_remember_me_reopens_the_session_and_a_write_is_retried_once(server):
    browser = server.sign_in(remember=True)
    old_session = browser.cookies[SESSION]
    del browser.cookies[SESSION]

    assert problem(browser.post("/api/categories", json={"name": "News"})) == CSRF_INVALID
    browser.take_csrf_token()

    assert browser.category("News")["name"] == "News"
    assert browser.cookies[SESSION] != old_session
    assert len(browser.data("/api/auth/sessions")) == 1


def test_remember_me_outlasts_a_session_that_timed_out(start_server):
    server = start_server(SESSION_TTL="1h")
    plain, remembered = server.sign_in(), server.sign_in(remember=True)

    server.skip(2 * HOUR)
    server.keep_house()
    assert (is_signed_in(plain), is_signed_in(remembered)) == (False, True)
    for _ in range(2):
        server.skip(50 * DAY)
        assert is_signed_in(remembered)
    server.skip(61 * DAY)
    assert not is_signed_in(remembered)


def test_a_session_in_use_lasts_and_keeps_its_remember_me_token_alive(start_server):
    server = start_server()
    browser = server.sign_in(remember=True)
    session = browser.cookies[SESSION]

    for _ in range(5):
        server.skip(29 * DAY)
        server.keep_house()
        assert (is_signed_in(browser), browser.cookies[SESSION]) == (True, session)


def test_signing_in_without_remember_forgets_the_presented_token(server):
    browser = server.sign_in(remember=True)
    old = dict(browser.cookies)

    assert browser.log_in(server.add_user()).status_code == 200

    assert REMEMBER not in browser.cookies
    assert not is_signed_in(holder_of(server, **old))


@pytest.mark.parametrize("route", ["login", "logout"])
def test_signing_in_and_out_reopen_no_session(server, route):
    remembered = server.sign_in(remember=True).cookies[REMEMBER]

    answer = holder_of(server, leafpost_remember=remembered).post(f"/api/auth/{route}")

    assert "set-cookie" not in answer.headers


def test_signing_out_ends_this_device_only(server):
    browser = server.sign_in(remember=True)
    phone, old = server.sign_in(browser.user["username"]), dict(browser.cookies)

    assert browser.post("/api/auth/logout").status_code == 204

    assert dict(browser.cookies) == {}
    assert (is_signed_in(holder_of(server, **old)), is_signed_in(phone)) == (False, True)


def test_signing_out_everywhere(server, client):
    browser = server.sign_in()
    phone = server.sign_in(browser.user["username"], remember=True)

    assert browser.post("/api/auth/logout-all").status_code == 204

    assert [is_signed_in(device) for device in (browser, phone, client)] == [False, False, True]


def test_ending_one_device(server, client):
    phone = server.stranger(headers={"User-Agent": "Phone"})
    phone.log_in(client.user["username"], remember=True)
    listed = client.data("/api/auth/sessions")
    (other,) = [device for device in listed if not device["is_current"]]
    assert len(listed) == 2
    assert (other["kind"], other["user_agent"], other["address"]) == ("remember", "Phone", "127.0.0.1")

    assert client.delete(f"/api/auth/sessions/{other['id']}").status_code == 204

    assert (is_signed_in(client), is_signed_in(phone)) == (True, False)
    assert problem(client.delete(f"/api/auth/sessions/{other['id']}")) == (404, "SESSION_NOT_FOUND")


def test_changing_the_password_ends_the_other_sessions(server):
    browser = server.sign_in(remember=True)
    name, old = browser.user["username"], dict(browser.cookies)
    phone = server.sign_in(name, remember=True)

    answer = change_password(browser)

    assert answer.json()["data"] == browser.data("/api/auth/csrf")
    assert problem(browser.post("/api/auth/logout")) == CSRF_INVALID
    assert [is_signed_in(device) for device in (browser, phone, holder_of(server, **old))] == [
        True,
        False,
        False,
    ]
    assert is_signed_in(holder_of(server, leafpost_remember=browser.cookies[REMEMBER]))
    assert [server.stranger().log_in(name, typed).status_code for typed in (PASSWORD, NEW_PASSWORD)] == [
        401,
        200,
    ]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        pytest.param({"current": "not the password"}, "current_password", id="wrong-current"),
        pytest.param({"new": "1234567"}, "new_password", id="too-short"),
        pytest.param({"new": "a" * 1_025}, "new_password", id="too-long"),
    ],
)
def test_a_refused_password_change_changes_nothing(server, client, change, field):
    assert problem(change_password(client, **change)) == (422, "VALIDATION_ERROR", field)
    assert is_signed_in(client)
    assert server.stranger().log_in(client.user["username"]).status_code == 200
