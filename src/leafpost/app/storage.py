"""Where the settings say that the data and the keys are."""

from contextlib import nullcontext
from pathlib import Path

from leafpost.config import Settings
from leafpost.domain.errors import SetupError
from leafpost.features.backups.shelf import Shelf
from leafpost.infra.crypto.keyset_store import KeysetStore
from leafpost.infra.db import Database
from leafpost.infra.db.opening import open_database


def database_of(settings: Settings) -> Path | str:
    return settings.database_url or settings.data_folder / "leafpost.db"


def keyset_of(settings: Settings) -> KeysetStore:
    return KeysetStore(settings.keyset, settings.data_folder / "keyset.json")


def shelf_of(settings: Settings) -> Shelf | None:
    database = database_of(settings)
    if isinstance(database, Path) and settings.backups_kept:
        return Shelf(database, keyset_of(settings), settings.backup_folder, settings.backups_kept)
    return None


def open_database_of(settings: Settings, now: int) -> Database:
    create_data_folder(settings)
    shelf = shelf_of(settings)
    with shelf.before_any_migration(now) if shelf else nullcontext():
        return open_database(database_of(settings), settings.database_connections)


def create_data_folder(settings: Settings) -> None:
    try:
        settings.data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(
            f"DATA_DIR ({settings.data_folder}) cannot be created: {error.strerror}. Name another folder."
        ) from error
