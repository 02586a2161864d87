"""The folder of the backups that Leafpost takes of SQLite by itself."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from leafpost.domain.clock import DAY, moment
from leafpost.domain.errors import SetupError, UnavailableError
from leafpost.domain.limits import MIB
from leafpost.features.backups.tables import NOT_DATA
from leafpost.features.backups.writing import write_backup
from leafpost.infra.crypto.keyset_store import KeysetStore
from leafpost.infra.db.opening import prepare
from leafpost.infra.files import locked, replacing
from leafpost.schema import REVISION

_DAILY, _BEFORE_UPGRADE = "daily-{}.backup", "before-upgrade-{}-from-*.backup"
_PARTIAL = ".unfinished-"
# It names the database whose folder this is, and serves as the lock.
_OWNER = ".database"
_KEPT_OF_UPGRADES = 3
# A backup must never be what stops the database from being written.
_LEFT_FREE = 200 * MIB


@dataclass(frozen=True)
class Shelf:
    database: Path
    keyset: KeysetStore
    folder: Path
    days_kept: int

    def has_daily(self, at: int) -> bool:
        return (self.folder / _dated(_DAILY, at)).is_file() and not self._other_owner()

    def add_daily(self, now: int) -> None:
        with self._alone():
            if not self.has_daily(now):
                write_backup(self.database, self.keyset, self._new_file(_dated(_DAILY, now), now), now)
                for file in self._oldest_first(_DAILY, now)[: -self.days_kept]:
                    file.unlink()

    @contextmanager
    def before_any_migration(self, now: int) -> Iterator[None]:
        """Around opening the database. Other processes wait, or they would back up the migrated one."""
        if prepare(self.database) in (None, REVISION):
            yield
            return
        with self._alone():
            if (revision := prepare(self.database)) != REVISION:
                self._add_before_upgrade(_dated(_BEFORE_UPGRADE, now).replace("*", str(revision)), now)
            yield

    def _add_before_upgrade(self, name: str, now: int) -> None:
        file = self._new_file(name, now)
        try:
            # Or an instance that has lost its keys could not be opened even to forget them.
            counts = write_backup(self.database, self.keyset, file, now, even_without_keys=True)
        except UnavailableError as error:
            raise SetupError(
                f"The database was not upgraded, because it could not be backed up first. {error.message} "
                "Mend that, name another BACKUP_DIR, or start with BACKUPS_KEPT=0 to go without."
            ) from error
        if not any(count for table, count in counts.items() if table not in NOT_DATA):
            (self.folder / name).unlink()
        for old in self._oldest_first(_BEFORE_UPGRADE, now)[:-_KEPT_OF_UPGRADES]:
            old.unlink()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        owner = self.folder / _OWNER
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            owner.touch()
            with locked(owner):
                if other := self._other_owner():
                    raise SetupError(
                        f"{self.folder} holds the backups of {other}. Name another BACKUP_DIR, "
                        f"or delete {owner} if this database takes its place."
                    )
                # Relative, so that a DATA_DIR that is moved or copied keeps the folder inside it.
                owner.write_text(os.path.relpath(self.database.resolve(), self.folder.resolve()))
                for left_by_a_crash in self.folder.glob(f"{_PARTIAL}*"):
                    left_by_a_crash.unlink()
                yield
        except OSError as error:
            raise SetupError(
                f"Backups cannot be kept in {self.folder}: {error.strerror}. Name another BACKUP_DIR."
            ) from error

    def _other_owner(self) -> Path | None:
        with suppress(FileNotFoundError):
            named = (self.folder / (self.folder / _OWNER).read_text()).resolve()
            if named.is_file() and not named.samefile(self.database):
                return named
        return None

    @contextmanager
    def _new_file(self, name: str, now: int) -> Iterator[IO[bytes]]:
        """Older daily backups give way if that makes room. The latest never does."""
        needed = self.database.stat().st_size + _LEFT_FREE
        lacking, older = needed - shutil.disk_usage(self.folder).free, self._oldest_first(_DAILY, now)[:-1]
        if lacking > sum(file.stat().st_size for file in older):
            raise UnavailableError(f"A backup needs {needed // MIB:,} MiB free in {self.folder}.")
        for file in older:
            if lacking > 0:
                lacking -= file.stat().st_size
                file.unlink()
        with replacing(self.folder / name, _PARTIAL) as output:
            yield output

    def _oldest_first(self, pattern: str, now: int) -> list[Path]:
        """Those from a day still to come were made under a wrong clock, and count as the oldest."""
        tomorrow = _dated(pattern, now + DAY).partition("-from-")[0]
        files = self.folder.glob(pattern.format("????-??-??"))
        return sorted(files, key=lambda file: (file.name < tomorrow, file.name))


def _dated(pattern: str, at: int) -> str:
    return pattern.format(f"{moment(at):%Y-%m-%d}")
