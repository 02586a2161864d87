"""Real servers on one database and one Valkey."""

import json

import pytest
from sqlalchemy import delete, select

from leafpost.domain.events import StoredEvent
from leafpost.schema.infra import events
from leafpost.schema.modules import modules
from tests.support.client import eventually
from tests.support.commands import leafpost
from tests.support.forms import CONTACT, NO_MAIL, form, forms_config
from tests.support.servers import Server

LIMITED = {"RATE_LIMITER_ENABLED": "true"}


def key_of(node, user_id):
    return f"{node.features.valkey.prefix}user:{user_id}"


def held(valkey, node, client):
    fields = valkey.client.hgetall(key_of(node, client.user["id"]))
    return {field: json.loads(value.partition(" ")[2]) for field, value in fields.items()}


def held_theme(valkey, node, client):
    return held(valkey, node, client).get("module:appearance", {}).get("config", {}).get("theme")


def set_theme(client, theme):
    assert client.data("/api/settings", "PATCH", {"theme": theme})["theme"] == theme


def theme(client):
    return client.data("/api/settings")["theme"]


def same_session(node, client):
    other = node.stranger(cookies=client.cookies, headers=client.headers)
    other.user = client.user
    return other


def write(node, work):
    async def run():
        return await node.features.db.write(work)

    return node.run(run())


def test_the_projector_follows_a_user_from_first_to_last(start_node, valkey):
    node = start_node(has_worker=True)
    client = node.sign_in(node.add_user(email="ann@example.org"))

    set_theme(client, "dark")

    eventually(lambda: held_theme(valkey, node, client) == "dark")
    views = held(valkey, node, client)
    assert sorted(views) == ["module:appearance", "user"]
    assert sorted(views["user"]) == ["id", "is_admin", "public_id", "revision", "status", "username"]
    assert valkey.client.ttl(key_of(node, client.user["id"])) > 0
    node.run(node.features.users.set_banned(client.user["id"], True))
    eventually(lambda: held(valkey, node, client)["user"]["status"] == "banned")
    node.run(node.features.erasure.erase(client.user["id"]))
    eventually(lambda: held(valkey, node, client) == {"deleted": {}})


def test_repeated_reordered_and_late_events_change_nothing(start_node, valkey):
    node = start_node()
    client = node.sign_in()
    for each in ("light", "system", "dark"):
        set_theme(client, each)
    stored = node.query(select(events.c["id", "user_id", "subject", "payload"]).order_by(events.c.id))
    history, project = [StoredEvent(*row) for row in stored], node.features.projector.project

    node.run(project(history[::-1]))
    latest = held(valkey, node, client)
    for event in history[::-1] * 2:
        node.run(project([event]))

    assert held(valkey, node, client) == latest
    assert held_theme(valkey, node, client) == "dark"
    node.run(node.features.erasure.erase(client.user["id"]))
    valkey.client.flushall()
    node.run(project(history))
    assert held(valkey, node, client) == {"deleted": {}}


def test_a_node_reads_its_cache_then_valkey_but_signs_in_by_the_database(start_node, valkey):
    one, other = start_node(), start_node()
    client = one.sign_in()
    set_theme(client, "dark")
    one.run(one.features.projector.rebuild())
    write(one, lambda connection: connection.run(delete(modules)))
    elsewhere = same_session(other, client)

    assert theme(elsewhere) == "dark"
    copy = valkey.client.hgetall(key := key_of(one, client.user["id"]))
    valkey.client.delete(key)
    assert theme(elsewhere) == "dark"

    valkey.client.hset(key, mapping=copy)
    one.run(one.features.users.set_banned(client.user["id"], True))
    assert elsewhere.get("/api/settings").status_code == 401


@pytest.mark.parametrize("has_valkey", [True, False])
def test_a_write_is_read_at_once_on_another_node(start_node, start_server, has_valkey):
    one, other = [start_node() if has_valkey else start_server() for _ in range(2)]
    client = one.sign_in()
    elsewhere = same_session(other, client)

    for each in ("dark", "light") * 5:
        set_theme(client, each)
        assert theme(elsewhere) == each


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda value: value.replace("dark", "light"), id="same-revision"),
        pytest.param(lambda value: "9" + value.replace("dark", "light"), id="higher-revision"),
        pytest.param(lambda value: "nonsense", id="nonsense"),
    ],
)
def test_a_wrong_view_is_not_served_and_is_repaired(start_node, valkey, spoil):
    node = start_node()
    client = node.sign_in()
    set_theme(client, "dark")
    node.run(node.features.projector.rebuild())
    right = valkey.client.hgetall(key := key_of(node, client.user["id"]))
    valkey.client.hset(key, "module:appearance", spoil(right["module:appearance"]))

    assert theme(client) == "dark"
    eventually(lambda: valkey.client.hgetall(key) == right)


def test_everything_catches_up_unaided(start_node, valkey):
    node = start_node(has_worker=True)
    client, leaver = node.sign_in(), node.sign_in()
    set_theme(client, "light")
    eventually(lambda: held_theme(valkey, node, client) == "light" and held(valkey, node, leaver))
    valkey.client.save()

    valkey.kill()
    set_theme(client, "dark")
    node.run(node.features.erasure.erase(leaver.user["id"]))
    assert theme(client) == "dark"
    valkey.start()
    eventually(lambda: held_theme(valkey, node, client) == "dark")
    eventually(lambda: held(valkey, node, leaver) == {"deleted": {}})

    # From the same old snapshot and then empty, with no change meanwhile to give it away.
    valkey.restart()
    eventually(lambda: held_theme(valkey, node, client) == "dark")
    valkey.client.flushall()
    eventually(lambda: held_theme(valkey, node, client) == "dark")


def test_reproject_mends_what_is_ours_and_leaves_the_rest(start_node, valkey):
    node = start_node()
    ann, bob = node.sign_in(), node.sign_in()
    set_theme(ann, "dark")
    valkey.client.hset(key_of(node, ann.user["id"]), mapping={"deleted": "0 {}", "module:gone": "7 {}"})
    valkey.client.set(key_of(node, bob.user["id"]), "not a hash")
    valkey.client.hset(key_of(node, 999), "user", "1 {}")
    valkey.client.set(key_of(node, "nobody"), "x")
    valkey.client.set("leafpost:another:user:999", "theirs")

    first, second = (leafpost(node.environment, "reproject") for _ in range(2))

    assert first == (0, "Users checked: 2. Corrected: 2. Strays removed: 1.")
    assert second == (0, "Users checked: 2. Corrected: 0. Strays removed: 0.")
    assert [sorted(held(valkey, node, user)) for user in (ann, bob)] == [
        ["module:appearance", "user"],
        ["user"],
    ]
    assert valkey.client.hkeys(key_of(node, 999)) == ["deleted"]
    assert valkey.client.mget(key_of(node, "nobody"), "leafpost:another:user:999") == [None, "theirs"]


def test_limits_hold_across_nodes_but_not_across_instances(start_node, valkey, tmp_path):
    settings = LIMITED | forms_config(tmp_path, NO_MAIL, form(rate_limit_per_hour=3))
    nodes = [start_node(**settings).stranger() for _ in range(2)]

    assert [node.post("/forms/contact", json=CONTACT).status_code for node in nodes * 2] == [200] * 3 + [429]
    assert [node.log_in("nobody").status_code for node in nodes * 6] == [401] * 10 + [429] * 2
    assert not [key for key in valkey.client.scan_iter() if "nobody" in key or "127.0.0.1" in key]
    apart = Server(tmp_path / "apart", VALKEY_URL=valkey.url, **settings)
    try:
        assert apart.stranger().log_in("nobody").status_code == 401
    finally:
        apart.stop()


def test_the_general_limit_holds_across_nodes(start_node):
    nodes = [start_node(RATE_LIMITER_BURST="5", RATE_LIMITER_RPS="0.01", **LIMITED) for _ in range(2)]

    statuses = [node.stranger().get("/v1/config").status_code for node in nodes * 4]

    assert statuses == [200] * 5 + [429] * 3
