"""What a backup holds, and that it comes back the same in either database."""

import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random

import pytest
from sqlalchemy import delete, insert, select, update

from leafpost.features.backups.tables import TRANSIENT
from leafpost.infra.valkey.namespace import VALKEY_KEY
from leafpost.schema.feeds import feeds
from leafpost.schema.infra import jobs, media, signing_keys
from leafpost.schema.rules import saved_searches
from tests.support.apps import Apps
from tests.support.instances import Instance, later_release
from tests.support.moving import fill_account
from tests.support.servers import LEAFPOST, Server, environment
from tests.support.sharing import publish, share_path
from tests.support.site import Site, item

on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)


def test_every_table_comes_back_in_the_other_database(instance, other_kind, tmp_path):
    before = instance.fill().contents()

    said = instance.succeed("backup", tmp_path / "backup")
    restored = other_kind.succeed("restore", tmp_path / "backup")

    assert {name for name, rows in before.items() if not rows} == TRANSIENT
    assert other_kind.contents() == before
    assert other_kind.secrets() == instance.secrets()
    assert all("(users: 3, articles: 3, files: 3)" in output for output in (said, restored))
    assert [path.stat().st_mode & 0o777 for path in (tmp_path / "backup", other_kind.keyset.path)] == [
        0o600
    ] * 2


def test_ids_leases_and_what_only_sqlite_allows(instance, other_kind, tmp_path):
    instance.fill()
    instance.execute(delete(saved_searches))
    instance.execute(update(jobs).values(lease_holder=7, lease_until=2**40))
    instance.execute(insert(signing_keys).values(purpose=VALKEY_KEY, key=b"old"))
    is_moving_up = isinstance(other_kind.database, str)
    instance.execute(
        update(feeds).values(
            title="a\0b" if is_moving_up else "a\ufffdb", mean_gap=1.75 if is_moving_up else 2
        )
    )

    instance.succeed("backup", tmp_path / "backup")
    other_kind.succeed("restore", tmp_path / "backup")

    def ask(statement):
        return set(map(tuple, other_kind.write(lambda connection: connection.all(statement))))

    new = insert(saved_searches).values(user_id=1, name="", q="", state="", sort="")
    assert ask(new.returning(saved_searches.c.id)) == {(1_000_004,)}
    assert (VALKEY_KEY,) not in ask(select(signing_keys.c.purpose))
    assert ask(select(jobs.c.lease_holder, jobs.c.lease_until)) == {(None, 0)}
    assert ask(select(feeds.c.title, feeds.c.mean_gap)) == {("a\ufffdb", 2)}


@on_sqlite
def test_people_and_their_apps_go_on_after_a_move(instance, other_kind, tmp_path):
    searches = ["cafe", "noteworthy", '"whole story"', "title", "paper", "teasing", "note", "absent"]

    def seen(server):
        browser = server.stranger(cookies=client.cookies, headers=client.headers)
        phone = server.stranger(headers=apps.reader.headers)
        return browser, {
            "articles": [browser.data(f"/api/articles/{article['id']}") for article in browser.articles()],
            "found": [browser.found(q) for q in searches],
            "ids": phone.get("/reader/api/0/stream/items/ids?n=100").raise_for_status().json(),
            "share": browser.data(share_path(browser, "Später"))["feed_url"]
            .rpartition(":")[2]
            .partition("/")[2],
        }

    with ExitStack() as stack:
        site = stack.enter_context(Site())
        old = Server(instance.folder, **instance.settings)
        stack.callback(old.stop)
        client = old.sign_in()
        apps = Apps(old, client)
        fill_account(old, client, site)
        teased = '<encoded xmlns="http://purl.org/rss/1.0/modules/content/">The body.</encoded>'
        site.publish(item("Teased", "Only teasing.", extra=teased), path="/teased")
        client.subscribe(site.url("/teased"), full_text="never")
        publish(client, "Später")
        _, before = seen(old)

        instance.succeed("backup", tmp_path / "backup")
        lost = client.save(site.url("/after-the-backup"))["id"]
        other_kind.succeed("restore", tmp_path / "backup")
        new = Server(other_kind.folder, **other_kind.settings)
        stack.callback(new.stop)

        browser, after = seen(new)
        assert after == before
        assert [bool(titles) for titles in after["found"]] == [True] * 7 + [False]
        (private,) = [feed for feed in browser.data("/api/feeds") if feed["has_credentials"]]
        browser.data(f"/api/feeds/{private['id']}", "PATCH", {"is_active": True})
        assert browser.refresh(private)["not_modified"]
        assert browser.save(site.url("/next"))["id"] > lost
        assert browser.get(f"/api/articles/{lost}").status_code == 404
        browser.assert_counts_add_up()


def test_a_backup_is_one_moment_and_holds_up_no_writer(instance, other_kind, tmp_path):
    instance.fill().execute(update(media).values(data=Random(1).randbytes(1_000_000)))
    before = instance.contents()
    os.mkfifo(tmp_path / "pipe")

    with ThreadPoolExecutor() as threads:
        backing_up = threads.submit(instance.succeed, "backup", tmp_path / "pipe")
        with (tmp_path / "pipe").open("rb") as pipe:
            start = pipe.read(100)  # The rest cannot be written until we read on.
            instance.execute(delete(saved_searches))
            (tmp_path / "backup").write_bytes(start + pipe.read())
        backing_up.result()

    other_kind.succeed("restore", tmp_path / "backup")
    assert other_kind.contents() == before


def test_a_backup_goes_to_standard_output_even_if_that_is_a_socket(backed_up, tmp_path):
    source, copy = backed_up[0], Instance(tmp_path / "data")
    ours, theirs = socket.socketpair()

    with theirs:
        writing = subprocess.Popen(
            [LEAFPOST, "backup", "-"], env=environment(**source.settings), stdout=theirs
        )
    with writing, ours, ours.makefile("rb") as stream:
        (tmp_path / "backup").write_bytes(stream.read())

    copy.succeed("restore", tmp_path / "backup")
    assert copy.contents() == source.contents()


def test_a_later_release_backs_up_and_restores_this_schema(instance, backed_up, tmp_path):
    later = later_release(tmp_path)
    source = backed_up[0]

    for where, command in ((source, "backup"), (instance, "restore")):
        settings = environment(**where.settings, **later)
        subprocess.run([LEAFPOST, command, tmp_path / "backup"], env=settings, check=True)

    before, after = source.contents(), instance.contents()
    assert {name for name in before if before[name] != after[name]} == {"alembic_version", "saved_searches"}
    assert {row["added"][0] for row in map(dict, after["saved_searches"])} == {"1", "2", "3"}
    assert "written by a newer Leafpost" in instance.run("backup", tmp_path / "too-new")[1]


def test_a_migration_that_is_killed_changes_nothing_and_is_done_at_the_next_start(instance, tmp_path):
    before = instance.fill().contents()
    command, settings = (
        [LEAFPOST, "keys", "forget"],
        environment(**instance.settings, **later_release(tmp_path)),
    )

    assert subprocess.run(command, env=settings | {"DIES_IN_MIGRATION": "1"}).returncode == -9
    assert instance.contents() == before

    subprocess.run(command, env=settings, check=True)
    assert {row["added"][0] for row in map(dict, instance.contents()["saved_searches"])} == {"1", "2", "3"}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        pytest.param("missing/backup", "cannot be written: No such file or directory.", id="no-folder"),
        pytest.param("leafpost.db", "is one of the files to back up. Name another.", id="the-database"),
        pytest.param("keyset.json", "is one of the files to back up. Name another.", id="the-keyset"),
    ],
)
def test_a_place_that_will_not_do(backed_up, name, message):
    code, output = backed_up[0].run("backup", backed_up[0].folder / name)

    assert (code, output[-len(message) :]) == (1, message)


@on_sqlite
def test_a_backup_that_fails_leaves_the_last_one(instance, tmp_path):
    instance.fill().execute(update(media).values(data=Random(1).randbytes(2_000_000)))
    file = tmp_path / "backups/backup"
    file.parent.mkdir()
    file.write_text("Yesterday's")

    done = subprocess.run(
        ["sh", "-c", 'ulimit -f 1000 && exec "$0" backup "$1"', LEAFPOST, file],
        env=environment(**instance.settings),
        capture_output=True,
        text=True,
    )

    assert (done.returncode, done.stderr) == (1, f"Error: {file} cannot be written: File too large.\n")
    assert [path.read_text() for path in file.parent.iterdir()] == ["Yesterday's"]


def test_no_backup_is_made_of_nothing_or_without_the_keys(instance, tmp_path):
    of_nothing = instance.run("backup", tmp_path / "backup")
    assert not list(instance.folder.iterdir())
    instance.fill().keyset.path.unlink()
    without_keys = instance.run("backup", tmp_path / "backup")

    assert (of_nothing[0], without_keys[0], (tmp_path / "backup").exists()) == (1, 1, False)
    assert "DATABASE_URL" in of_nothing[1]
    assert "KEYSET is not set" in without_keys[1]
