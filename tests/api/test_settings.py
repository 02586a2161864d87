"""Settings, the profile, modules, and what is written in batches."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import eventually, problem

DEFAULTS = {"articles_per_page": 25, "theme": "system", "recommendation_email_frequency": "never"}


def module(client, name):
    (found,) = [module for module in client.data("/api/modules") if module["name"] == name]
    return found


def views(client):
    return module(client, "views")["config"]["views"]


def set_profile(client, email, frequency):
    return client.patch(
        "/api/settings/profile", json={"email": email, "recommendation_email_frequency": frequency}
    )


def test_only_the_given_settings_change(server, client):
    assert client.data("/api/settings") == DEFAULTS

    client.data("/api/settings", "PATCH", {"theme": "dark"})
    changed = client.data("/api/settings", "PATCH", {"articles_per_page": 50})

    assert changed == client.data("/api/settings") == DEFAULTS | {"theme": "dark", "articles_per_page": 50}
    assert module(client, "appearance")["config"]["theme"] == "dark"
    assert server.sign_in().data("/api/settings") == DEFAULTS


def test_wrong_settings(client):
    for body, field in [
        ({}, "body"),
        ({"theme": "Dark"}, "theme"),
        ({"theme": None}, "theme"),
        ({"theme": "dark", "articles_per_page": 20}, "articles_per_page"),
        ({"articles_per_page": "25"}, "articles_per_page"),
        ({"articles_per_page": 25.0}, "articles_per_page"),
        ({"recommendation_email_frequency": "daily"}, "recommendation_email_frequency"),
    ]:
        assert problem(client.patch("/api/settings", json=body)) == (422, "VALIDATION_ERROR", field), body
    assert client.data("/api/settings") == DEFAULTS


@pytest.mark.parametrize(
    ("email", "frequency", "stored"),
    [
        pytest.param(" ann+news@example.org ", "weekly", "ann+news@example.org", id="trimmed"),
        pytest.param("éva@exämple.org", "never", "éva@exämple.org", id="accents"),
        pytest.param("a" * 242 + "@example.org", "monthly", "a" * 242 + "@example.org", id="longest"),
        pytest.param("", "never", None, id="cleared"),
    ],
)
def test_profile(client, email, frequency, stored):
    set_profile(client, "old@example.org", "daily")

    answer = set_profile(client, email, frequency)

    user = client.user | {"email": stored}
    assert answer.json()["data"] == {"user": user, "recommendation_email_frequency": frequency}
    assert client.data("/api/auth/me") == user
    assert client.data("/api/settings")["recommendation_email_frequency"] == frequency


def test_a_wrong_profile_changes_nothing(client):
    set_profile(client, "old@example.org", "daily")

    for email in (
        "",
        "ann",
        "ann@example",
        "a b@example.org",
        "a@example.org\nBcc: b",
        "a" * 243 + "@example.org",
    ):
        assert problem(set_profile(client, email, "weekly")) == (422, "VALIDATION_ERROR", "email"), email
    assert problem(set_profile(client, "new@example.org", "hourly"))[2:] == (
        "recommendation_email_frequency",
    )
    assert client.data("/api/auth/me")["email"] == "old@example.org"
    assert client.data("/api/settings")["recommendation_email_frequency"] == "daily"


def test_a_patch_changes_the_given_keys_and_the_revision(client):
    before = module(client, "appearance")

    client.data("/api/modules/appearance", "PATCH", {"revision": 0, "config": {"text_size": 20}})
    after = client.data("/api/modules/appearance", "PATCH", {"revision": 1, "is_enabled": False})

    assert after == module(client, "appearance")
    assert after == before | {
        "revision": 2,
        "is_enabled": False,
        "config": before["config"] | {"text_size": 20},
    }


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        pytest.param("appearance", {"revision": 1}, (409, "STALE_REVISION"), id="stale"),
        pytest.param("appearance", {"config": {}}, (422, "VALIDATION_ERROR", "revision"), id="no-revision"),
        pytest.param("nothing", {"revision": 0}, (404, "MODULE_NOT_FOUND"), id="no-such-module"),
        pytest.param(
            "appearance",
            {"revision": 0, "config": {"text_size": 13}},
            (422, "VALIDATION_ERROR", "config.text_size"),
            id="out-of-range",
        ),
        pytest.param(
            "appearance",
            {"revision": 0, "config": {"colour": "red"}},
            (422, "VALIDATION_ERROR", "config.colour"),
            id="unknown-key",
        ),
    ],
)
def test_a_refused_patch_changes_nothing(client, name, body, expected):
    before = client.data("/api/modules")

    assert problem(client.patch(f"/api/modules/{name}", json=body)) == expected
    assert client.data("/api/modules") == before


def test_of_patches_that_race_one_wins(client):
    def patch(size):
        return client.patch("/api/modules/appearance", json={"revision": 0, "config": {"text_size": size}})

    with ThreadPoolExecutor(6) as threads:
        statuses = [answer.status_code for answer in threads.map(patch, range(20, 26))]

    assert sorted(statuses) == [200, 409, 409, 409, 409, 409]
    assert module(client, "appearance")["config"]["text_size"] == 20 + statuses.index(200)


def test_a_view_is_replaced_and_the_others_stay(client):
    client.data(
        "/api/modules/views", "PATCH", {"revision": 0, "config": {"views": {"unread": {"order": "quiet"}}}}
    )

    assert client.put("/api/modules/views/feed:1", json={"order": "oldest"}).status_code == 202
    assert client.put("/api/modules/views/feed:1", json={"collapsed": True}).status_code == 202

    eventually(lambda: views(client) == {"unread": {"order": "quiet"}, "feed:1": {"collapsed": True}})
    assert problem(client.put("/api/modules/views/Feed 1", json={})) == (422, "VALIDATION_ERROR", "key")


def test_past_the_limit_the_view_changed_longest_ago_goes(client):
    full = {f"feed:{number}": {} for number in range(10_000)}
    client.data("/api/modules/views", "PATCH", {"revision": 0, "config": {"views": full}})

    client.put("/api/modules/views/feed:0", json={"collapsed": True})
    client.put("/api/modules/views/new", json={})

    eventually(lambda: "new" in views(client))
    assert full.keys() - views(client).keys() == {"feed:1"}


def test_the_reading_position_is_stored(client, site):
    client.subscribe(site.publish("One"))
    address = f"/api/articles/{client.article('One')['id']}/position"

    statuses = [client.put(address, json={"position": at}).status_code for at in (0.25, 0.5, 1.5)]

    assert statuses == [202, 202, 422]
    eventually(lambda: client.article("One")["position"] == 0.5)


def test_a_stop_stores_what_waits_though_another_user_is_gone(start_server, site):
    server = start_server()
    client, gone = server.sign_in(), server.sign_in()
    client.subscribe(site.publish("One"))
    address = f"/api/articles/{client.article('One')['id']}/position"
    gone.put("/api/modules/views/unread", json={})
    server.run(server.features.erasure.erase(gone.user["id"]))
    client.put(address, json={"position": 0.5})
    client.put("/api/modules/views/unread", json={"order": "oldest"})

    server.stop()

    again = start_server().sign_in(client.user["username"])
    assert (views(again), again.article("One")["position"]) == ({"unread": {"order": "oldest"}}, 0.5)
