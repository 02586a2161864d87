import sys
from typing import TYPE_CHECKING

import click

from leafpost.cli.running import config_option, with_features

if TYPE_CHECKING:
    from leafpost.features.accounts.users import Account
    from leafpost.features.admin.directory import Group, ListedUser
    from leafpost.features.catalogue import Features

_LISTED_AT_ONCE = 5_000
_HEADINGS = ("NAME", "ROLE", "STATUS", "CREATED", "LAST SEEN", "FEEDS", "ARTICLES", "E-MAIL")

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
@click.argument("search", default="")
@click.option(
    "--only", type=click.Choice(["admins", "active", "banned", "deleting"]), help="Leave out the others."
)
@config_option
def list_(search: str, only: "Group | None", config: str | None) -> None:
    """Show every account, or those with SEARCH in their name or address."""

    async def load(features: "Features") -> list[tuple[str, ...]]:
        rows: list[tuple[str, ...]] = []
        after: str | None = ""
        while after is not None:
            page = await features.directory.page(search, only, after, _LISTED_AT_ONCE)
            rows += map(_row, page.users)
            after = page.next_after
        return rows

    if rows := with_features(config, load):
        widths = [max(map(len, column)) for column in zip(_HEADINGS, *rows, strict=True)]
        for row in (_HEADINGS, *rows):
            # Headings are for people: what a script reads is one line for each account.
            click.echo("  ".join(map(str.ljust, row, widths)).rstrip(), err=row is _HEADINGS)


@user.command()
@click.argument("name")
@click.option("--remove", is_flag=True, help="Make it an ordinary account again.")
@config_option
def admin(name: str, remove: bool, config: str | None) -> None:
    """Make an account an administrator."""

    async def change(features: "Features") -> None:
        await features.users.set_standing((await features.users.named(name)).id, is_admin=not remove)

    with_features(config, change)
    click.echo(f"{name} is no longer an administrator." if remove else f"{name} is an administrator.")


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
        account = await features.users.named(name)
        await features.users.set_banned(account.id, not lift)
        await _warn_if_last_admin(features, account)

    with_features(config, change)
    click.echo(f"{name} may sign in again." if lift else f"Banned {name}.")


@user.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first, even at a terminal.")
@config_option
def delete(name: str, yes: bool, config: str | None) -> None:
    """Delete an account with all its data, for good."""

    async def erase(features: "Features") -> None:
        account = await features.users.named(name)
        await features.erasure.erase(account.id)
        await _warn_if_last_admin(features, account)

    if not yes and sys.stdin.isatty():
        click.confirm(f"Delete {name} with all their feeds and articles?", abort=True)
    with_features(config, erase)
    click.echo(f"Deleted {name}.")


async def _warn_if_last_admin(features: "Features", account: "Account") -> None:
    if account.is_admin and not await features.users.has_admin():
        click.echo("No administrator is left. `leafpost user admin NAME` makes one.", err=True)


def _row(listed: "ListedUser") -> tuple[str, ...]:
    return (
        listed.username,
        "admin" if listed.is_admin else "user",
        listed.status,
        f"{listed.created_at:%Y-%m-%d}",
        f"{listed.last_seen_at:%Y-%m-%d}" if listed.last_seen_at else "never",
        str(listed.feeds),
        str(listed.articles),
        listed.email or "",
    )


def _password(from_stdin: bool) -> str:
    if from_stdin:
        try:
            return sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            raise click.ClickException("The password on standard input is not UTF-8.") from None
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True))
