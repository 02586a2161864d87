"""Events through NATS: `python -m bench.studies.events [EVENTS]`, 50,000 unless told.

On PostgreSQL if TEST_POSTGRESQL_URL is set. First, how long a change on one node takes to reach a live
stream on another, with and without NATS. Then, how fast one node sends a backlog that another receives.
"""

import random
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import psutil

from leafpost.domain.events import ArticlesMarked, MarkedArticle
from tests.support.client import eventually
from tests.support.databases import POSTGRESQL, empty_database
from tests.support.events import listening
from tests.support.nats import NatsServer
from tests.support.servers import Process, Server

CHANGES = 30


def delays(first: Process, second: Process) -> list[float]:
    """From sending the request to reading its event, in each direction by turns."""
    name, found = first.add_user(f"reader{random.getrandbits(32)}"), []
    for writing, reading in ((first, second), (second, first)):
        with (
            closing(writing.sign_in(name)) as here,
            closing(reading.sign_in(name)) as there,
            listening(there) as events,
        ):
            next(events)
            for number in range(CHANGES // 2):
                time.sleep(random.uniform(0.25, 0.75))
                began = time.perf_counter()
                here.data("/api/settings", "PATCH", {"theme": ("dark", "light")[number % 2]})
                events.until("module.changed")
                found.append(time.perf_counter() - began)
    return found


def drain(nats: NatsServer, nodes: list[Process], count: int) -> None:
    def processor_time() -> list[float]:
        return [sum(psutil.Process(node.process.pid).cpu_times()[:2]) for node in nodes]

    nats.kill()
    writer = Server(nodes[0].data_dir, DATABASE_URL=nodes[0].environment["DATABASE_URL"], NATS_URL=nats.url)
    bus, event = writer.features.bus, ArticlesMarked([MarkedArticle(1, True, False, False, False)])

    async def store() -> None:
        await writer.features.db.write(
            lambda connection: [bus.publish(connection, 1, event) for _ in range(count)]
        )

    writer.run(store())
    writer.stop()
    time.sleep(3)  # The nodes read them from the database.
    before, began = processor_time(), time.perf_counter()
    nats.start()
    eventually(lambda: time.sleep(0.2) or nats.count() >= count, 300)
    seconds = time.perf_counter() - began
    spent = sorted((after - was) / count * 1e6 for after, was in zip(processor_time(), before, strict=True))
    print(
        f"backlog: {count / seconds:,.0f} events/s; {spent[1]:.0f} µs each to send, {spent[0]:.0f} to receive"
    )


def main(count: int) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        empty_database("postgresql" if POSTGRESQL else "sqlite") as url,
        NatsServer(Path(folder, "nats")) as nats,
    ):
        for nats_url in ("", nats.url):
            nodes = [
                Process(Path(folder, "data"), "--no-worker", DATABASE_URL=url, NATS_URL=nats_url)
                for _ in "ab"
            ]
            with nodes[0], nodes[1]:
                found = delays(*nodes)
                way = "NATS" if nats_url else "the database"
                print(f"by {way}: median {median(found) * 1e3:.0f} ms, slowest {max(found) * 1e3:.0f} ms")
                if nats_url:
                    drain(nats, nodes, count)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50_000)
