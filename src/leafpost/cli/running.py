"""What the commands share: settings, and the features for the length of one call."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from leafpost.config import Settings
    from leafpost.features.catalogue import Features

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
