from pathlib import Path
from typing import IO

import click

from leafpost.cli.running import config_option, settings_from


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path))
@config_option
def backup(file: Path, config: str | None) -> None:
    """Write the whole instance, with its keys, to one file. The server can go on running."""
    from leafpost.app.storage import database_of, keyset_of
    from leafpost.domain.clock import system_clock
    from leafpost.features.backups.writing import write_backup

    settings = settings_from(config)
    target = Path("/dev/stdout") if file == Path("-") else file
    counts = write_backup(database_of(settings), keyset_of(settings), target, system_clock())
    click.echo(f"Wrote {file} ({_summary(counts)}). It holds the keys, so keep it private.", err=True)


@click.command()
@click.argument("file", type=click.File("rb"))
@config_option
def restore(file: IO[bytes], config: str | None) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup of either."""
    from leafpost.app.storage import create_data_folder, database_of, keyset_of
    from leafpost.domain.clock import moment
    from leafpost.features.backups.restoring import restore_backup

    settings = settings_from(config)
    create_data_folder(settings)
    header, counts = restore_backup(file, database_of(settings), keyset_of(settings))
    made = f"{moment(header.created_at):%Y-%m-%d %H:%M} UTC"
    click.echo(f"Restored the backup of {made} ({_summary(counts)}). Start Leafpost, or restart it.")


def _summary(counts: dict[str, int]) -> str:
    return f"users: {counts['users']:,}, articles: {counts['links']:,}, files: {counts['media']:,}"
