import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from leafpost.cli.running import config_option, settings_from, with_features

if TYPE_CHECKING:
    from asyncio import Task

    from leafpost.features.catalogue import Features
    from leafpost.infra.jobs import Job

_LOOK_EVERY_SECONDS = 0.2
_COUNTED = {
    "imported": "Articles imported",
    "highlights": "Highlights and notes",
    "feeds": "Feeds",
    "duplicates": "Already there",
    "failed": "Failed",
}


@click.command("import")
@click.argument("source", metavar="FILE|MINIFLUX_URL")
@click.option("--user", "name", required=True, metavar="NAME", help="The account that receives it.")
@click.option("--token-stdin", is_flag=True, help="Read Miniflux's API key from standard input.")
@config_option
def import_(source: str, name: str, token_stdin: bool, config: str | None) -> None:
    """Import another product's export, OPML, or all that a Miniflux server has.

    It works while the server runs, which fetches the pages afterwards.
    Miniflux's API key may also be in MINIFLUX_TOKEN.
    """
    if source.lower().startswith(("http://", "https://")):
        token = _token(token_stdin)
        with_features(config, lambda features: _from_miniflux(features, name, source, token, config))
    else:
        path = click.Path(exists=True, dir_okay=False, resolve_path=True).convert(source, None, None)
        with_features(config, lambda features: _from_file(features, name, Path(str(path))))


def _token(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
    return os.environ.get("MINIFLUX_TOKEN") or str(click.prompt("Miniflux API key", hide_input=True))


async def _from_file(features: "Features", name: str, path: Path) -> None:
    user = await features.users.named(name)
    await _follow(features, user.id, *await features.imports.start(user.id, path))


async def _from_miniflux(features: "Features", name: str, url: str, token: str, config: str | None) -> None:
    from leafpost.features.transfer.imports.miniflux_server import Login
    from leafpost.infra.fetch.typed_origin import TypedOriginFetcher

    user = await features.users.named(name)
    login = Login(url, token).checked()
    fetcher = TypedOriginFetcher(login.url, settings_from(config).fetch_proxy or None)
    try:
        await _follow(features, user.id, *await features.miniflux.start(user.id, login, fetcher))
    finally:
        await fetcher.close()


async def _follow(features: "Features", user_id: int, job: "Job", ending: "Task[Job]") -> None:
    import asyncio

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Importing", total=job.total)
        while not ending.done():
            bar.update(task, completed=(await features.jobs.get(user_id, job.id)).done)
            await asyncio.wait([ending], timeout=_LOOK_EVERY_SECONDS)
    for line in await features.opml.report(user_id, job.id):
        if line.message:
            # A file's words must not steer the terminal.
            click.echo("".join(filter(str.isprintable, f"{line.subject}: {line.message}")))
    result = ending.result().result or {}
    for key, words in _COUNTED.items():
        click.echo(f"{words}: {result.get(key, 0):,}")
