"""Feeds polled a second by one worker and by two: `python -m bench.workers`.

Publishers on loopback answer after 200 ms, that nothing has changed. It runs a PostgreSQL of its own, and
fails if two workers poll less than 1.8 times as many, or if a host ever has more than two requests at once.
"""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import psycopg
import uvloop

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


def rate(url: str, folder: Path, publishers: Publishers, count: int, options: argparse.Namespace) -> float:
    with psycopg.connect(url, autocommit=True) as database:
        database.execute(_MAKE_DUE)
        database.execute("VACUUM ANALYZE")
    publishers.answered.clear()
    settings = {"DATABASE_URL": url, "FETCH_CONCURRENCY": options.concurrency}
    with together(*(WorkerProcess(folder / f"worker-{count}-{n}", **settings) for n in range(count))):
        time.sleep(WARM_UP_SECONDS)
        before, started = sum(list(publishers.answered.values())), time.perf_counter()
        time.sleep(options.seconds)
        polled, took = sum(list(publishers.answered.values())) - before, time.perf_counter() - started
    time.sleep(2 * ANSWER_SECONDS)
    assert max(publishers.answered.values()) == 1, "a feed was polled twice"
    assert publishers.most_at_once <= 2, f"a host had {publishers.most_at_once} requests at once"
    print(f"{count} worker(s): {polled / took:.0f} feeds a second")
    return polled / took


def compare(publishers: Publishers, hosts: list[str], options: argparse.Namespace) -> float:
    with OwnPostgresql() as postgresql, tempfile.TemporaryDirectory() as scratch:
        server = Server(Path(scratch) / "web", DATABASE_URL=postgresql.url)
        server.add_user()
        server.stop()
        with psycopg.connect(postgresql.url) as database:
            database.execute(_FOLLOW, [hosts, FEEDS_A_HOST])
        one, two = (rate(postgresql.url, Path(scratch), publishers, count, options) for count in (1, 2))
    return two / one


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="of each measurement")
    parser.add_argument("--concurrency", default="32", help="each worker's FETCH_CONCURRENCY")
    options, publishers = parser.parse_args(), Publishers()
    ratio = await asyncio.to_thread(compare, publishers, await publishers.listen(), options)
    print(f"Two workers poll {ratio:.2f} times as many; the goal is {GOAL}.")
    raise SystemExit(ratio < GOAL)


if __name__ == "__main__":
    uvloop.run(main())
