"""Backing up and restoring 200,000 articles: `python -m bench.backup [ARTICLES]`.

With TEST_POSTGRESQL_URL set, they also go to PostgreSQL and back.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from bench.importing import memory_of
from bench.library import fill, publishers
from tests.support.databases import POSTGRESQL, empty_database
from tests.support.servers import LEAFPOST, Process, environment

ITEMS = 400


def measure(what: str, settings: dict[str, str], *arguments: str | Path, meanwhile=None) -> None:
    started, before, peak, waits = time.perf_counter(), os.times(), 0, []
    command = [LEAFPOST, *arguments]
    with psutil.Popen(command, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None:
            peak = max(peak, memory_of(process))
            if meanwhile:
                asked = time.perf_counter()
                meanwhile(len(waits))
                waits.append(time.perf_counter() - asked)
            time.sleep(0.1)
        assert process.returncode == 0, process.stderr.read()
    seconds, after = time.perf_counter() - started, os.times()
    busy = after.children_user + after.children_system - before.children_user - before.children_system
    writes = f"; slowest of {len(waits)} writes {max(waits) * 1000:.0f} ms" if waits else ""
    print(f"{what:24}{seconds:6.1f} s ({busy:.1f} s of CPU), peak {peak / 1e6:.0f} MB{writes}", flush=True)


def back_up(what: str, server: Process, file: Path) -> None:
    with server:
        client = server.sign_in("bench")
        path = f"/api/articles/{client.articles()[0]['id']}"

        def write(turn: int) -> None:
            client.data(path, "PATCH", {"is_favorite": bool(turn % 2)})

        measure(what, server.environment, "backup", file, meanwhile=write)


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
