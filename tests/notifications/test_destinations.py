"""Adding destinations, what is kept secret, and the full export."""

import json

from sqlalchemy import select

from leafpost.schema.infra import outbox
from leafpost.schema.notifications import destinations
from tests.support.client import problem
from tests.support.commands import leafpost
from tests.support.moving import exported, imported, zipped
from tests.support.notices import DESTINATIONS, add_destination, bring, deliver, follow, send_test, told
from tests.support.push import PushReceiver
from tests.support.servers import Server
from tests.support.site import item

PUSH_KEY = "/api/notifications/push-key"


def test_a_wrong_destination_is_refused_by_its_field(client, site):
    cases = {
        "no-address": ({"url": " "}, "DESTINATION_ADDRESS_INVALID", "url"),
        "other-scheme": ({"url": "mailto:a@example.org"}, "DESTINATION_ADDRESS_INVALID", "url"),
        "no-topic": ({"url": site.url("/")}, "NTFY_TOPIC_INVALID", "url"),
        "odd-topic": ({"url": site.url("/café")}, "NTFY_TOPIC_INVALID", "url"),
        "two-line-token": ({"token": "tk_a\nX: b"}, "NTFY_TOKEN_INVALID", "token"),
        "webhook-with-token": ({"kind": "webhook", "token": "a"}, "VALIDATION_ERROR", "token"),
        "long-name": ({"name": "a" * 201}, "VALIDATION_ERROR", "name"),
        "typed-browser": ({"kind": "push"}, "VALIDATION_ERROR", "kind"),
    }
    for name, (wrong, code, field) in cases.items():
        answer = client.post(DESTINATIONS, json={"kind": "ntfy", "name": "A", "url": site.url("/a")} | wrong)
        assert problem(answer) == (422, code, field), name
    assert client.data(DESTINATIONS) == []


def test_a_browsers_wrong_keys_are_refused(client, site):
    good = PushReceiver(site).subscription
    for wrong in ({"auth": "c2hvcnQ"}, {"auth": "é"}, {"p256dh": ""}, {"p256dh": "B" + "A" * 86}):
        body = good | {"name": "A", "keys": good["keys"] | wrong}
        assert problem(client.put("/api/notifications/browser", json=body)) == (
            422,
            "VALIDATION_ERROR",
            "keys",
        )


def test_a_private_address_is_refused_unless_the_operator_allows_it(request, tmp_path, site):
    server = Server(tmp_path, FETCH_ALLOW_PRIVATE_NETWORKS="false")
    request.addfinalizer(server.stop)
    client = server.sign_in()

    answer = client.post(DESTINATIONS, json={"kind": "webhook", "name": "A", "url": site.url("/hook")})

    assert "FETCH_ALLOW_PRIVATE_NETWORKS" in answer.json()["error"]["fields"]["url"]


def test_a_user_has_twenty_at_most_even_by_import(client, site):
    lines = [{"kind": "ntfy", "name": f"Topic {n}", "host": "ntfy.example"} for n in range(21)]

    job = imported(client, zipped({"profile.json": [{}], "destinations.jsonl": lines}))

    assert job["result"]["failed"] == 1

    answer = client.post(DESTINATIONS, json={"kind": "webhook", "name": "A", "url": site.url("/hook")})
    assert problem(answer) == (422, "TOO_MANY_DESTINATIONS")


def test_a_token_stays_with_its_address(client, site):
    topic = add_destination(client, site, "ntfy", "/topic", token="tk_old")

    for change in ({"name": "Renamed"}, {"token": "tk_new"}, {"url": site.url("/other")}):
        client.data(f"{DESTINATIONS}/{topic['id']}", "PATCH", change)
        send_test(client, topic)

    assert [seen.headers.get("authorization") for seen in site.seen] == [
        "Bearer tk_old",
        "Bearer tk_new",
        None,
    ]


def test_secrets_are_neither_stored_nor_shown_nor_exported_in_the_clear(server, client, site):
    hook = add_destination(client, site, path="/hunter2")
    add_destination(client, site, "ntfy", "/hunter2", token="tk_hunter2")
    PushReceiver(site, "/push/hunter2").register(client)
    bring(client, site, follow(client, site), "One")
    deliver(server)

    stored = [server.query(select(table)) for table in (destinations, outbox)]
    everything = repr([stored, client.data(DESTINATIONS), exported(client)])

    assert "hunter2" not in everything
    assert hook["secret"] not in everything


def test_an_export_brings_back_the_feeds_and_destinations_that_wait_for_an_address(server, client, site):
    add_destination(client, site)
    PushReceiver(site).register(client)
    follow(client, site)
    client.subscribe(site.publish(path="/silent"))
    data, new = client.get("/api/exports/full").content, server.sign_in()
    host = site.origin.removeprefix("http://")
    assert json.loads(exported(client)["destinations.jsonl"]) == {
        "kind": "webhook",
        "name": "webhook",
        "host": host,
    }

    imported(new, data)
    imported(new, data)

    (hook,), (news,) = new.data(DESTINATIONS), new.data("/api/notifications/feeds")
    assert hook["needs_address"]
    assert problem(send_test(new, hook)) == (409, "DESTINATION_NEEDS_ADDRESS")
    site["/new"] = "ok"
    given = new.data(f"{DESTINATIONS}/{hook['id']}", "PATCH", {"url": site.url("/new")})
    assert given["secret"].startswith("whsec_")
    bring(new, site, new.data(f"/api/feeds/{news}"), item("After the move"))
    deliver(server)
    assert told(site, "/new") == [["After the move"]]


def test_servers_share_the_push_key_and_recover_from_a_lost_keyset(start_server, site, tmp_path):
    first = start_server()
    client = first.sign_in()
    key, name = client.data(PUSH_KEY), client.user["username"]
    browser, hook = PushReceiver(site).register(client), add_destination(client, site)
    assert start_server().sign_in().data(PUSH_KEY) == key

    (tmp_path / "data/keyset.json").unlink()
    assert leafpost(first.environment, "keys", "forget")[0] == 0
    client = start_server().sign_in(name)

    assert problem(send_test(client, hook)) == (503, "SEALED_VALUE_UNREADABLE")
    assert client.data(DESTINATIONS)[1]["last_error_code"] == "SEALED_VALUE_UNREADABLE"
    assert client.data(f"{DESTINATIONS}/{hook['id']}", "PATCH", {"url": site.url("/hook")})["secret"]
    assert problem(client.get(PUSH_KEY)) == (503, "SEALED_VALUE_UNREADABLE")
    client.data(f"{DESTINATIONS}/{browser['id']}", "DELETE")
    assert client.data(PUSH_KEY) != key
