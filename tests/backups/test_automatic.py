"""The backups that Leafpost takes by itself."""

import shutil
import subprocess

import pytest

from leafpost.app.storage import shelf_of
from leafpost.config import load_settings
from leafpost.domain.clock import DAY, moment
from leafpost.domain.errors import LeafpostError
from leafpost.domain.limits import MIB
from tests.support.client import eventually
from tests.support.instances import Instance, later_release
from tests.support.servers import LEAFPOST, Server, environment

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)


def take(server, after_days):
    server.skip(after_days * DAY)
    server.run(server.features.daily_backups.take_if_due())


def name_of(server, days_ago=0):
    return f"daily-{moment(server.now() - days_ago * DAY):%Y-%m-%d}.backup"


def names(folder):
    return sorted(path.name for path in folder.glob("*") if path.name != ".database")


def test_one_a_day_from_the_second_day_of_which_the_latest_are_kept(start_server, site, tmp_path):
    server, folder = start_server(BACKUPS_KEPT="2"), tmp_path / "data/backups"
    take(server, 3)
    client = server.sign_in()
    client.subscribe(site.publish("One"))
    take(server, 0)
    assert not folder.exists()

    take(server, 1)
    first = (folder / name_of(server)).stat()
    take(server, 0)
    assert (folder / name_of(server)).stat().st_ino == first.st_ino
    assert (folder.stat().st_mode & 0o777, first.st_mode & 0o777) == (0o700, 0o600)

    for name in (
        "daily-mine.backup",
        ".unfinished-by-a-crash",
        ".leafpost-by-hand",
        "daily-2999-01-01.backup",
    ):
        (folder / name).touch()
    take(server, 1)
    take(server, 1)
    assert names(folder) == [".leafpost-by-hand", name_of(server, 1), name_of(server), "daily-mine.backup"]

    Instance(tmp_path / "restored").succeed("restore", folder / name_of(server))
    restored = Server(tmp_path / "restored")
    assert restored.sign_in(client.user["username"]).found("one") == ["One"]
    restored.stop()


def test_the_worker_takes_it_and_health_tells_when_it_cannot(start_server, tmp_path):
    folder = tmp_path / "elsewhere"
    folder.write_text("In the way.")
    server = start_server(BACKUP_DIR=str(folder))
    server.skip(-3 * DAY)
    admin = server.sign_in(server.add_user(is_admin=True))

    with pytest.raises(LeafpostError, match=r"cannot be kept in .*elsewhere: File exists"):
        take(server, 3)
    assert "no_backup" in admin.data("/api/admin/health")["concerns"]

    folder.unlink()
    start_server(has_worker=True, BACKUP_DIR=str(folder))
    eventually(lambda: "no_backup" not in admin.data("/api/admin/health")["concerns"])
    assert len(names(folder)) == 1


def test_a_folder_serves_one_database_and_may_be_its_own(instance, tmp_path):
    mine, theirs = (
        shelf_of(load_settings(environment=each.fill().settings | {"BACKUP_DIR": str(instance.folder)}))
        for each in (instance, Instance(tmp_path / "other"))
    )
    mine.add_daily(0)

    assert (mine.has_daily(0), theirs.has_daily(0)) == (True, False)
    with pytest.raises(LeafpostError, match="holds the backups of"):
        theirs.add_daily(0)


def test_they_can_be_turned_off(start_server, tmp_path):
    server = start_server(BACKUPS_KEPT="0")
    admin = server.sign_in(server.add_user(is_admin=True))

    take(server, 3)

    assert not (tmp_path / "data/backups").exists()
    assert "no_backup" not in admin.data("/api/admin/health")["concerns"]


def test_older_ones_make_room_but_the_latest_never_does(instance, monkeypatch):
    shelf, usage = shelf_of(load_settings(environment=instance.fill().settings)), shutil.disk_usage("/")
    for day in range(4):
        shelf.add_daily(day * DAY)
    size, needed = (
        (shelf.folder / "daily-1970-01-01.backup").stat().st_size,
        instance.database.stat().st_size + 200 * MIB,
    )

    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=needed - size * 7 // 2))
    with pytest.raises(LeafpostError, match=r"A backup needs 20\d MiB free"):
        shelf.add_daily(4 * DAY)
    assert len(names(shelf.folder)) == 4

    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=needed - size * 3 // 2))
    shelf.add_daily(4 * DAY)
    assert names(shelf.folder) == [f"daily-1970-01-0{day}.backup" for day in (3, 4, 5)]


def test_a_database_with_data_is_backed_up_before_it_is_upgraded(instance, tmp_path):
    later, before = later_release(tmp_path), instance.fill().contents()
    empty, blocked = Instance(tmp_path / "empty"), tmp_path / "blocked"
    empty.write(lambda _: None)
    blocked.touch()

    def upgrade(which, **more):
        settings = environment(**which.settings, **later, **more)
        return subprocess.run([LEAFPOST, "keys", "forget"], env=settings, capture_output=True, text=True)

    refused = upgrade(instance, BACKUP_DIR=str(blocked))
    assert (refused.returncode, "Name another BACKUP_DIR" in refused.stderr) == (1, True)
    assert instance.contents() == before

    assert [upgrade(each).returncode for each in (instance, instance, empty)] == [0, 0, 0]
    (file,) = (instance.folder / "backups").glob("*.backup")
    assert file.name.startswith("before-upgrade-")
    assert names(empty.folder / "backups") == []
    way_back = Instance(tmp_path / "way-back")
    way_back.succeed("restore", file)
    assert way_back.contents() == before != instance.contents()
