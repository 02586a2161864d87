import sys
from collections.abc import Iterator
from contextlib import contextmanager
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
    from leafpost.features.backups.writing import backup_file, write_backup

    settings = settings_from(config)
    database, keyset, is_piped = database_of(settings), keyset_of(settings), file == Path("-")
    destination = _standard_output() if is_piped else backup_file(database, keyset, file)
    counts = write_backup(database, keyset, destination, system_clock())
    name = "the backup" if is_piped else file
    click.echo(f"Wrote {name} ({_summary(counts)}). It holds the keys, so keep it private.", err=True)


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
    click.echo(f"Restored the backup of {made} ({_summary(counts)}). Leafpost can be started.")


@contextmanager
def _standard_output() -> Iterator[IO[bytes]]:
    """Not /dev/stdout, which cannot be opened when it is a socket or, under sudo, another user's."""
    if sys.stdout.isatty():
        raise click.ClickException("A backup is not text. Name a file, or pipe it to another command.")
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            yield stream
    except OSError as error:
        raise click.ClickException(f"Standard output cannot be written: {error.strerror}.") from error


def _summary(counts: dict[str, int]) -> str:
    return f"users: {counts['users']:,}, articles: {counts['links']:,}, files: {counts['media']:,}"
