"""What must hold for every route, present and future: these tests walk the route table."""

import re

import pytest
from jsonschema import Draft202012Validator

from tests.support.client import problem
from tests.support.databases import empty_database
from tests.support.routes import DIALECTS, ROUTES, Owner, publish_everything
from tests.support.servers import Server
from tests.support.site import Site

PUBLIC = {
    "DELETE /v1/tokens/authentication",
    "GET /api/auth/csrf",
    "GET /api/instance",
    "GET /api/openapi.json",
    "GET /v1/healthcheck",
    "GET /v1/readiness",
    "HEAD /v1/healthcheck",
    "HEAD /v1/readiness",
    "POST /api/auth/login",
    "POST /api/auth/logout",
    "POST /api/auth/register",
    "POST /api/auth/setup",
    "POST /v1/tokens/authentication",
    "GET /v1/config",
    "POST /v1/users",
    "GET /accounts/ClientLogin",
    "POST /accounts/ClientLogin",
    "GET /api/greader.php",
    "GET /api/greader.php/accounts/ClientLogin",
    "POST /api/greader.php/accounts/ClientLogin",
    "GET /pictures/icon",
    "GET /pictures/image",
    "GET /wallabag",
    "GET /wallabag/api/info",
    "GET /wallabag/api/version",
    "GET /wallabag/developer",
    "GET /wallabag/oauth/v2/token",
    "POST /wallabag/oauth/v2/token",
    "GET /wallabag/view/{entry_id}",
    "GET /health",
    "GET /websub/{token}",
    "POST /websub/{token}",
    "GET /shared",
    "HEAD /shared",
    "GET /shared/feed",
    "HEAD /shared/feed",
    "GET /digests/confirm",
    "POST /digests/confirm",
    "GET /digests/unsubscribe",
    "POST /digests/unsubscribe",
    "GET /lists/confirm",
    "POST /lists/confirm",
    "GET /lists/unsubscribe",
    "POST /lists/unsubscribe",
}
# The dialects' ids are tried in tests/dialects, each with its own kind of token.
ELSEWHERE = tuple(prefix for dialect in DIALECTS for prefix in dialect.prefixes if prefix != "/api/")
OF_THE_API = [route for route in ROUTES if not f"{route.path}/".startswith(ELSEWHERE)]
FOR_ADMINS = [route for route in OF_THE_API if route.path.startswith("/api/admin/")]
FOR_USERS = [route for route in OF_THE_API if route not in FOR_ADMINS]
NOT_OWNED = {"name", "key", "max_id", "after_id", "last_event_id"}
# A batch passes over what it does not find, since another device may have removed it.
PASSED_OVER = {"GET /api/articles/contents": [], "PATCH /api/articles": {"updated": 0}}
REFERENCES = [
    pytest.param(route, name, id=f"{route} {name}")
    for route in FOR_USERS
    for name in (*route.in_path, *route.in_query, *(route.in_body or ()))
    if name not in NOT_OWNED and (name in route.in_path or re.search(r"(^|_)ids?$", name))
]
USES_UP = re.compile(
    r"/auth/|/modules/|/(password|merge|restore|unsubscribe|undo|mark-read|import|feeds|feed-discovery)$|undo_id"
)
ANSWERED_AT_ONCE = [route for route in FOR_USERS if route.is_described and route.path != "/api/events"]


@pytest.fixture(scope="module")
def new_owner(database_kind, tmp_path_factory):
    with empty_database(database_kind) as url, Site() as site:
        server = Server(
            tmp_path_factory.mktemp("data"),
            DATABASE_URL=url,
            SUMMARY_URL=site.url("/v1"),
            SUMMARY_MODEL="small",
            NEWSLETTER_DOMAIN="news.example.org",
            REGISTRATION_ENABLED="true",
        )
        publish_everything(site)
        yield lambda: Owner(server, site)
        server.stop()


@pytest.fixture(scope="module")
def owner(new_owner):
    """No test changes what this one has."""
    return new_owner()


@pytest.fixture(scope="module")
def owner_for(new_owner):
    """One who still has all that the route can name. Only a route that uses something up needs a new one."""
    lasting = new_owner()
    return lambda route: new_owner() if route.method == "DELETE" or USES_UP.search(route.path) else lasting


def any_address(route):
    return route.path.format(**dict.fromkeys(route.in_path, 1))


def is_refused(answer):
    """For want of a token, not for a wrong password. Fever says so in a 200."""
    is_a_401 = answer.status_code == 401 and "BadAuthentication" not in answer.text
    return is_a_401 or answer.text == '{"api_version":3,"auth":0}'


def test_every_route_lies_under_a_dialect():
    prefixes = tuple(prefix for dialect in DIALECTS for prefix in dialect.prefixes)

    assert [str(route) for route in ROUTES if not f"{route.path}/".startswith(prefixes)] == []


def test_the_public_list_is_the_known_one():
    assert {" ".join(entry) for dialect in DIALECTS for entry in dialect.public} == PUBLIC
    assert PUBLIC - set(map(str, ROUTES)) == set()


def test_a_stranger_gets_401_off_the_public_list(server):
    stranger = server.stranger()
    stranger.take_csrf_token()

    refused = {
        str(route) for route in ROUTES if is_refused(stranger.request(route.method, any_address(route)))
    }

    assert set(map(str, ROUTES)) - refused == PUBLIC


@pytest.mark.parametrize(
    "path", ["/api", "/api/nothing", "/api/feeds/", "/api//feeds", "/api/instance/x", "/v1", "/v1/nothing"]
)
def test_a_stranger_gets_401_on_other_spellings(server, path):
    assert server.stranger().get(path).status_code == 401


@pytest.mark.parametrize("token", ["none", "empty", "wrong", "another's"])
def test_a_cookie_write_needs_the_csrf_token(server, client, token):
    tokens = {"empty": "", "wrong": "0" * 64, "another's": server.sign_in().headers["X-CSRF-Token"]}
    del client.headers["X-CSRF-Token"]
    headers = {"X-CSRF-Token": tokens[token]} if token in tokens else {}

    for route in ROUTES:
        if route.method not in ("GET", "HEAD"):
            answer = client.request(route.method, any_address(route), headers=headers)
            if route in OF_THE_API:
                assert problem(answer) == (403, "CSRF_TOKEN_INVALID"), route
            elif str(route) not in PUBLIC:
                assert is_refused(answer), route
    assert client.get("/api/auth/me").status_code == 200


def test_a_user_gets_403_on_the_administrators_routes(client):
    assert {client.request(route.method, any_address(route)).status_code for route in FOR_ADMINS} == {403}


@pytest.mark.parametrize(("route", "name"), REFERENCES)
def test_another_users_id_gets_404(owner, owner_for, route, name):
    other, before = owner_for(route), owner.everything()

    answer = other.send(route, **{name: owner.value(route, name)})

    if str(route) in PASSED_OVER:
        assert answer.json() == {"data": PASSED_OVER[str(route)]}
    else:
        assert answer.status_code == 404, answer.text
    assert owner.everything() == before
    with_own_id = other.send(route, **{name: other.value(route, name)})
    assert with_own_id.is_success, with_own_id.text


@pytest.mark.parametrize(
    "key", ["0", "-1", "x", "1.5", str(2**63 - 1), str(2**63), "9" * 5_000], ids=lambda key: key[:20]
)
def test_an_id_that_nobody_has_gets_404(owner, key):
    for route in FOR_USERS:
        for name in set(route.in_path) - NOT_OWNED:
            assert owner.send(route, **{name: key}).status_code == 404, route


def test_every_body_refuses_unknown_fields(owner):
    for route in ROUTES:
        if route.in_body is not None and route not in FOR_ADMINS:
            assert problem(owner.send(route, user_id=1)) == (422, "VALIDATION_ERROR", "user_id"), route


def test_no_odd_value_is_a_server_error(new_owner):
    user = new_owner()
    for route in ANSWERED_AT_ONCE:
        for name in (*route.in_query, *(route.in_body or ())):
            for odd in ("\0", -1, 2**63, [2**63]):
                answer = user.send(route, **{name: odd})
                assert answer.status_code < 500, (str(route), name, odd)
                user.client.take_csrf_token()


def test_every_answer_is_as_the_openapi_document_says(owner, owner_for):
    document = owner.client.get("/api/openapi.json").json()

    for route in ANSWERED_AT_ONCE:
        answer = (owner if route.method == "GET" else owner_for(route)).send(route)

        responses = document["paths"][route.path][route.method.lower()]["responses"]
        assert answer.is_success or route.path.startswith(("/api/auth/setup", "/api/digest/")), (
            str(route),
            answer.text,
        )
        content = responses[str(answer.status_code) if answer.is_success else "default"].get("content", {})
        media_type = answer.headers.get("content-type", "").partition(";")[0].replace("image/png", "image/*")
        assert list(content) == ([media_type] if answer.content else []), route
        if media_type == "application/json" and answer.content:
            schema = content[media_type]["schema"] | {"components": document["components"]}
            Draft202012Validator(schema).validate(answer.json())
