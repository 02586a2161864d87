import json
import re
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator

from tests.support.routes import DIALECTS, ROUTES

DESCRIBED = [route for route in ROUTES if route.is_described]


@pytest.fixture(scope="module")
def document(server):
    return server.stranger().get("/api/openapi.json").json()


def operation(document, route):
    return document["paths"][route.path][route.method.lower()]


def test_the_module_prints_what_the_server_serves(document):
    printed = subprocess.run([sys.executable, "-m", "leafpost.web.openapi"], capture_output=True, check=True)

    assert json.loads(printed.stdout) == document


def test_schemas_are_valid_and_references_resolve(document):
    schemas = document["components"]["schemas"]

    for schema in schemas.values():
        Draft202012Validator.check_schema(schema)
    assert document["openapi"] == "3.1.0"
    assert set(re.findall(r'"\$ref": "#/components/schemas/([^"]*)"', json.dumps(document))) <= set(schemas)


def test_it_has_every_route_with_its_parameters(document):
    public = {entry for dialect in DIALECTS for entry in dialect.public}

    assert len({operation(document, route)["operationId"] for route in DESCRIBED}) == len(DESCRIBED)
    assert [
        str(route)
        for route in ROUTES
        if route.path.startswith("/api/") and ".php" not in route.path and route not in DESCRIBED
    ] == [
        "GET /api/openapi.json",
        "PATCH /api/modules/views",  # As /api/modules/{name}.
    ]
    assert sum(map(len, document["paths"].values())) == len(DESCRIBED)
    for route in DESCRIBED:
        described = operation(document, route)
        names = {parameter["name"] for parameter in described.get("parameters", ())} - {"Prefer"}
        assert names == {*route.in_path, *route.in_query}, route
        assert (described.get("security") == []) == (route[:2] in public), route


def test_query_parameters_are_checked_as_described(document, server):
    client = server.sign_in(server.add_user(is_admin=True))
    checked = set()
    for route in DESCRIBED:
        for parameter in operation(document, route).get("parameters", ()):
            if parameter["in"] != "query" or route.in_path or route.path == "/api/images":
                continue
            name, schema = parameter["name"], parameter["schema"]
            wrong = [
                schema[bound] + step for bound, step in (("minimum", -1), ("maximum", 1)) if bound in schema
            ]
            wrong += ["7"] * ("enum" in schema) + ["x"] * ("pattern" in schema)
            for query in [{name: int(value) if isinstance(value, float) else value} for value in wrong] + [
                {}
            ] * parameter["required"]:
                answer = client.get(route.path, params=query)
                assert (answer.status_code, list(answer.json()["error"]["fields"])) == (422, [name]), query
                checked.add(name)
    assert checked >= {"category_id", "feed_id", "filter", "ids", "last_event_id", "page", "per_page"}


@pytest.mark.parametrize(
    ("name", "body", "is_valid"),
    [
        pytest.param("Login", {"username": "a", "password": "b"}, True, id="optional-field-left-out"),
        pytest.param("Login", {"username": "a"}, False, id="required-field-left-out"),
        pytest.param("Login", {"username": "a", "password": "b", "x": 1}, False, id="unknown-field"),
        pytest.param("Position", {"position": 0}, True, id="at-the-bound"),
        pytest.param("Position", {"position": -0.1}, False, id="below-zero"),
        pytest.param("FeedChange", {"category_id": None}, True, id="null-clears"),
        pytest.param("FeedChange", {"is_active": None}, False, id="null-is-no-boolean"),
        pytest.param("SettingsChange", {"articles_per_page": 20}, False, id="not-a-page-size"),
    ],
)
def test_bodies_are_described_with_their_rules(document, name, body, is_valid):
    schema = {"$ref": f"#/components/schemas/{name}", "components": document["components"]}

    assert Draft202012Validator(schema).is_valid(body) == is_valid
