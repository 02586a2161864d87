"""Rate limits, and who counts as one client. The buckets are in the process, so one database will do."""

import pytest

from tests.support.client import PASSWORD, problem
from tests.support.site import opml, outline

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)

LIMITED = {"RATE_LIMITER_ENABLED": "true", "TRUSTED_PROXY_COUNT": "1"}


def coming_from(server, address):
    return server.stranger(headers={"X-Forwarded-For": address})


def assert_limited(answer, at_most):
    assert problem(answer) == (429, "TOO_MANY_ATTEMPTS")
    assert 1 <= int(answer.headers["retry-after"]) <= at_most


def test_failed_sign_ins_from_one_address(start_server):
    server = start_server(**LIMITED)
    name, guesser = server.add_user(), coming_from(server, "203.0.113.1")
    assert {guesser.log_in(name).status_code for _ in range(11)} == {200}

    assert {guesser.log_in(f"guess{number}").status_code for number in range(10)} == {401}

    assert_limited(guesser.log_in(name), 30)
    change = {"current_password": "a wrong guess", "new_password": PASSWORD}
    assert_limited(guesser.post("/api/settings/password", json=change), 30)
    by_v1 = guesser.post("/v1/tokens/authentication", json={"email": name, "password": PASSWORD})
    assert (by_v1.status_code, by_v1.json()) == (429, {"error": "rate limit exceeded"})
    assert coming_from(server, "203.0.113.2").log_in(name).status_code == 200


def test_failed_sign_ins_on_one_account(start_server):
    server = start_server(**LIMITED)
    name = server.add_user()
    guesses = (coming_from(server, f"203.0.113.{number}").log_in(name, "a guess") for number in range(60))

    refused = next(answer for answer in guesses if answer.status_code != 401)

    assert_limited(refused, 18)
    assert int(refused.request.headers["X-Forwarded-For"].rpartition(".")[2]) >= 50
    assert server.stranger().log_in(server.add_user()).status_code == 200


def test_registrations(start_server):
    browser = start_server(**LIMITED, REGISTRATION_ENABLED="true").stranger()

    def register(number):
        browser.take_csrf_token()
        return browser.post("/api/auth/register", json={"username": f"new{number}", "password": PASSWORD})

    assert {register(number).status_code for number in range(10)} == {201}
    assert_limited(register(10), 360)


def test_discovery_and_imports_have_a_bucket_each_for_each_user(start_server, site):
    server, url = start_server(**LIMITED), site.publish("One")
    client, other = server.sign_in(), server.sign_in()

    for attempt, at_most in (
        (lambda user: user.post("/api/feed-discovery", json={"url": url}), 30),
        (lambda user: user.import_opml(opml(outline(url))), 60),
    ):
        assert {attempt(client).status_code for _ in range(10)} == {200}
        assert_limited(attempt(client), at_most)
        assert attempt(other).status_code == 200


def test_requests_from_one_network(start_server):
    server = start_server(**LIMITED, RATE_LIMITER_BURST="2", RATE_LIMITER_RPS="0.001")
    addresses = ["2001:db8::1", "2001:db8::2", "2001:db8:0:1::1", "203.0.113.1", "203.0.113.2"]

    assert {coming_from(server, address).get("/api/instance").status_code for address in addresses} == {200}

    assert_limited(coming_from(server, "2001:db8::3").get("/api/instance"), 1_000)
    assert_limited(coming_from(server, "203.0.113.9, 2001:db8::3").get("/api/feeds"), 1_000)


def test_limits_can_be_turned_off(start_server):
    stranger = start_server(RATE_LIMITER_ENABLED="false", RATE_LIMITER_BURST="1").stranger()

    assert {stranger.log_in("nobody").status_code for _ in range(11)} == {401}


@pytest.mark.parametrize(
    ("proxies", "cases"),
    [
        pytest.param("0", [(["203.0.113.7"], "127.0.0.1")], id="no-proxy"),
        pytest.param(
            "1",
            [
                (["203.0.113.7"], "203.0.113.7"),
                (["198.51.100.1, 203.0.113.7"], "203.0.113.7"),
                (["198.51.100.1", "203.0.113.7"], "203.0.113.7"),
                (["203.0.113.7:50000"], "203.0.113.7"),
                (["[2001:DB8::1]:50000"], "2001:db8::1"),
                (["2001:db8:0::1"], "2001:db8::1"),
                (["::ffff:203.0.113.7"], "203.0.113.7"),
                (["203.0.113.7, unknown"], "127.0.0.1"),
                ([], "127.0.0.1"),
            ],
            id="one-proxy",
        ),
        pytest.param(
            "2",
            [(["198.51.100.1, 203.0.113.7, 172.16.0.1"], "203.0.113.7"), (["203.0.113.7"], "127.0.0.1")],
            id="two-proxies",
        ),
    ],
)
def test_the_client_address_is_counted_from_the_right(start_server, proxies, cases):
    server = start_server(TRUSTED_PROXY_COUNT=proxies)
    name = server.add_user()

    for forwarded, address in cases:
        browser = server.stranger(headers=[("X-Forwarded-For", value) for value in forwarded])
        browser.log_in(name)
        seen = [device["address"] for device in browser.data("/api/auth/sessions") if device["is_current"]]
        assert seen == [address], forwarded
