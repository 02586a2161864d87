from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from leafpost.cli.running import config_option, with_features
from leafpost.infra.files import replacing

if TYPE_CHECKING:
    from leafpost.features.catalogue import Features

_BY_SUFFIX = {".csv": "csv", ".html": "bookmarks", ".htm": "bookmarks", ".epub": "epub"}


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@click.option("--user", "name", required=True, metavar="NAME", help="Whose data to export.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["zip", "csv", "bookmarks", "epub"]),
    help="By default FILE's suffix decides, and any that is not known gives the ZIP.",
)
@config_option
def export(file: Path, name: str, form: str | None, config: str | None) -> None:
    """Write all that a user has to a ZIP, or their saved pages to a list or a book."""
    form = form or _BY_SUFFIX.get(file.suffix.lower(), "zip")

    async def write(features: "Features") -> None:
        exports = features.exports
        make = {"zip": exports.full, "csv": exports.csv, "bookmarks": exports.bookmarks}.get(
            form, exports.epub
        )
        download = await make((await features.users.named(name)).id)
        with replacing(file) as output:
            async with aclosing(download.parts) as parts:
                async for part in parts:
                    output.write(part)

    with_features(config, write)
    click.echo(f"Wrote {file}.", err=True)
