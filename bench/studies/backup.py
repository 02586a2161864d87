"""Backing up and restoring 200,000 articles: `python -m bench.studies.backup [ARTICLES]`.

With TEST_POSTGRESQL_URL set, they also go to PostgreSQL and back.
"""

import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from bench.harness.commands import leafpost
from bench.harness.neighbour import Neighbour
from bench.harness.publishers import fill, publishers
from tests.support.databases import POSTGRESQL, empty_database
from tests.support.servers import Process, environment

ITEMS = 400


def measure(what: str, settings: dict[str, str], *arguments: str | Path) -> None:
    before, ran, after = os.times(), leafpost(settings, *arguments), os.times()
    busy = after.children_user + after.children_system - before.children_user - before.children_system
    print(
        f"{what:24}{ran.seconds:6.1f} s ({busy:.1f} s of CPU), peak {max(ran.megabytes):.0f} MB", flush=True
    )


def back_up(what: str, server: Process, file: Path) -> None:
    with server, closing(Neighbour(server.sign_in("bench"))) as neighbour, neighbour.busy() as waits:
        measure(what, server.environment, "backup", file)
    print(f"{'':24}slowest write meanwhile {max(waits['marks']):.0f} ms", flush=True)


def main(articles: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file = folder / "backup"
        with publishers(articles // ITEMS, ITEMS) as published, Process(folder / "a", "--no-worker") as first:
            fill(first.sign_in(first.add_user("bench")), published)
        back_up("backup of SQLite", first, file)
        sizes = [path.stat().st_size / 1e6 for path in (folder / "a/leafpost.db", file)]
        print(f"{articles:,} articles: database {sizes[0]:.0f} MB, backup {sizes[1]:.0f} MB", flush=True)
        measure("restore into SQLite", environment(DATA_DIR=str(folder / "b")), "restore", file)
        if POSTGRESQL:
            with empty_database("postgresql") as url:
                second = Process(folder / "c", "--no-worker", DATABASE_URL=url)
                measure("restore into PostgreSQL", second.environment, "restore", file)
                back_up("backup of PostgreSQL", second, file)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200_000)
