"""Time and peak memory of `leafpost import`: `python -m bench.importing`, and with `--huge` a 1 GB export.

The memory is that of the command and its pool together. Every address is on loopback, and none is fetched.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from bench.library import Prose
from tests.support.servers import LEAFPOST, Process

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


def memory_of(root: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for member in [root, *root.children(recursive=True)]:
            total += member.memory_full_info().pss
    return total


def measure(what: str, server: Process, export: Path) -> None:
    started, samples = time.perf_counter(), []
    command = [LEAFPOST, "import", "--user", "bench", str(export)]
    with psutil.Popen(command, env=server.environment, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            samples.append(memory_of(process))
            time.sleep(0.2)
        report = process.stdout.read()
    seconds = time.perf_counter() - started
    size = -(-len(samples) // 4)
    quarters = [f"{max(samples[start : start + size]) / 1e6:.0f}" for start in range(0, len(samples), size)]
    print(f"{what:20}{seconds:7.1f} s   peak MB by quarter: {', '.join(quarters)}")
    print(f"{'':20}{'; '.join(report.splitlines())}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        server, export = Process(Path(folder) / "data"), Path(folder) / "export"
        server.add_user("bench")
        if "--huge" in sys.argv:
            write_texts(export, Prose(1))
            measure("1 GB with text", server, export)
        else:
            write_links(export, Prose(1))
            measure(f"{LINKS:,} links", server, export)
            measure("the same again", server, export)
        kept = sum(file.stat().st_size for file in server.data_dir.iterdir())
        print(f"{'data folder':20}{kept / 1e6:7.0f} MB")


if __name__ == "__main__":
    main()
