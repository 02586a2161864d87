"""The folder of the backups that Leafpost takes of SQLite by itself."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from leafpost.domain.clock import moment
from leafpost.domain.errors import SetupError, UnavailableError
from leafpost.domain.limits import MIB
from leafpost.features.backups.tables import NOT_DATA
from leafpost.features.backups.writing import write_backup
from leafpost.infra.crypto.keyset_store import KeysetStore
from leafpost.infra.db.opening import prepare
from leafpost.infra.files import PARTIAL, locked_folder, replacing
from leafpost.schema import REVISION

_DAILY, _BEFORE_UPGRADE = "daily", "before-upgrade"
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
        return self._daily(at).is_file()

    def add_daily(self, now: int) -> None:
        with self._alone():
            if not self.has_daily(now):
                self._make_room()
                write_backup(self.database, self.keyset, replacing(self._daily(now)), now)
                self._keep(_DAILY, self.days_kept, newest=self._daily(now))

    @contextmanager
    def before_any_migration(self, now: int) -> Iterator[None]:
        """Around opening the database. Other processes wait, or they would back up the migrated one."""
        if prepare(self.database) in (None, REVISION):
            yield
            return
        with self._alone():
            if prepare(self.database) != REVISION:
                self._add_before_upgrade(now)
            yield

    def _add_before_upgrade(self, now: int) -> None:
        file = self.folder / f"{_BEFORE_UPGRADE}-{moment(now):%Y-%m-%d}-from-{prepare(self.database)}.backup"
        try:
            self._make_room()
            # Or an instance that has lost its keys could not be opened even to forget them.
            counts = write_backup(self.database, self.keyset, replacing(file), now, even_without_keys=True)
        except UnavailableError as error:
            raise SetupError(
                f"The database was not upgraded, because it could not be backed up first. {error.message} "
                "Mend that, name another BACKUP_DIR, or start with BACKUPS_KEPT=0 to go without."
            ) from error
        if any(count for table, count in counts.items() if table not in NOT_DATA):
            self._keep(_BEFORE_UPGRADE, _KEPT_OF_UPGRADES, newest=file)
        else:
            file.unlink()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with locked_folder(self.folder):
                for left_by_a_crash in self.folder.glob(f"{PARTIAL}*"):
                    left_by_a_crash.unlink()
                yield
        except OSError as error:
            raise SetupError(
                f"Backups cannot be kept in {self.folder}: {error.strerror}. Name another BACKUP_DIR."
            ) from error

    def _make_room(self) -> None:
        """Older daily backups give way if that is enough. The latest never does."""
        needed = self.database.stat().st_size + _LEFT_FREE
        lacking, older = needed - shutil.disk_usage(self.folder).free, self._all(_DAILY)[:-1]
        if lacking > sum(file.stat().st_size for file in older):
            raise UnavailableError(f"A backup needs {needed // MIB:,} MiB free in {self.folder}.")
        for file in older:
            if lacking > 0:
                lacking -= file.stat().st_size
                file.unlink()

    def _keep(self, kind: str, how_many: int, newest: Path) -> None:
        """`newest` stays whatever its name: the clock may once have been ahead."""
        others = [file for file in self._all(kind) if file != newest]
        for file in others[: max(len(others) - (how_many - 1), 0)]:
            file.unlink()

    def _daily(self, at: int) -> Path:
        return self.folder / f"{_DAILY}-{moment(at):%Y-%m-%d}.backup"

    def _all(self, kind: str) -> list[Path]:
        return sorted(self.folder.glob(f"{kind}-????-??-??{'' if kind == _DAILY else '-from-*'}.backup"))
