"""Time to ready, and memory and CPU when idle after work: `python -m bench.footprint`."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from bench.library import fill, publishers
from tests.support.servers import Process

FEEDS, ITEMS = 500, 40
IDLE_SECONDS = 10


def seconds_to_start(server: Process) -> float:
    started = time.perf_counter()
    server.start()
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, publishers(FEEDS, ITEMS) as published:
        server = Process(Path(folder) / "data")
        print(f"ready, first start        {seconds_to_start(server):6.2f} s")
        try:
            client = server.sign_in(server.add_user("bench"))
            fill(client, published)
            published.publish_more()
            client.data("/api/feeds/refresh", "POST")
            for number, word in enumerate(published.prose.vocabulary[100:200], 1):
                client.articles(page=number)
                client.found(word)
            time.sleep(5)
            root = psutil.Process(server.process.pid)
            cpu = sum(root.cpu_times()[:4])
            time.sleep(IDLE_SECONDS)
            memory = sum(member.memory_full_info().pss for member in [root, *root.children(recursive=True)])
            print(f"memory, idle after work   {memory / 1e6:6.0f} MB")
            print(f"CPU, idle                 {(sum(root.cpu_times()[:4]) - cpu) / IDLE_SECONDS:7.1%}")
        finally:
            server.stop()
        starts = []
        for _ in range(5):
            starts.append(seconds_to_start(server))
            server.stop()
        print(f"ready, later starts       {statistics.median(starts):6.2f} s")


if __name__ == "__main__":
    main()
