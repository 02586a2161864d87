from typing import Any

import click

from leafpost import __version__
from leafpost.cli.backup import backup, restore
from leafpost.cli.doctor import doctor
from leafpost.cli.exporting import export
from leafpost.cli.forms import forms
from leafpost.cli.importing import import_
from leafpost.cli.inspect import inspect
from leafpost.cli.keys import keys
from leafpost.cli.reproject import reproject
from leafpost.cli.serve import serve, worker
from leafpost.cli.users import user
from leafpost.domain.errors import LeafpostError


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except LeafpostError as error:
            raise click.ClickException(error.message) from error


@click.group(
    cls=_Commands,
    commands=[serve, worker, user, forms, import_, export, backup, restore, doctor, keys, inspect, reproject],
)
@click.option("--config", metavar="FILE", help="A TOML file of settings. LEAFPOST_CONFIG names one too.")
@click.version_option(__version__, prog_name="leafpost")
def main(config: str | None) -> None:
    """One self-hosted place for everything you read."""
