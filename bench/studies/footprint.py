"""Time to ready, and memory when idle after work: `python -m bench.studies.footprint`."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench.harness.figures import Figure, report
from bench.harness.publishers import fill, publishers
from bench.harness.usage import megabytes
from tests.support.servers import Process

FEEDS, ITEMS = 500, 40
IDLE_SECONDS = 15


def seconds_to_start(server: Process) -> float:
    started = time.perf_counter()
    server.start()
    return time.perf_counter() - started


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, publishers(FEEDS, ITEMS) as published:
        server = Process(Path(folder) / "data")
        yield Figure("ready at the first start", seconds_to_start(server), "s", 2)
        try:
            client = server.sign_in(server.add_user("bench"))
            fill(client, published)
            published.publish_more()
            client.data("/api/feeds/refresh", "POST")
            for number, word in enumerate(published.prose.vocabulary[100:200], 1):
                client.articles(page=number)
                client.found(word)
            time.sleep(IDLE_SECONDS)
            yield Figure(
                "memory, idle after work on 20,000 articles", megabytes(server.process.pid), "MB", 130
            )
        finally:
            server.stop()
        starts = []
        for _ in range(5):
            starts.append(seconds_to_start(server))
            server.stop()
        yield Figure("ready at later starts", statistics.median(starts), "s", 2)


if __name__ == "__main__":
    report(figures())
