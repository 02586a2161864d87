"""The figures of docs/scale.md: `python -m bench.studies.costs feeds`, `users` or `scans`.

Each runs a PostgreSQL of its own. For Linux.
"""

import argparse
import gzip
import socket
import ssl
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import trustme

from bench.harness.publishers import Publishers, fill, publishers
from bench.studies.costs.meter import CountingNetwork, Meter, each, less, show
from bench.studies.costs.scans import scans
from tests.support.client import Client, eventually
from tests.support.nodes import WorkerProcess
from tests.support.postgresql import OwnPostgresql
from tests.support.servers import Process
from tests.support.site import Reply, Site

FEEDS, HOSTS, ITEMS, COPIES, MORE_USERS = 100, 25, 20, 4, 4
STREAMS, HEARTBEAT_SECONDS, DAYS = 300, 20, 5

_COPY_FEEDS = """
    WITH made AS (
        INSERT INTO feeds (address_key, url, host, etag, document_hash, icon_due_at, next_check_at,
                           created_at)
        SELECT address_key || n, url || '?' || n, host, etag, document_hash, 4e9, 4e9, 0
        FROM feeds, generate_series(1, %s) AS n RETURNING id
    )
    INSERT INTO subscriptions (user_id, feed_id, created_at) SELECT 1, id, 0 FROM made
"""


class SecurePublishers(Publishers):
    """Over TLS and gzip, with a new connection for each poll. A feed lists its newest `ITEMS`."""

    drops_oldest = True

    def __init__(self, stack: ExitStack, authority: trustme.CA) -> None:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        sites = [stack.enter_context(Site("127.0.0.1", tls)) for _ in range(HOSTS)]
        self.networks = [stack.enter_context(CountingNetwork(site.origin)) for site in sites]
        for site, network in zip(sites, self.networks, strict=True):
            site.origin = network.url
        super().__init__(sites, FEEDS, ITEMS, seed=1, has_tags=False)
        self.is_conditional = False

    def _feed(self, number: int, site: Site) -> Reply:
        if self.is_conditional:
            return Reply(status=304)
        body = gzip.compress(super()._feed(number, site).encode(), 1)
        return Reply(body, headers={"Content-Encoding": "gzip", "ETag": f'"{self._more}"'})


def feeds(meter: Meter, folder: Path, stack: ExitStack) -> None:
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    published = SecurePublishers(stack, authority)
    settings = {"DATABASE_URL": meter.database.url, "SSL_CERT_FILE": str(folder / "authority.pem")}
    texts = ("articles", "bodies", "search_index")
    with Process(folder / "web", "--no-worker", **settings) as web:
        empty = meter.size_of(*texts)
        fill(web.sign_in(web.add_user("first")), published)
    meter.sql.execute("VACUUM ANALYZE")
    print(f"Stored: an article, {(meter.size_of(*texts) - empty) / FEEDS / ITEMS:,.0f} B")
    meter.sql.execute("UPDATE feeds SET icon_due_at = 4e9")
    worker = stack.enter_context(WorkerProcess(folder / "worker", PARSER_PROCESSES="1", **settings))
    meter.nodes, meter.http = [psutil.Process(worker.process.pid)], published.networks

    def polled() -> None:
        eventually(lambda: not meter.one("SELECT count(*) FROM feeds WHERE next_check_at = 0"), 300)
        assert not meter.one("SELECT max(error) FROM feeds")

    def poll(up_to: int, idle: list[float] | None) -> list[float]:
        meter.sql.execute("UPDATE feeds SET next_check_at = 0 WHERE id <= %s", [up_to])
        return meter.cost_of(polled, idle)

    def a_poll(new_items: int) -> list[float]:
        time.sleep(1.5)  # The last parser process ends.
        before = meter.one("SELECT count(*) FROM articles")
        for _ in range(new_items):
            published.publish_more()
        cost = poll(FEEDS, idle)
        assert meter.one("SELECT count(*) FROM articles") - before == new_items * FEEDS
        return each(less(cost, start_up), FEEDS - 1)

    # Polls that bring nothing are so cheap that they need a larger sample.
    meter.sql.execute(_COPY_FEEDS, [COPIES])
    everything = FEEDS * (1 + COPIES)
    published.is_conditional = True
    poll(everything, None)
    show("An idle worker, a second", idle := meter.idle(5))
    show("A poll answered 304", each(poll(everything, idle), everything))
    published.is_conditional = False
    show("A poll of unchanged bytes", each(poll(everything, idle), everything))
    assert meter.one("SELECT count(*) FROM articles") == FEEDS * ITEMS
    # A busy worker keeps its parser process, so a round of one feed, which starts it, is taken off.
    published.publish_more()
    start_up = poll(1, idle)
    poll(FEEDS, idle)
    show("A poll with a new article", one := a_poll(1))
    show("Each further article", each(less(a_poll(6), one), 5))
    meter.sql.execute(
        "INSERT INTO users (public_id, username, folded_name, password_hash, created_at)"
        " SELECT n, n, n, '', 0 FROM generate_series(1, %s) AS n",
        [MORE_USERS],
    )
    meter.sql.execute(
        "INSERT INTO subscriptions (user_id, feed_id, delivered_up_to, created_at)"
        " SELECT users.id, feed_id, delivered_up_to, 0 FROM users, subscriptions"
        " WHERE username <> 'first' AND feed_id IS NOT NULL"
    )
    show("Each further subscriber's link", each(less(a_poll(1), one), MORE_USERS))
    print(f"Memory of a worker: {meter.nodes[0].memory_info().rss / 2**20:.0f} MiB")


def users(meter: Meter, folder: Path, stack: ExitStack) -> None:
    published = stack.enter_context(publishers(FEEDS, ITEMS))
    web = stack.enter_context(Process(folder / "web", "--no-worker", DATABASE_URL=meter.database.url))
    node, network = psutil.Process(web.process.pid), stack.enter_context(CountingNetwork(web.origin))
    fill(web.sign_in(web.add_user("first")), published)
    before = meter.size_of("links")
    fill(web.sign_in(web.add_user("second")), published)
    print(f"Stored: a link, {(meter.size_of('links') - before) / FEEDS / ITEMS:,.0f} B")
    meter.sql.execute("VACUUM ANALYZE")
    client = stack.enter_context(Client(network.url))
    client.log_in("second")
    meter.nodes, meter.http = [node], [network]

    def open_stream() -> socket.socket:
        stream = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(network.url).port)))
        cookies = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
        stream.sendall(f"GET /api/events HTTP/1.1\r\nHost: localhost\r\nCookie: {cookies}\r\n\r\n".encode())
        assert stream.recv(4096).startswith(b"HTTP/1.1 200")
        return stream

    def a_day() -> None:
        """Three visits, each with three pages of a list, ten articles read and one search."""
        for _ in range(3):
            for path in ("auth/me", "settings", "modules", "feeds", "categories", "labels", "counts"):
                client.data(f"/api/{path}")
            pages = [client.data("/api/articles", filter="unread", page=page) for page in (1, 2, 3)]
            for article in pages[0][:10]:
                client.data(path := f"/api/articles/{article['id']}")
                client.data(path, "PATCH", {"is_read": True})
                client.data(f"{path}/position", "PUT", {"position": 0.5})
            client.data("/api/search", q=published.prose.vocabulary[300])

    a_day()
    show("An idle web node, a second", idle := meter.idle(3))
    show("A day's 123 requests", each(meter.cost_of(lambda: [a_day() for _ in range(DAYS)], idle), DAYS))
    before = node.memory_info().rss
    streams = [open_stream() for _ in range(STREAMS)]
    print(f"Memory of a web node: {before / 2**20:.0f} MiB")
    print(f"Memory of an open stream: {(node.memory_info().rss - before) / STREAMS / 1024:.0f} KiB")
    time.sleep(1)
    beats = meter.cost_of(lambda: time.sleep(HEARTBEAT_SECONDS), idle)
    show("An open stream, 20 quiet seconds", each(beats, STREAMS))

    def hear(unread: dict) -> None:
        client.data(f"/api/articles/{unread['id']}", "PATCH", {"is_read": True})
        for stream in streams:
            while b"event: counts" not in stream.recv(65_536):
                pass
        time.sleep(0.5)

    unread = client.data("/api/articles", filter="unread")[0]
    show("An event, on each open stream", each(meter.cost_of(lambda: hear(unread), idle), STREAMS))


def main() -> None:
    parts = {part.__name__: part for part in (feeds, users, scans)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    part = parts[parser.parse_args().part]
    with OwnPostgresql() as postgresql, tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        part(Meter(postgresql.url), Path(scratch), stack)


if __name__ == "__main__":
    main()
