"""The keyset: making it, holding every node to it, rotating it and losing it."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from leafpost.infra.crypto import SealedValueError
from leafpost.infra.crypto.keyset import Keyset
from leafpost.infra.crypto.keyset_store import KeysetStore
from leafpost.infra.crypto.packer import KeysetPacker
from leafpost.infra.crypto.rotation import sealed_columns
from leafpost.schema.feeds import feeds
from leafpost.schema.newsletters import newsletter_mailboxes as mailboxes
from tests.support.client import problem
from tests.support.instances import Instance
from tests.support.replies import guarded
from tests.support.servers import environment
from tests.support.site import rss

on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)
on_postgresql = pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)

LOGIN = {"cookie": "key=hunter2"}


def follow_private(client, site, path="/feed"):
    site[path] = guarded(rss("One"), "cookie", "key=hunter2")
    return client.subscribe(site.url(path), credentials=LOGIN)


def new_keyset():
    return Keyset.generate().text


def with_newest_key_only(instance):
    keyset = instance.keyset.load()
    return instance.with_keyset(keyset.only(keyset.primary_id).text)


def test_rotation_moves_every_sealed_column_to_a_new_key(instance):
    secrets, old = instance.fill().secrets(), instance.keyset.load()

    said = instance.succeed("keys", "rotate")

    assert {column for column, _ in secrets} == set(sealed_columns())
    assert said == f"Secrets sealed again with key {instance.keyset.load().primary_id}: {len(secrets)}."
    assert with_newest_key_only(instance).secrets() == secrets
    assert "KEYSET lacks their key" in instance.with_keyset(old.text).run("user", "list")[1]
    instance.succeed("keys", "rotate")
    assert old.primary_id not in instance.keyset.load().key_ids


def test_a_running_server_follows_the_file(instance, start_server, site):
    client = start_server().sign_in()
    before = follow_private(client, site)

    assert "same key" not in instance.succeed("keys", "rotate")
    after = follow_private(client, site, "/other")

    assert [client.refresh(feed)["not_modified"] for feed in (before, after)] == [True, True]
    assert len(with_newest_key_only(instance).secrets()) == 2
    assert {path.name: path.stat().st_mode & 0o777 for path in instance.folder.glob("keyset*")} == {
        "keyset.json": 0o600
    }


@on_postgresql
def test_nodes_change_their_keyset_one_at_a_time(instance, start_server, site):
    old = instance.with_keyset(instance.succeed("keys", "new"))
    behind = start_server(KEYSET=old.settings["KEYSET"])
    client = behind.sign_in()
    first = follow_private(client, site)
    assert "the same key as before" in old.succeed("keys", "rotate")

    new = instance.with_keyset(old.succeed("keys", "new"))
    ahead = start_server(KEYSET=new.settings["KEYSET"]).sign_in(client.user["username"])
    second = follow_private(ahead, site, "/second")
    code, output = new.run("keys", "rotate")
    assert (code, "running without the new key" in output) == (1, True)
    assert client.refresh(second)["not_modified"]

    behind.stop()
    assert "same key" not in new.succeed("keys", "rotate")
    third = follow_private(ahead, site, "/third")

    assert all(ahead.refresh(feed)["not_modified"] for feed in (first, second, third))
    assert len(with_newest_key_only(new).secrets()) == 3
    assert not instance.keyset.path.exists()


@on_sqlite
def test_a_file_gets_no_key_that_a_node_with_a_copy_would_lack(instance, start_server, site):
    feed = follow_private(first := start_server().sign_in(), site)
    client = start_server(KEYSET=instance.keyset.path.read_text()).sign_in(first.user["username"])

    assert "the same key as before" in instance.succeed("keys", "rotate")
    assert client.refresh(feed)["not_modified"]
    instance.keyset.path.unlink()
    assert "The keyset is not lost" in instance.run("keys", "forget")[1]


def test_a_rotation_waits_for_a_secret_that_is_being_written(instance):
    instance.fill()
    has_sealed, may_commit = threading.Event(), threading.Event()

    def write(connection):
        sealed = instance.packer.pack(connection, feeds.c.credentials, 1, b"late")
        has_sealed.set()
        may_commit.wait(30)
        connection.run(update(feeds).where(feeds.c.id == 1).values(credentials=sealed))

    with ThreadPoolExecutor() as threads:
        writing = threads.submit(instance.write, write)
        has_sealed.wait(30)
        rotating = threads.submit(instance.succeed, "keys", "rotate")
        with pytest.raises(TimeoutError):
            rotating.result(0.5)
        may_commit.set()
        writing.result(), rotating.result()

    assert with_newest_key_only(instance).secrets()[feeds.c.credentials, 1] == b"late"


@on_sqlite
def test_a_rotation_that_was_cut_short_is_finished(instance, monkeypatch):
    secrets, pack = instance.fill().secrets(), KeysetPacker.pack

    def failing(packer, connection, column, *rest):
        if column is mailboxes.c.password:
            raise MemoryError
        return pack(packer, connection, column, *rest)

    monkeypatch.setattr(KeysetPacker, "pack", failing)
    with pytest.raises(MemoryError):
        instance.run("keys", "rotate")
    monkeypatch.undo()
    halfway = instance.keyset.path.read_text()
    assert instance.secrets() == secrets
    assert "KEYSET lacks their key" in with_newest_key_only(instance).run("user", "list")[1]

    instance.succeed("keys", "rotate")

    assert instance.keyset.path.read_text() == halfway
    assert with_newest_key_only(instance).secrets() == secrets
    with_newest_key_only(instance).succeed("backup", instance.folder / "backup")


@on_postgresql
def test_two_nodes_cannot_each_have_a_keyset_of_their_own(start_server, site):
    first, second = (start_server(KEYSET=new_keyset()).sign_in() for _ in range(2))
    follow_private(first, site)

    refused = second.post("/api/feeds", json={"feed_url": site.url(), "credentials": LOGIN})

    assert problem(refused) == (503, "SEALED_VALUE_UNREADABLE")
    assert "Every node needs the same KEYSET" in refused.text


@on_sqlite
def test_going_on_after_the_keyset_is_lost(instance):
    secrets, lost = instance.fill().secrets(), instance.keyset.load()
    assert instance.succeed("keys", "forget") == "No key is missing, so nothing was changed."
    instance.keyset.path.unlink()

    for command in (["worker"], ["keys", "rotate"]):
        code, output = instance.run(*command)
        assert (code, "KEYSET is not set" in output, "`leafpost keys forget`" in output) == (1, True, True)
    assert not instance.keyset.path.exists()
    instance.succeed("keys", "forget")

    assert "their key is lost: 2 in feeds.credentials." in instance.succeed("keys", "rotate")
    instance.keyset.path.write_text(instance.keyset.load().also_opening(lost).text)
    assert instance.secrets() == secrets


def test_a_secret_opens_only_unchanged_and_in_its_declared_place(backed_up):
    source, column = backed_up[0], feeds.c.credentials
    sealed = source.sealed_values()[column, 2]

    assert (source.packer.unpack(column, 2, sealed), b"feeds" in sealed) == (b"feeds.credentials 2", False)
    altered = sealed[:-1] + bytes([sealed[-1] ^ 1])
    for wrong in (
        (column, 3, sealed),
        (mailboxes.c.password, 2, sealed),
        (column, 2, altered),
        (column, 2, b""),
    ):
        with pytest.raises(SealedValueError):
            source.packer.unpack(*wrong)
    with pytest.raises(TypeError, match="a rotation would miss it"):
        source.write(lambda connection: source.packer.pack(connection, feeds.c.title, 2, b""))


def test_a_bad_keyset_stops_the_start(tmp_path):
    instance, short = Instance(tmp_path), json.loads(new_keyset())
    short["key"][0]["keyData"]["value"] = short["key"][0]["keyData"]["value"][:20]

    for text in ("hunter2", "{}", "[]", "null", '{"key": [{"keyId": 1}]}', "é", json.dumps(short)):
        instance.keyset.path.write_text(text)
        assert "KEYSET is not a Tink AEAD keyset" in instance.with_keyset(text).run("user", "list")[1]
        assert "keyset.json is damaged" in instance.run("user", "list")[1]
    instance.keyset.path.unlink()
    instance.keyset.path.mkdir()
    assert "cannot be read: Is a directory" in instance.run("user", "list")[1]


def test_processes_that_race_agree_on_one_file(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        made = threads.map(
            lambda _: KeysetStore("", tmp_path / "keyset.json").load_or_create().text, range(8)
        )

    assert set(made) == {(tmp_path / "keyset.json").read_text()}


@on_sqlite
def test_tink_is_not_loaded_without_a_secret(instance):
    script = (
        "import sys; from leafpost.cli.main import main;"
        "main(['user', 'list'], standalone_mode=False); print('tink' in sys.modules)"
    )

    output = subprocess.check_output([sys.executable, "-c", script], env=environment(**instance.settings))

    assert (output, instance.keyset.path.exists()) == (b"False\n", False)
