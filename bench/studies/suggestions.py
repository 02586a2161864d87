"""How good and how quick suggestions are: `python -m bench.studies.suggestions quality`, or `speed [FOLDER]`.

`speed` fills a library of 200,000 articles, in FOLDER if one is given, and uses it again if it is there.
It runs on PostgreSQL when DATABASE_URL is given after the folder. Every address is on loopback.
"""

import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from pathlib import Path
from statistics import median

from bench.harness.corpus import CORPUS, corpus_feeds
from bench.harness.figures import Figure, report
from bench.harness.publishers import fill, publishers
from bench.harness.usage import processor_seconds
from leafpost.formats.html.sanitize import sanitize
from leafpost.formats.html.stored import text_of
from tests.support.servers import Process, Server
from tests.support.site import Site, item

DEALT_FEEDS, MOST_OF_A_SOURCE, LEAST_OF_AN_INTEREST, DRAWS = 40, 30, 10, 5
FEEDS, ITEMS, CALLS = 500, 400, 20


def english_articles() -> list[tuple[str, str, str, set[str]]]:
    """Source, title, text and tags. In other languages, the language alone would give the source away."""
    found, seen = [], set()
    for source, entries in corpus_feeds():
        own = []
        for entry in entries:
            text = text_of(sanitize(entry.content or entry.summary, None))
            if entry.title and entry.title not in seen:
                seen.add(entry.title)
                own.append((source, entry.title, text, {tag.lower() for tag in entry.tags}))
        words = " ".join(f"{title} {text}" for _, title, text, _ in own).lower().split()
        if words and sum(word in ("the", "and", "of", "to") for word in words) > 0.04 * len(words):
            found += own[:MOST_OF_A_SOURCE]
    return found


def quality() -> Iterator[Figure]:
    """A reader likes one source, or one publisher's tag. The server is shown neither."""
    chance, articles = random.Random(1), english_articles()
    chance.shuffle(articles)
    interests = {"source": defaultdict(list), "tag": defaultdict(list)}
    for source, title, _, tags in articles:
        interests["source"][source].append(title)
        for tag in sorted(tags):
            interests["tag"][tag].append(title)
    with tempfile.TemporaryDirectory() as folder, Site() as site:
        server = Server(Path(folder))
        client = server.sign_in()
        for number in range(DEALT_FEEDS):
            dealt = [
                item(title, f"<p>{escape(text)}</p>", hour=chance.randrange(1_000), link=f"/{number}/{n}")
                for n, (_, title, text, _) in enumerate(articles[number::DEALT_FEEDS])
            ]
            client.subscribe(site.publish(*dealt, path=f"/feed{number}"))
        pages = range(1, len(articles) // 100 + 2)
        ids = {a["title"]: a["id"] for page in pages for a in client.articles(page=page, filter="unread")}
        for kind, groups in interests.items():
            liked = {tuple(ids[title] for title in titles if title in ids) for titles in groups.values()}
            readers = [
                _reader(client, group, len(ids)) for group in liked if len(group) >= LEAST_OF_AN_INTEREST
            ]
            found, by_chance = (sum(column) for column in zip(*readers, strict=True))
            ratios = sorted(hits / expected if expected else 0 for hits, expected in readers)
            note = (
                f"{len(ids)} articles, {len(readers)} readers: median {median(ratios):.1f}, "
                f"lowest {ratios[0]:.1f}, {sum(ratio >= 3 for ratio in ratios)} at 3 or more"
            )
            yield Figure(f"suggestions by {kind}", found / by_chance, "× chance", at_least=3, note=note)
        server.stop()


def _reader(client, liked: tuple[int, ...], total: int) -> tuple[float, float]:
    """The hidden favourites in a draw, and in as many unread articles picked at random."""
    shown, hidden = list(liked[::2]), set(liked[1::2])
    client.data("/api/articles", "PATCH", {"ids": shown, "is_favorite": True, "is_read": True})
    drawn = [article["id"] for _ in range(DRAWS) for article in client.data("/api/recommendations")]
    client.data("/api/articles", "PATCH", {"ids": shown, "is_favorite": False, "is_read": False})
    return sum(key in hidden for key in drawn) / DRAWS, len(drawn) / DRAWS * len(hidden) / (
        total - len(shown)
    )


def speed(folder: str = "", database_url: str = "") -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(folder or scratch) / "data"
        server = Process(data, "--no-worker", **({"DATABASE_URL": database_url} if database_url else {}))
        if not data.exists():
            with server, publishers(FEEDS, ITEMS, has_tags=True) as published:
                fill(server.sign_in(server.add_user("reader")), published)
        for favorites in (3, 50, 5_000):
            ids = random.Random(favorites).sample(range(1, FEEDS * ITEMS), favorites)
            with server:
                _mark(server.sign_in("reader"), ids, is_favorite=True)
            with server:
                client = server.sign_in("reader")
                first, spent = _milliseconds(client), processor_seconds(server.process.pid)
                later = [_milliseconds(client) for _ in range(CALLS)]
                spent = (processor_seconds(server.process.pid) - spent) / CALLS
                _mark(client, ids, is_favorite=False)
            note = f"first call {first:.0f}, slowest {max(later):.0f}, processor {spent * 1e3:.0f}"
            yield Figure(
                f"suggestions from {favorites:,} favourites, median", median(later), "ms", 100, note=note
            )


def figures() -> Iterator[Figure]:
    if CORPUS.is_dir():
        yield from quality()
    yield from speed()


def _mark(client, ids: list[int], **marks) -> None:
    for start in range(0, len(ids), 1_000):
        client.data("/api/articles", "PATCH", {"ids": ids[start : start + 1_000], **marks})


def _milliseconds(client) -> float:
    started = time.perf_counter()
    answer = client.get("/api/recommendations")
    elapsed = time.perf_counter() - started
    assert len(answer.json()["data"]) == 48, answer.text
    return 1_000 * elapsed


if __name__ == "__main__":
    report({"quality": quality, "speed": speed}[sys.argv[1]](*sys.argv[2:]))
