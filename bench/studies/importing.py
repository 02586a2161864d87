"""Time and peak memory of `leafpost import`: 20,000 links, and a 1 GB export unless `--links` is given.

The memory is that of the command and its pool together. Every address is on loopback, and none is fetched.
"""

import json
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.harness.commands import leafpost
from bench.harness.figures import Figure, flatness, report
from bench.harness.publishers import Prose
from tests.support.servers import Process

LINKS = 20_000
HUGE_BYTES = 10**9


def write_links(path: Path, prose: Prose) -> None:
    """As Pocket exports them."""
    chance = random.Random(1)
    with path.open("w") as file:
        file.write("title,url,time_added,tags,status\n")
        for number in range(LINKS):
            tags = "|".join(chance.sample(prose.vocabulary[:200], chance.randrange(4)))
            url, status = f"http://127.0.0.{number % 250 + 1}/{number}", chance.choice(("unread", "archive"))
            file.write(
                f"{prose.words(chance, 4, 12)},{url},{1_400_000_000 + number * 9_000},{tags},{status}\n"
            )


def write_texts(path: Path, prose: Prose) -> None:
    """As wallabag exports them, each with its stored text."""
    chance = random.Random(2)
    with path.open("w") as file:
        while (size := file.tell()) < HUGE_BYTES:
            entry = {
                "is_archived": 1,
                "is_starred": 0,
                "url": f"http://127.0.0.1/{size}",
                "title": prose.words(chance, 4, 12),
                "created_at": "2020-01-01T00:00:00+0000",
                "content": "".join(prose.body(chance) for _ in range(12)),
            }
            file.write(("," if size else "[") + json.dumps(entry))
        file.write("]")


def figures(links_only: bool = False) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        server, export = Process(Path(folder) / "data"), Path(folder) / "export"
        command = "import", "--user", server.add_user("bench"), export
        write_links(export, Prose(1))
        for name, says in (
            (f"{LINKS:,} links", "Articles imported"),
            ("the same links again", "Already there"),
        ):
            ran = leafpost(server.environment, *command)
            assert f"{says}: {LINKS:,}" in ran.output, ran.output
            yield Figure(f"importing {name}", ran.seconds, "s", 10)
            yield Figure(f"importing {name}: memory", max(ran.megabytes), "MB", 300)
        if not links_only:
            write_texts(export, Prose(1))
            ran = leafpost(server.environment, *command)
            assert "Failed: 0" in ran.output, ran.output
            yield Figure("importing 1 GB with text", ran.seconds, "s")
            yield flatness("importing 1 GB with text", ran.megabytes)


if __name__ == "__main__":
    report(figures(links_only="--links" in sys.argv))
