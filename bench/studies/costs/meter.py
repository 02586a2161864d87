"""What Leafpost's processes and their PostgreSQL use, in CPU time and bytes rather than elapsed time."""

import time
from types import SimpleNamespace

import psutil
import psycopg

from bench.harness.usage import own_seconds, processor_seconds
from tests.support.postgresql import Network

COLUMNS = ("Leafpost ms", "PostgreSQL ms", "WAL B", "SQL wire B", "HTTP wire B")


class CountingNetwork(Network):
    """Counts both directions."""

    def __init__(self, url: str) -> None:
        self.sizes: list[int] = []
        super().__init__(url)
        self.url = self.url.replace("//@", "//")

    def _pump(self, source, sink) -> None:
        def recv(size: int) -> bytes:
            self.sizes.append(len(data := source.recv(size)))
            return data

        super()._pump(SimpleNamespace(recv=recv), sink)


class Meter:
    def __init__(self, url: str) -> None:
        self.sql = psycopg.connect(url, autocommit=True)
        self.sql.execute("ALTER SYSTEM SET autovacuum = off")
        self.sql.execute("SELECT pg_reload_conf()")
        self._ours = psutil.Process(self.sql.info.backend_pid)
        self.nodes: list[psutil.Process] = []
        self.database = CountingNetwork(url)
        self.http: list[CountingNetwork] = []

    def one(self, query: str, *values: object):
        return self.sql.execute(query, values or None).fetchone()[0]

    def size_of(self, *tables: str) -> int:
        """With their indexes."""
        return sum(self.one("SELECT pg_total_relation_size(%s)", table) for table in tables)

    def postgresql_ms(self) -> float:
        """Without the meter's own connection."""
        return (processor_seconds(self._ours.ppid()) - own_seconds(self._ours.pid)) * 1_000

    def read(self) -> list[float]:
        return [
            sum(processor_seconds(node.pid) for node in self.nodes) * 1_000,
            self.postgresql_ms(),
            float(self.one("SELECT pg_current_wal_insert_lsn() - '0/0'")),
            sum(self.database.sizes),
            sum(sum(network.sizes) for network in self.http),
        ]

    def cost_of(self, work, idle: list[float] | None = None) -> list[float]:
        """Less `idle` for each second that it takes."""
        before, started = self.read(), time.monotonic()
        work()
        used, took = less(self.read(), before), time.monotonic() - started
        return less(used, [rate * took for rate in idle]) if idle else used

    def idle(self, seconds: float) -> list[float]:
        return each(self.cost_of(lambda: time.sleep(seconds)), seconds)


def less(costs: list[float], others: list[float]) -> list[float]:
    return [cost - other for cost, other in zip(costs, others, strict=True)]


def each(costs: list[float], count: float) -> list[float]:
    return [cost / count for cost in costs]


def show(name: str, costs: list[float]) -> None:
    print(
        f"{name:40}",
        *(f"{cost:,.{2 * ('ms' in unit)}f} {unit:14}" for cost, unit in zip(costs, COLUMNS, strict=True)),
    )
