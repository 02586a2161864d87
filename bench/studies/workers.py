"""Feeds polled a second by one worker and by two: `python -m bench.studies.workers`.

Publishers on loopback answer after 200 ms, that nothing has changed. It runs a PostgreSQL of its own, and
fails if two workers poll less than 1.8 times as many, or if a host ever has more than two requests at once.
"""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psycopg
import uvloop

from bench.harness.figures import Figure, report
from tests.support.nodes import WorkerProcess, together
from tests.support.postgresql import OwnPostgresql
from tests.support.servers import Server

HOSTS, FEEDS_A_HOST = 500, 40
ANSWER_SECONDS, WARM_UP_SECONDS = 0.2, 3
GOAL = 1.8

_FOLLOW = """
    WITH made AS (
        INSERT INTO feeds (address_key, url, host, etag, icon_due_at, created_at)
        SELECT host || '/' || n, 'http://' || host || '/' || n, host, '"1"', 4e9, 0
        FROM unnest(%s::text[]) AS host, generate_series(1, %s) AS n RETURNING id
    )
    INSERT INTO subscriptions (user_id, feed_id, created_at) SELECT 1, id, 0 FROM made
"""
_MAKE_DUE = "UPDATE feeds SET next_check_at = (id * 7919) % 100000"


class Publishers:
    def __init__(self) -> None:
        self.answered: Counter[tuple[int, bytes]] = Counter()
        self.most_at_once = 0
        self._open: Counter[int] = Counter()

    async def listen(self) -> list[str]:
        self._servers = [
            await asyncio.start_server(partial(self._serve, n), "127.0.0.1", 0) for n in range(HOSTS)
        ]
        return [f"127.0.0.1:{server.sockets[0].getsockname()[1]}" for server in self._servers]

    async def _serve(self, host: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            path = (await reader.readuntil(b"\r\n\r\n")).split()[1]
            self._open[host] += 1
            self.most_at_once = max(self.most_at_once, self._open[host])
            await asyncio.sleep(ANSWER_SECONDS)
            self._open[host] -= 1
            self.answered[host, path] += 1
            writer.write(b"HTTP/1.1 304 Not Modified\r\nConnection: close\r\n\r\n")
        except (asyncio.IncompleteReadError, ConnectionError):
            pass  # A worker that stops hangs up.
        finally:
            writer.close()


def rate(
    url: str, folder: Path, publishers: Publishers, count: int, seconds: float, concurrency: str
) -> float:
    with psycopg.connect(url, autocommit=True) as database:
        database.execute(_MAKE_DUE)
        database.execute("VACUUM ANALYZE")
    publishers.answered.clear()
    settings = {"DATABASE_URL": url, "FETCH_CONCURRENCY": concurrency}
    with together(*(WorkerProcess(folder / f"worker-{count}-{n}", **settings) for n in range(count))):
        time.sleep(WARM_UP_SECONDS)
        before, started = sum(list(publishers.answered.values())), time.perf_counter()
        time.sleep(seconds)
        polled, took = sum(list(publishers.answered.values())) - before, time.perf_counter() - started
    time.sleep(2 * ANSWER_SECONDS)
    assert max(publishers.answered.values()) == 1, "a feed was polled twice"
    assert publishers.most_at_once <= 2, f"a host had {publishers.most_at_once} requests at once"
    return polled / took


def compare(publishers: Publishers, hosts: list[str], *options) -> Figure:
    with OwnPostgresql() as postgresql, tempfile.TemporaryDirectory() as scratch:
        server = Server(Path(scratch) / "web", DATABASE_URL=postgresql.url)
        server.add_user()
        server.stop()
        with psycopg.connect(postgresql.url) as database:
            database.execute(_FOLLOW, [hosts, FEEDS_A_HOST])
        one, two = (rate(postgresql.url, Path(scratch), publishers, count, *options) for count in (1, 2))
    note = f"{one:.0f} and {two:.0f} feeds a second"
    return Figure("two workers poll, against one", two / one, "×", at_least=GOAL, note=note)


def figures(seconds: float = 15, concurrency: str = "32") -> Iterator[Figure]:
    async def measure() -> Figure:
        publishers = Publishers()
        return await asyncio.to_thread(compare, publishers, await publishers.listen(), seconds, concurrency)

    yield uvloop.run(measure())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("--seconds", type=float, help="of each measurement")
    parser.add_argument("--concurrency", help="each worker's FETCH_CONCURRENCY")
    report(figures(**vars(parser.parse_args())))
