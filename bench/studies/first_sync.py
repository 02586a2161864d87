"""A new app's first sync, with default rate limits, while feeds refresh.

It fails on any status but 200, on a gap and on a duplicate. Every address is on loopback.
"""

import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bench.harness.figures import Figure, report
from bench.harness.publishers import Publishers, fill, publishers
from tests.support.apps import fever_key_of, reader_token_of
from tests.support.client import Client
from tests.support.servers import Process

FEEDS, ITEMS = 500, 100
CONNECTIONS = 8
DEFAULT_LIMITS = {"RATE_LIMITER_ENABLED": "true"}


@dataclass
class Synced:
    ids: list[int] = field(default_factory=list)
    statuses: list[int] = field(default_factory=list)

    def json(self, answer):
        self.statuses.append(answer.status_code)
        return answer.raise_for_status().json()


def by_google_reader(origin: str, token: str, ids_at_once=1_000, bodies_at_once=100) -> Synced:
    """As ReadYou does it: the list of ids, then their bodies over several connections."""
    synced, listed, more = Synced(), [], {}
    with Client(f"{origin}/reader/api/0", headers={"Authorization": f"GoogleLogin auth={token}"}) as app:
        while more is not None:
            page = synced.json(app.get("/stream/items/ids", params={"n": ids_at_once, **more}))
            listed += [ref["id"] for ref in page["itemRefs"]]
            more = {"c": page["continuation"]} if "continuation" in page else None

        def bodies(start):
            answer = app.post("/stream/items/contents", data={"i": listed[start : start + bodies_at_once]})
            return [int(item["id"][-16:], 16) for item in synced.json(answer)["items"]]

        with ThreadPoolExecutor(CONNECTIONS) as pool:
            for ids in pool.map(bodies, range(0, len(listed), bodies_at_once)):
                synced.ids += ids
    return synced


def by_fever(origin: str, key: str) -> Synced:
    """One connection: each page needs the last id of the one before."""
    synced = Synced()
    with Client(origin) as app:
        while True:
            since = synced.ids[-1] if synced.ids else ""
            items = synced.json(app.post(f"/fever/?api&items&since_id={since}", data={"api_key": key}))[
                "items"
            ]
            synced.ids += [item["id"] for item in items]
            if len(items) < 50:
                return synced


def all_ids(web: Client) -> list[int]:
    """By /api, which shares no query with the two that are checked."""
    ids, cursor = [], {}
    while cursor is not None:
        page = web.get("/api/articles", params={"per_page": 100, **cursor}).json()
        ids += [article["id"] for article in page["data"]]
        cursor = page["pagination"]["next_cursor"] and {"cursor": page["pagination"]["next_cursor"]}
    return sorted(ids)


@contextmanager
def refreshing(web: Client, published: Publishers):
    """Feed after feed gets a new item, from before the block starts until it ends."""
    feeds, stop = web.data("/api/feeds"), threading.Event()

    def refresh():
        while True:
            published.publish_more()
            for feed in feeds:
                # The server's own polling may hold the feed.
                assert web.post(f"/api/feeds/{feed['id']}/refresh").status_code in (200, 409)
                if stop.is_set():
                    return

    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(refresh)
        try:
            yield
        finally:
            stop.set()
        work.result()


def faults(synced: Synced, before: int, after: list[int]) -> dict[str, int]:
    """It must hold the `before` articles that were there, and all up to the newest that it saw."""
    newest = max(*synced.ids, after[before - 1])
    return {
        "refused": sum(status != 200 for status in synced.statuses),
        "missing": len({key for key in after if key <= newest} - set(synced.ids)),
        "twice": sum(count > 1 for count in Counter(synced.ids).values()),
    }


def figures() -> Iterator[Figure]:
    with (
        tempfile.TemporaryDirectory() as folder,
        publishers(FEEDS, ITEMS) as published,
        Process(Path(folder) / "data", **DEFAULT_LIMITS) as server,
    ):
        web = server.sign_in(server.add_user("bench"))
        fill(web, published)
        for name, sync in (
            ("Google Reader", partial(by_google_reader, server.origin, reader_token_of(web))),
            ("Fever", partial(by_fever, server.origin, fever_key_of(web))),
        ):
            before = web.data("/api/counts")["all"]
            with refreshing(web, published):
                started = time.perf_counter()
                synced = sync()
                seconds = time.perf_counter() - started
            after = all_ids(web)
            found = faults(synced, before, after)
            assert not any(found.values()), f"{name}: {found}"
            note = f"{len(synced.statuses):,} requests, while {len(after) - before:,} arrived"
            yield Figure(f"a first sync of {before:,} articles by {name}", seconds, "s", note=note)


if __name__ == "__main__":
    report(figures())
