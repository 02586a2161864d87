import sys
from typing import TYPE_CHECKING

import click

from leafpost.cli.running import config_option, with_features

if TYPE_CHECKING:
    from leafpost.features.catalogue import Features

_password_option = click.option(
    "--password-stdin", is_flag=True, help="Read the password from standard input."
)


@click.group()
def user() -> None:
    """Manage accounts. These commands work while the server runs."""


@user.command()
@click.argument("name")
@_password_option
@click.option("--email", help="An address for the account.")
@click.option("--admin", is_flag=True, help="Make it an administrator.")
@config_option
def add(name: str, password_stdin: bool, email: str | None, admin: bool, config: str | None) -> None:
    """Create an account."""
    password = _password(password_stdin)
    account = with_features(
        config, lambda features: features.users.add(name, password, email=email, is_admin=admin)
    )
    click.echo(f"Created {account.username}.")


@user.command("list")
@config_option
def list_(config: str | None) -> None:
    """Show every account."""
    accounts = with_features(config, lambda features: features.users.all())
    width = max((len(account.username) for account in accounts), default=0)
    for account in accounts:
        role = "admin" if account.is_admin else "user"
        status = "banned" if account.is_banned else "active"
        line = f"{account.username:{width}}  {role:5}  {status}  {account.created_at:%Y-%m-%d}"
        click.echo(f"{line}  {account.email}" if account.email else line)


@user.command()
@click.argument("name")
@_password_option
@config_option
def passwd(name: str, password_stdin: bool, config: str | None) -> None:
    """Set a new password, and sign the account out everywhere."""
    password = _password(password_stdin)

    async def change(features: "Features") -> None:
        await features.users.reset_password((await features.users.named(name)).id, password)

    with_features(config, change)
    click.echo(f"Changed the password of {name}.")


@user.command()
@click.argument("name")
@click.option("--lift", is_flag=True, help="Let the account in again.")
@config_option
def ban(name: str, lift: bool, config: str | None) -> None:
    """Lock an account out at once. Its data stays."""

    async def change(features: "Features") -> None:
        await features.users.set_banned((await features.users.named(name)).id, not lift)

    with_features(config, change)
    click.echo(f"{name} may sign in again." if lift else f"Banned {name}.")


@user.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first, even at a terminal.")
@config_option
def delete(name: str, yes: bool, config: str | None) -> None:
    """Delete an account with all its data, for good."""

    async def erase(features: "Features") -> None:
        await features.erasure.erase((await features.users.named(name)).id)

    if not yes and sys.stdin.isatty():
        click.confirm(f"Delete {name} with all their feeds and articles?", abort=True)
    with_features(config, erase)
    click.echo(f"Deleted {name}.")


def _password(from_stdin: bool) -> str:
    if from_stdin:
        try:
            return sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            raise click.ClickException("The password on standard input is not UTF-8.") from None
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True))
