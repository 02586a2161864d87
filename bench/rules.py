"""What 50 rules add to ingest: `python -m bench.rules [ARTICLES]`, in a library of 200,000 unless told.

Rounds with the rules on and off take turns on one server. Processor time is that of the server and its
pool. The elapsed time also holds the publishers' share, which makes the rules look cheaper.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from bench.library import Prose, fill, publishers
from tests.support.client import eventually
from tests.support.servers import Process

ROUNDS = 8
ITEMS_A_FEED = 200
NEW_FEEDS, POLLED_FEEDS = 20, 200
ACTIONS = (
    *[{"mark_read": True}] * 4,
    {"favorite": True},
    {"label": "Topic"},
    {"label": "Later", "mark_read": True},
    {"notify": True},
    {"label": "Work"},
    {"save": True},
)


def varied_rules(prose: Prose, folder_ids: list[int], feed_ids: list[int]) -> list[dict]:
    chance = random.Random(1)

    def words(count: int, among: slice, between: str = ", ") -> str:
        return between.join(chance.sample(prose.vocabulary[among], count))

    def when(field: str, operator: str, value: str | int, is_negated: bool = False) -> dict:
        return {"field": field, "operator": operator, "value": value, "is_negated": is_negated}

    common, rare = slice(200, 2_000), slice(5_000, None)
    kinds = (
        lambda: [when("title", "contains", words(8, common))],
        lambda: [when("text", "contains", words(4, rare))],
        lambda: [when("title_or_text", "contains", f"{words(2, common, ' ')}, {words(2, rare)}")],
        lambda: [when("text", "matches", rf"\b({words(3, rare, '|')})s?\b")],
        lambda: [when("title", "matches", rf"^(\d+ )?({words(6, common, '|')})\b")],
        lambda: [when("length", "longer_than", 8), when("title", "contains", words(9, slice(9)), True)],
        lambda: [when("url", "contains", f"/{chance.randrange(20)}/1{chance.randrange(10)}")],
        lambda: [when("author", "contains", words(2, rare)), when("tags", "matches", words(2, rare, "|"))],
    )
    scopes = [{"kind": "feeds"}] * 30
    scopes += [{"kind": "folder", "id": key} for key in folder_ids[:10]]
    scopes += [{"kind": "feed", "id": key} for key in feed_ids[:10]]
    return [
        {
            "name": f"Rule {number + 1}",
            "scope": scope,
            "match": "any" if number % len(kinds) == 7 else "all",
            "conditions": kinds[number % len(kinds)](),
            "actions": ACTIONS[number % len(ACTIONS)],
        }
        for number, scope in enumerate(scopes)
    ]


def processor_seconds(server: Process) -> float:
    root, total = psutil.Process(server.process.pid), 0.0
    for member in [root, *root.children(recursive=True)]:
        with suppress(psutil.Error):
            total += sum(member.cpu_times()[:4])
    return total


def compare(what: str, server: Process, client, ingest: Callable[[int], None]) -> None:
    rules = client.data("/api/rules")
    totals = {False: [0.0, 0.0, 0, 0], True: [0.0, 0.0, 0, 0]}
    ingest(0)  # Starts the pool.
    for number in range(2 * ROUNDS):
        is_on = number % 4 in (1, 2)  # Off, on, on, off: a drift weighs on both alike.
        for rule in rules:
            client.data(f"/api/rules/{rule['id']}", "PATCH", {"is_enabled": is_on})
        before = client.data("/api/counts")
        started, spent = time.perf_counter(), processor_seconds(server)
        ingest(number + 1)
        times = processor_seconds(server) - spent, time.perf_counter() - started
        after = client.data("/api/counts")
        for place, more in enumerate((*times, after["all"] - before["all"], after["read"] - before["read"])):
            totals[is_on][place] += more
    print(f"{what}: {totals[True][2]:,} articles, {totals[True][3] / totals[True][2]:.0%} marked read")
    for place, name in enumerate(("processor", "elapsed")):
        off, on = (totals[is_on][place] / totals[is_on][2] * 1e6 for is_on in (False, True))
        print(f"  {name:10}{off:7.0f} µs an article without rules, {on:7.0f} with: {on / off - 1:+.1%}")


def pause_all(client) -> None:
    ids = [feed["id"] for feed in client.data("/api/feeds")]
    for start in range(0, len(ids), 500):
        client.data("/api/feeds", "PATCH", {"ids": ids[start : start + 500], "is_active": False})


def main() -> None:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000
    with tempfile.TemporaryDirectory() as folder, Process(Path(folder) / "data", "--no-worker") as server:
        client = server.sign_in(server.add_user("bench"))
        with publishers(size // ITEMS_A_FEED, ITEMS_A_FEED) as library:
            fill(client, library)
        pause_all(client)
        print(f"library: {client.data('/api/counts')['all']:,} articles")

        with publishers(POLLED_FEEDS, 10) as polled:
            fill(client, polled)
            feed_ids = [feed["id"] for feed in client.data("/api/feeds") if feed["is_active"]]
            folder_ids = [category["id"] for category in client.data("/api/categories")]
            for rule in varied_rules(polled.prose, folder_ids, feed_ids):
                client.data("/api/rules", "POST", rule)

            def poll(_: int) -> None:
                polled.publish_more()
                client.data("/api/feeds/refresh", "POST")

            compare("one new item in each feed", server, client, poll)

        with publishers((2 * ROUNDS + 1) * NEW_FEEDS, ITEMS_A_FEED) as new:
            urls = new.urls

            def subscribe(number: int) -> None:
                new.urls = urls[number * NEW_FEEDS :][:NEW_FEEDS]
                fill(client, new)

            compare("new feeds", server, client, subscribe)

        rule = client.data("/api/rules")[1]
        started = time.perf_counter()
        client.data("/api/rules/preview", "POST", {"conditions": rule["conditions"]})
        print(f"preview of a rule on text: {(time.perf_counter() - started) * 1e3:.0f} ms")
        started = time.perf_counter()
        path = client.post(f"/api/rules/{rule['id']}/apply").headers["Location"]
        job = eventually(lambda: (job := client.data(path))["finished_at"] and job, 3_600)
        print(f"applying it to {job['done']:,} articles: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main()
