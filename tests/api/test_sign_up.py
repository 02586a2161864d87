from concurrent.futures import ThreadPoolExecutor

from tests.support.client import PASSWORD, problem

LINK_INVALID = (403, "SETUP_LINK_INVALID")


def new_link(server):
    return server.run(server.features.sign_up.new_setup_secret())


def post(client, route, **body):
    client.take_csrf_token()
    return client.post(f"/api/auth/{route}", json={"username": "ann", "password": PASSWORD} | body)


def names(server):
    return [
        account.username for account in server.run(server.features.directory.page("", None, "", 100)).users
    ]


def test_the_link_makes_one_administrator_and_signs_them_in(start_server):
    server = start_server()
    token, browser = new_link(server), server.stranger()
    assert browser.data("/api/instance")["needs_setup"] is True
    assert problem(post(browser, "setup", token="wrong")) == LINK_INVALID
    assert problem(post(browser, "setup", token=token, password="short")) == (
        422,
        "VALIDATION_ERROR",
        "password",
    )

    answer = post(browser, "setup", token=token)

    ann = {"id": 1, "username": "ann", "email": None, "is_admin": True}
    assert (answer.status_code, answer.json()["data"]["user"]) == (201, ann)
    assert browser.data("/api/instance")["user"] == ann
    assert problem(post(server.stranger(), "setup", token=token, username="bob")) == LINK_INVALID
    assert server.stranger().data("/api/instance")["needs_setup"] is False
    assert new_link(server) is None


def test_of_people_who_race_with_links_one_wins(start_server):
    server = start_server()
    tokens = [new_link(server), new_link(server)] * 3

    def claim(number):
        return post(server.stranger(), "setup", token=tokens[number], username=f"racer{number}").status_code

    with ThreadPoolExecutor(6) as threads:
        statuses = list(threads.map(claim, range(6)))

    assert sorted(statuses) == [201, 403, 403, 403, 403, 403]
    assert names(server) == [f"racer{statuses.index(201)}"]


def test_any_account_ends_the_link_for_good(start_server):
    server = start_server()
    token = new_link(server)
    server.add_user()
    server.run(server.features.erasure.erase(1))

    assert problem(post(server.stranger(), "setup", token=token)) == LINK_INVALID


def test_registration_is_closed_even_with_no_account(start_server):
    server = start_server()

    assert problem(post(server.stranger(), "register")) == (403, "REGISTRATION_CLOSED")
    assert server.stranger().data("/api/instance")["registration_enabled"] is False
    assert names(server) == []


def test_open_registration(start_server):
    server = start_server(REGISTRATION_ENABLED="true")
    browser = server.stranger()
    refused = {
        "taken in another case": ({"username": "ÉVA  LEE"}, (409, "USERNAME_TAKEN", "username")),
        "taken in another encoding": ({"username": "E\u0301va Lee"}, (409, "USERNAME_TAKEN", "username")),
        "blank name": ({"username": " "}, (422, "VALIDATION_ERROR", "username")),
        "long name": ({"username": "a" * 65}, (422, "VALIDATION_ERROR", "username")),
        "heap of accents": (
            {"username": "\u0301" * 250_000 + "\u0323" * 250_000},
            (422, "VALIDATION_ERROR", "username"),
        ),
        "control character": ({"username": "a\0b"}, (422, "VALIDATION_ERROR", "username")),
        "short password": ({"password": "1234567"}, (422, "VALIDATION_ERROR", "password")),
        "long password": ({"password": "a" * 1_025}, (422, "VALIDATION_ERROR", "password")),
        "bad address": ({"email": "ann"}, (422, "VALIDATION_ERROR", "email")),
        "asks to be admin": ({"is_admin": True}, (422, "VALIDATION_ERROR", "is_admin")),
    }

    answer = post(browser, "register", username=" Éva  Lee ", email=" eva@example.org ")

    assert answer.status_code == 201
    assert browser.data("/api/auth/me") == {
        "id": 1,
        "username": "Éva Lee",
        "email": "eva@example.org",
        "is_admin": False,
    }
    for case, (body, expected) in refused.items():
        assert problem(post(server.stranger(), "register", **body)) == expected, case
    assert names(server) == ["Éva Lee"]
    assert server.stranger().log_in(" Éva  Lee ").status_code == 200
