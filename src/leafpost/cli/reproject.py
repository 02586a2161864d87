from typing import TYPE_CHECKING

import click

from leafpost.cli.running import config_option, with_features

if TYPE_CHECKING:
    from leafpost.features.catalogue import Features


@click.command()
@config_option
def reproject(config: str | None) -> None:
    """Rebuild the views in Valkey from the database. Servers may go on running."""

    async def rebuild(features: "Features") -> str:
        if features.projector is None:
            return "VALKEY_URL is not set, so there is nothing to rebuild."
        done = await features.projector.rebuild()
        return f"Users checked: {done.users}. Corrected: {done.corrected}. Strays removed: {done.strays}."

    click.echo(with_features(config, rebuild))
