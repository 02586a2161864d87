"""What the commands share: settings, and the features for the length of one call."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from leafpost.config import Settings
    from leafpost.features.catalogue import Features
    from leafpost.infra.db import Database

T = TypeVar("T")

config_option = click.option("--config", metavar="FILE", help="A TOML file of settings.")


def settings_from(config: str | None) -> "Settings":
    """`--config` may stand before or after the command's name."""
    from leafpost.config import load_settings

    return load_settings(config or click.get_current_context().find_root().params.get("config"))


def with_features(config: str | None, work: Callable[["Features"], Awaitable[T]]) -> T:
    """A command is a second process on the same database, so it works whether or not a server runs."""
    import uvloop

    from leafpost.app import open_features

    async def run() -> T:
        async with open_features(settings) as features:
            return await work(features)

    settings = settings_from(config)
    return uvloop.run(run())


def with_database(config: str | None, work: Callable[["Database", "Settings"], Awaitable[T]]) -> T:
    """On one that exists, and without the features, which do not start on a wrong keyset."""
    import uvloop

    from leafpost.app.storage import database_of, open_database_of
    from leafpost.domain.clock import system_clock
    from leafpost.infra.db.opening import existing_revision

    async def run() -> T:
        db = open_database_of(settings, system_clock())
        try:
            return await work(db, settings)
        finally:
            await db.close()

    settings = settings_from(config)
    existing_revision(database_of(settings))
    return uvloop.run(run())
