"""What 50 rules add to ingest: `python -m bench.studies.rules [ARTICLES]`, of 200,000 unless told.

Two users of one server have the same library, and one has the rules. They take turns in short rounds. The
search index's merges fall on few rounds, so the median round is given beside the total. Processor time is
that of the server and its pool. Elapsed time also holds the publishers' share, which flatters the rules.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean, median

from bench.harness.figures import Figure, report
from bench.harness.publishers import Prose, fill, publishers
from bench.harness.usage import processor_seconds
from tests.support.client import Client, eventually
from tests.support.servers import Process

ROUNDS = 30
ITEMS_A_FEED = 200
NEW_FEEDS, POLLED_FEEDS = 5, 60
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


def compare(
    what: str, server: Process, clients: list[Client], ingest: Callable[[int], None]
) -> Iterator[Figure]:
    """`ingest` gives more articles to the client of that number. The second has the rules."""
    rounds: tuple[list, list] = ([], [])
    for who in (0, 1):
        ingest(who)  # Starts the pool, and compiles the rules.
    for number in range(2 * ROUNDS):
        who = int(number % 4 in (1, 2))  # Without, with, with, without: a drift weighs on both alike.
        before = clients[who].data("/api/counts")["all"]
        started, spent = time.perf_counter(), processor_seconds(server.process.pid)
        ingest(who)
        times = processor_seconds(server.process.pid) - spent, time.perf_counter() - started
        added = clients[who].data("/api/counts")["all"] - before
        rounds[who].append([seconds / added * 1e6 for seconds in times])
    for place, name in enumerate(("processor", "elapsed")):
        for average in (mean, median):
            off, on = (average(times[place] for times in each) for each in rounds)
            target = 15 if (name, average) == ("processor", median) else None
            note = f"{off:.0f} µs an article without, {on:.0f} with; {ROUNDS} rounds of {added:,}"
            label = f"50 rules add to {what}: {name} time, {average.__name__}"
            yield Figure(label, (on / off - 1) * 100, "%", target, note=note)


def pause_all(client: Client) -> None:
    ids = [feed["id"] for feed in client.data("/api/feeds")]
    for start in range(0, len(ids), 500):
        client.data("/api/feeds", "PATCH", {"ids": ids[start : start + 500], "is_active": False})


def add_rules(client: Client, prose: Prose) -> None:
    feed_ids = [feed["id"] for feed in client.data("/api/feeds") if feed["is_active"]]
    folder_ids = [category["id"] for category in client.data("/api/categories")]
    for rule in varied_rules(prose, folder_ids, feed_ids):
        client.data("/api/rules", "POST", rule)


def try_on_library(client: Client) -> Iterator[Figure]:
    rule = client.data("/api/rules")[1]
    started = time.perf_counter()
    client.data("/api/rules/preview", "POST", {"conditions": rule["conditions"]})
    yield Figure("preview of a rule on text", (time.perf_counter() - started) * 1e3, "ms")
    started = time.perf_counter()
    path = client.post(f"/api/rules/{rule['id']}/apply").headers["Location"]
    job = eventually(lambda: (job := client.data(path))["finished_at"] and job, 3_600)
    yield Figure(f"applying a rule to {job['done']:,} articles", time.perf_counter() - started, "s")


def figures(size: int = 200_000) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, Process(Path(folder) / "data", "--no-worker") as server:
        clients = [server.sign_in(server.add_user(name)) for name in ("without", "with")]
        with publishers(size // ITEMS_A_FEED, ITEMS_A_FEED) as library:
            for client in clients:
                fill(client, library)
                pause_all(client)

        with publishers(POLLED_FEEDS, 10, seed=2) as one, publishers(POLLED_FEEDS, 10, seed=3) as other:
            for client, polled in zip(clients, (one, other), strict=True):
                fill(client, polled)
            add_rules(clients[1], other.prose)

            def poll(who: int) -> None:
                (one, other)[who].publish_more()
                clients[who].data("/api/feeds/refresh", "POST")

            yield from compare("one new item in each feed", server, clients, poll)

        with publishers(2 * (ROUNDS + 1) * NEW_FEEDS, 1, seed=5) as busy:
            # A seed makes its own words, and the rules must be about these.
            busy.prose, urls, unrefreshed = other.prose, busy.urls, []
            for who, client in enumerate(clients):
                pause_all(client)
                busy.urls = urls[who::2]
                fill(client, busy)
                unrefreshed.append([feed for feed in client.data("/api/feeds") if feed["is_active"]])
            for _ in range(ITEMS_A_FEED):
                busy.publish_more()

            def refresh(who: int) -> None:
                for _ in range(NEW_FEEDS):
                    clients[who].refresh(unrefreshed[who].pop())

            yield from compare(f"{ITEMS_A_FEED} new items in each feed", server, clients, refresh)

        with publishers(2 * (ROUNDS + 1) * NEW_FEEDS, ITEMS_A_FEED, seed=4) as new:
            new.prose, waiting = other.prose, new.urls

            def subscribe(who: int) -> None:
                new.urls = [waiting.pop() for _ in range(NEW_FEEDS)]
                fill(clients[who], new)

            yield from compare("new subscriptions", server, clients, subscribe)
        counts = clients[1].data("/api/counts")
        assert all(counts[mark] for mark in ("read", "favorites", "saved")), "The rules did nothing."
        yield from try_on_library(clients[1])


if __name__ == "__main__":
    report(figures(*map(int, sys.argv[1:])))
