from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

import click

from leafpost.cli.running import config_option, settings_from, with_database

if TYPE_CHECKING:
    from leafpost.infra.crypto.rotation import Rotation

T = TypeVar("T")


@click.group()
def keys() -> None:
    """Manage the keys that seal stored secrets. These commands work while the server runs."""


@keys.command()
@config_option
def new(config: str | None) -> None:
    """Print a keyset for KEYSET: a new key, and those that you have now. Nothing is changed."""
    from leafpost.app.storage import keyset_of
    from leafpost.infra.crypto.keyset import Keyset

    click.echo(Keyset.generate().also_opening(keyset_of(settings_from(config)).load()).text)


@keys.command()
@config_option
def rotate(config: str | None) -> None:
    """Seal every secret again, with a new key."""
    rotated = _with_rotation(config, lambda rotation: rotation.rotate())
    click.echo(f"Secrets sealed again with key {rotated.key_id}: {rotated.resealed}.")
    if not rotated.is_new_key:
        click.echo(
            "That is the same key as before, because a new one must reach every node first. To change it, "
            "restart each with what `leafpost keys new` prints as its KEYSET, and run this again."
        )
    for column, count in rotated.unreadable.items():
        click.echo(f"Left as they were, because their key is lost: {count} in {column}.")


@keys.command()
@config_option
def forget(config: str | None) -> None:
    """Go on without a keyset that is lost. People must enter their secrets again."""
    if _with_rotation(config, lambda rotation: rotation.forget_lost_keys()):
        click.echo("Leafpost can start again. Secrets that the lost keyset sealed must be entered again.")
    else:
        click.echo("No key is missing, so nothing was changed.")


def _with_rotation(config: str | None, work: Callable[["Rotation"], Awaitable[T]]) -> T:
    from leafpost.app.storage import keyset_of
    from leafpost.domain.clock import system_clock
    from leafpost.infra.crypto.rotation import Rotation

    return with_database(config, lambda db, settings: work(Rotation(db, keyset_of(settings), system_clock)))
