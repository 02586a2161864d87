import sys
from typing import TYPE_CHECKING

import click

from leafpost.cli.running import config_option, with_database

if TYPE_CHECKING:
    from leafpost.config import Settings
    from leafpost.infra.db import Database


@click.command()
@click.option("--no-repair", is_flag=True, help="Only report.")
@config_option
def doctor(no_repair: bool, config: str | None) -> None:
    """Check all that is stored, and repair what can be derived. The server can go on running."""
    from leafpost.app.storage import keyset_of
    from leafpost.features.doctor.doctor import Doctor

    async def examine(db: "Database", settings: "Settings") -> bool:
        is_well = True
        async for part, findings in Doctor(db, keyset_of(settings), repairs=not no_repair).examine():
            lines = [f"{problem} {fix or 'Repaired.'}" for problem, fix in findings]
            for line in lines or ["ok"]:
                click.echo(f"{part + ':':14}{line}")
            is_well &= not any(fix for _, fix in findings)
        return is_well

    if not with_database(config, examine):
        sys.exit(1)
