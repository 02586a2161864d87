"""Where the settings say that the data and the keys are."""

from pathlib import Path

from leafpost.config import Settings
from leafpost.domain.errors import SetupError
from leafpost.infra.crypto.keyset_store import KeysetStore


def database_of(settings: Settings) -> Path | str:
    return settings.database_url or settings.data_folder / "leafpost.db"


def keyset_of(settings: Settings) -> KeysetStore:
    return KeysetStore(settings.keyset, settings.data_folder / "keyset.json")


def create_data_folder(settings: Settings) -> None:
    try:
        settings.data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(
            f"DATA_DIR ({settings.data_folder}) cannot be created: {error.strerror}. Name another folder."
        ) from error
