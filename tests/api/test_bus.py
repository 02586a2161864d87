"""What events promise, seen from a whole server."""

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, get_args, get_type_hints

import pytest
from sqlalchemy import select

from leafpost.domain.clock import HOUR
from leafpost.domain.events import Event, ModuleChanged
from leafpost.features.modules.modules import Module
from leafpost.infra.jobs import Job
from leafpost.schema.infra import events
from tests.support.client import PASSWORD, eventually
from tests.support.events import listening
from tests.support.nats import NatsServer
from tests.support.servers import environment

MANUAL = (Path(__file__).parents[2] / "docs" / "events.md").read_text()
on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)


def fields_of(kind):
    """The names at every depth. `domain` cannot name the two types that features own."""
    for name in getattr(kind, "__struct_fields__", ()):
        yield name
        inner = get_type_hints(kind)[name]
        for each in [{"job": Job, "module": Module}[name]] if inner is Any else [inner, *get_args(inner)]:
            yield from fields_of(each)


def test_every_event_is_documented_with_its_fields():
    rows = dict(re.findall(r"^\| `(\w+\.\w+)` \|.*\|(.*)\|$", MANUAL, re.MULTILINE))
    kinds = Event.__subclasses__()  # Importing the server has defined them all.

    assert sorted(rows) == sorted(kind.subject for kind in kinds)
    assert [
        (kind.subject, name)
        for kind in kinds
        for name in fields_of(kind)
        if f"`{name}`" not in rows[kind.subject]
    ] == []


def test_an_accounts_life_is_announced(server):
    users = server.features.users
    account = server.run(users.add("Herald", PASSWORD, email="herald@example.org", is_admin=True))

    def announced():
        own = select(events.c.payload).where(events.c.user_id == account.id).order_by(events.c.id)
        return [json.loads(row.payload)["user"] for row in server.query(own)]

    for is_banned in (True, True, False):
        server.run(users.set_banned(account.id, is_banned))
    view = {"id": account.id, "public_id": account.public_id, "username": "Herald", "is_admin": True}
    assert announced() == [
        view | {"status": "active", "revision": 1},
        view | {"status": "banned", "revision": 2},
        view | {"status": "active", "revision": 3},
    ]

    server.run(server.features.erasure.erase(account.id))
    assert announced() == [view | {"username": "", "is_admin": False, "status": "deleted", "revision": 5}]


def test_a_duplicated_or_reordered_event_changes_nothing(start_server):
    first, second = start_server(), start_server()
    here = first.sign_in()
    there = second.sign_in(here.user["username"])
    for theme in ("dark", "light"):
        here.data("/api/settings", "PATCH", {"theme": theme})
    before = here.data("/api/modules")
    told = first.query(select(events).where(events.c.subject == "module.changed").order_by(events.c.id))

    async def tell_again(row):
        event = ModuleChanged(json.loads(row.payload)["module"])
        await first.features.db.write(first.features.bus.publish, row.user_id, event)

    for row in (told[1], told[0], told[0]):
        first.run(tell_again(row))
    second.run(second.features.bus.follow())

    assert here.data("/api/modules") == there.data("/api/modules") == before
    assert there.data("/api/settings")["theme"] == "light"


@on_sqlite
def test_a_stream_that_was_held_up_too_long_ends(start_server):
    server = start_server()
    client = server.sign_in()
    with listening(client) as stream:
        next(stream)
        for _ in range(2):
            server.add_user()
        server.skip(2 * HOUR)
        server.keep_house()

        client.data("/api/settings", "PATCH", {"theme": "dark"})

        assert list(stream) == []


def test_a_thousand_position_updates_make_a_handful_of_transactions(server, client, site, monkeypatch):
    client.subscribe(site.publish("One", "Two"))
    ids = [client.article(title)["id"] for title in ("One", "Two")]
    db, positions, transactions = server.features.db, server.features.positions, []
    write = db.write
    monkeypatch.setattr(db, "write", lambda *work: transactions.append(work) or write(*work))

    async def scroll():
        await asyncio.gather(*(positions.set(client.user["id"], ids[n % 2], n / 1_000) for n in range(998)))
        for article_id, position in zip(ids, (0.25, 1.0), strict=True):
            await positions.set(client.user["id"], article_id, position)
        await positions.flush()

    server.run(scroll())

    assert 1 <= len(transactions) <= 10
    assert [client.article(title)["position"] for title in ("One", "Two")] == [0.25, 1.0]


@on_sqlite
def test_the_manuals_listener_hears_a_mark_and_no_event_holds_a_secret(start_server, site, tmp_path):
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    with NatsServer(tmp_path / "nats") as nats:
        server = start_server(NATS_URL=nats.url)
        client = server.sign_in(server.add_user(email="hush@example.org"))
        client.subscribe(site.publish("One", path="/feed?token=hush"), credentials={"cookie": "id=hush"})
        client.mark("One", is_favorite=True)
        eventually(lambda: not server.run(server.features.bus.status()).waiting)

        with subprocess.Popen(
            [sys.executable, "-c", example],
            env=environment(NATS_URL=nats.url),
            stdout=subprocess.PIPE,
            text=True,
        ) as listener:
            try:
                assert listener.stdout.readline() == "user 1 likes article 1\n"
            finally:
                listener.kill()
        told = repr([(message.subject, message.headers, message.data) for message in nats.messages()])
        assert "user.changed.1" in told
        assert not re.search(f"hush|argon|{PASSWORD}", told)
