"""What `restore` refuses, and that it leaves nothing half done."""

import subprocess
from io import BytesIO
from random import Random

import pytest
from msgspec import structs

from leafpost.formats.backup import BackupReader, BackupWriter, BadBackupError
from tests.formats.tables import cases
from tests.support.instances import Instance
from tests.support.servers import LEAFPOST, Server, environment


def rewritten(data, change=lambda table, rows: rows, **header):
    reader, output = BackupReader(BytesIO(data)), BytesIO()
    writer = BackupWriter(output, structs.replace(reader.header, **header))
    for table, rows in reader.tables():
        if (changed := change(table, list(rows))) is not None:
            writer.add(table, changed)
    writer.finish()
    return output.getvalue()


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 16]) + data[place + 1 :]


def test_a_database_that_was_only_started_is_filled_once_it_is_stopped_and_only_once(instance, backed_up):
    source, file = backed_up
    server = Server(instance.folder, has_worker=True, **instance.settings)
    server.run(server.features.sign_up.new_setup_secret())
    server.keep_house()
    while_running = instance.run("restore", file)
    server.stop()

    instance.succeed("restore", file)
    code, output = instance.run("restore", file)

    assert (while_running[0], "Leafpost is running on this database" in while_running[1]) == (1, True)
    assert (code, "already holds data, so nothing was changed" in output) == (1, True)
    assert instance.contents() == source.contents()


@cases(
    ("spoil", "message"),
    {
        "empty": (lambda _: b"", "not made by `leafpost backup`"),
        "an-export": (lambda _: b"PK\3\4" + bytes(99), "use `leafpost import`"),
        "cut-short": (lambda data: data[:-1], "cut short"),
        "damaged": (lambda data: flipped(data, len(data) - 2), "do not match their checksum"),
        "a-later-form": (lambda data: data.replace(b" 1\n", b" 2\n", 1), "made by a newer Leafpost"),
        "a-later-schema": (lambda data: rewritten(data, revision="9", version="7.0"), "newer Leafpost, 7.0"),
        "a-table-missing": (
            lambda data: rewritten(data, lambda table, rows: None if table.name == "rules" else rows),
            "its table rules is not as expected",
        ),
    },
)
def test_a_bad_file_changes_nothing(backed_up, tmp_path, spoil, message):
    instance = Instance(tmp_path / "data")
    (tmp_path / "bad").write_bytes(spoil(backed_up[1].read_bytes()))

    code, output = instance.run("restore", tmp_path / "bad")

    assert (code, message in output) == (1, True), output
    assert (instance.contents(), instance.keyset.path.exists()) == ({}, False)


def test_damage_is_seen_wherever_it_is(backed_up):
    data = backed_up[1].read_bytes()
    for place in [*range(40), *Random(1).sample(range(len(data)), 150)]:
        for spoiled in (data[:place], flipped(data, place)):
            with pytest.raises(BadBackupError):
                rewritten(spoiled)


def test_rows_that_the_database_refuses_change_nothing(instance, backed_up, tmp_path):
    orphans = rewritten(backed_up[1].read_bytes(), lambda table, rows: [] if table.name == "users" else rows)
    (tmp_path / "bad").write_bytes(orphans)
    instance.succeed("user", "list")
    before = instance.contents()

    code, output = instance.run("restore", tmp_path / "bad")

    assert (code, "could not be filled, and is as it was" in output) == (1, True)
    assert instance.contents() == before


def test_a_restore_that_is_killed_leaves_nothing(instance, backed_up):
    source, file = backed_up

    def enlarged(table, rows):
        return (
            [[*row[:-1], Random(1).randbytes(4_000_000)] for row in rows] if table.name == "media" else rows
        )

    command, settings = [LEAFPOST, "restore", "-"], environment(**instance.settings)
    with subprocess.Popen(command, env=settings, stdin=subprocess.PIPE, bufsize=0) as restoring:
        # This returns once all but a pipeful has been taken in, and the end never comes.
        restoring.stdin.write(rewritten(file.read_bytes(), enlarged)[:-1])
        restoring.kill()

    assert instance.contents() == {}
    instance.succeed("restore", file)
    assert instance.contents() == source.contents()


def test_the_keys_that_a_restore_finds(backed_up, tmp_path):
    source, file = backed_up
    foreign = Instance(tmp_path / "maker").succeed("keys", "new")
    by_setting = Instance(tmp_path / "a", KEYSET=source.succeed("keys", "new"))
    by_file = Instance(tmp_path / "b")
    by_file.keyset.path.write_text(foreign)
    (own_key,) = by_file.keyset.load().key_ids

    code, output = by_setting.with_keyset(foreign).run("restore", file)
    by_setting.succeed("restore", file)
    by_file.succeed("restore", file)

    assert (code, "KEYSET does not open the secrets in this backup" in output) == (1, True)
    assert by_setting.secrets() == by_file.secrets() == source.secrets()
    assert (by_setting.keyset.path.exists(), own_key in by_file.keyset.load().key_ids) == (False, True)
