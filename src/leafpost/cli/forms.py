import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from leafpost.cli.running import config_option, settings_from, with_features

if TYPE_CHECKING:
    from leafpost.features.catalogue import Features

_form_option = click.option("--form", metavar="NAME", help="Only this form.")


@click.group()
def forms() -> None:
    """Website forms: set them up, and read what came in."""


@forms.command()
@click.argument("file", required=False)
@config_option
def init(file: str | None, config: str | None) -> None:
    """Write a settings file with three forms to start from.  [default: leafpost.toml]"""
    named = (
        config
        or click.get_current_context().find_root().params.get("config")
        or os.environ.get("LEAFPOST_CONFIG")
    )
    path = Path(file or named or "leafpost.toml")
    with _private_file(path, "xb") as new:
        new.write((files("leafpost.features.forms") / "example.toml").read_bytes())
    click.echo(f"Wrote {path}. Edit it, then run: leafpost forms check --config {path} --send")


@forms.command()
@click.argument("file", required=False)
@click.option("--send", is_flag=True, help="Also send each form's recipient a test message.")
@_form_option
@config_option
def check(file: str | None, send: bool, form: str | None, config: str | None) -> None:
    """Check the settings file as a start would."""
    settings = settings_from(file or config)
    chosen = [each for each in settings.forms if form in (None, each.name)]
    if not chosen:
        raise click.ClickException(
            f"The settings have no form{f' named {form}' if form else ''}. Name their file with --config."
        )

    async def look(features: "Features") -> bool:
        from leafpost.cli.service import web_settings
        from leafpost.domain.errors import NotFoundError, RemoteError
        from leafpost.web.app import create_web

        create_web(features, web_settings(settings))
        has_failed = False
        for each in chosen:
            click.echo(f"{each.name}: {each.type} at {each.path}, to {', '.join(each.recipients)}")
            if not each.allowed_origins:
                click.echo("  No allowed_origins, so no web page can post to it.")
            try:
                if each.owner:
                    await features.users.named(each.owner)
            except NotFoundError:
                click.echo(f"  Its owner {each.owner} has no account yet, so it sends only mail.")
            try:
                if send:
                    await features.form_mail.send_test(each)
                    click.echo("  A test message was sent.")
            except RemoteError as error:
                click.echo(f"  The test message was not sent. {error.message}")
                has_failed = True
        return has_failed

    if with_features(file or config, look):
        raise SystemExit(1)


@forms.command("list")
@_form_option
@click.option("--limit", type=click.IntRange(1, 10**6), default=50, show_default=True)
@config_option
def list_(form: str | None, limit: int, config: str | None) -> None:
    """Show the newest submissions, and how their mail fared."""

    async def show(features: "Features") -> None:
        from leafpost.formats.text import one_line

        await features.submissions.check_name(form)
        found = await features.submissions.page(form, None, None, limit)
        if not found:
            click.echo("Nothing has come in yet.", err=True)
        for each in found:
            words = one_line(" | ".join(each.fields.values()), 120)
            # A visitor's text must not drive the terminal.
            shown = "".join(filter(str.isprintable, f"{words}{f'  ({each.error})' if each.error else ''}"))
            click.echo(
                f"{each.id:>6}  {each.created_at:%Y-%m-%d %H:%M}  {each.form}  {each.status:7}  {shown}"
            )

    with_features(config, show)


@forms.command()
@click.argument("file", default="-")
@_form_option
@click.option("--subscribers", is_flag=True, help="The form's present subscribers, in place of submissions.")
@config_option
def export(file: str, form: str | None, subscribers: bool, config: str | None) -> None:
    """Write the submissions as CSV, to FILE or standard output."""
    if subscribers and form is None:
        raise click.UsageError("--subscribers needs --form.")
    if file.lower().endswith(".toml"):
        raise click.UsageError("FILE is the CSV to write. Name the settings with --config.")

    async def write(features: "Features") -> None:
        submissions = features.submissions
        await submissions.check_name(form)
        parts = submissions.subscribers_as_csv(form) if form and subscribers else submissions.as_csv(form)
        with nullcontext(sys.stdout.buffer) if file == "-" else _private_file(Path(file), "wb") as output:
            async for text in parts:
                output.write(text.encode())
            output.flush()

    with_features(config, write)


@contextmanager
def _private_file(path: Path, mode: str) -> Iterator[IO[bytes]]:
    """Settings may hold a password, and an export holds what visitors wrote."""
    try:
        with open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            yield file
    except OSError as error:
        raise click.ClickException(f"{path} was not written: {error.strerror}.") from error
