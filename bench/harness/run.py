"""What a row is given: a running copy of a library, its reader, and the ways to record a figure."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any

import httpx

from bench.harness.calls import TURNS, Calls, ids_of, matches
from bench.harness.commands import leafpost
from bench.harness.figures import (
    ABOUT_THE_SAME,
    BESIDE_A_JOB,
    IN_PROPORTION,
    INTERACTIVE,
    Figure,
    flatness,
    percentile,
)
from bench.harness.instance import Instance
from bench.harness.neighbour import Neighbour
from bench.harness.shapes import Shape
from bench.harness.usage import sampling_memory
from bench.harness.world import World
from tests.support.apps import Apps
from tests.support.client import Client

# A shorter job ends while its memory is still warming up.
_SAMPLES_FOR_A_TREND = 30


@dataclass
class Results:
    figures: list[Figure] = field(default_factory=list)
    growing: list[Figure] = field(default_factory=list)
    """To compare with a library a tenth the size. Their `at_most` is for that ratio."""
    requests: set[tuple[str, str]] = field(default_factory=set)
    commands: set[tuple[str, ...]] = field(default_factory=set)


class Run:
    def __init__(self, server: Instance, world: World, shape: Shape, results: Results) -> None:
        self.server, self.world, self.shape, self._results = server, world, shape, results
        self.web = server.sign_in("reader")
        self.apps = Apps(server, self.web)
        self.api, self.public = self.calls(self.web), self.calls(server.stranger())

    def calls(self, client: httpx.Client) -> Calls:
        return Calls(self, client)

    def counts(self) -> dict:
        return self.web.data("/api/counts")

    def article_ids(self, **params: Any) -> list[int]:
        return ids_of(self.web.articles(**params))[:TURNS]

    def id_of(self, things: str, name: str) -> int:
        return next(thing["id"] for thing in self.web.data(f"/api/{things}") if thing["name"] == name)

    def feed_ids(self) -> list[int]:
        """Of the library's own feeds."""
        own = set(self.world.urls)
        return [feed["id"] for feed in self.web.data("/api/feeds") if feed["feed_url"] in own]

    def newcomer(self, name: str) -> Client:
        return self.server.sign_in(self.server.add_user(name))

    def add(self, figure: Figure) -> None:
        self._results.figures.append(figure)

    def add_waits(self, name: str, waits: list[float], within: float | None, is_page: bool = False) -> None:
        note = f"median {median(waits):,.1f}, slowest {max(waits):,.0f}, of {len(waits):,}"
        self.add(Figure(name, percentile(waits, 0.95), "ms", within, note=note))
        if is_page:
            self._results.growing.append(Figure(name, median(waits), "ms", ABOUT_THE_SAME))

    def each(self, name: str, work: Callable, values: Iterable, within: float | None = INTERACTIVE) -> None:
        """For what is not one request. `work` returns something true if it went well."""
        waits = []
        with self.reaching():
            for value in values:
                started = time.perf_counter()
                outcome = work(value)
                waits.append((time.perf_counter() - started) * 1_000)
                assert outcome, f"{name} went wrong for {value}"
        self.add_waits(name, waits, within)

    @contextmanager
    def job(self, name: str) -> Iterator[None]:
        """Bulk work in the server, until the jobs that it started have ended."""
        with self._beside_neighbour(name), sampling_memory(self.server.process.pid) as samples:
            started = time.perf_counter()
            with self.reaching():
                yield
            self.server.await_jobs()
            seconds = time.perf_counter() - started
        self._add_bulk(name, seconds, samples)

    def command(self, words: str, *more: str | Path, says: Any, stdin: str = "", **settings: str) -> None:
        """One that does little."""
        ran = self._ran(words, more, says, stdin, settings)
        self.add(Figure(f"leafpost {words}", ran.seconds, "s"))

    def bulk_command(self, words: str, *more: str | Path, says: Any, **settings: str) -> None:
        with self._beside_neighbour(name := f"leafpost {words}"):
            ran = self._ran(words, more, says, "", settings)
        self._add_bulk(name, ran.seconds, ran.megabytes)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        """Requests made meanwhile count as timed, unlike those that only prepare or check."""
        self.server.requests.clear()
        yield
        self._results.requests.update(self.server.requests)

    def reached_command(self, words: str) -> None:
        self._results.commands.add(tuple(words.split()))

    @cached_property
    def neighbour(self) -> Neighbour:
        return Neighbour(self.server.sign_in("neighbour"))

    def close(self) -> None:
        if "neighbour" in vars(self):
            self.neighbour.close()

    def _ran(self, words: str, more: tuple, says: Any, stdin: str, settings: dict[str, str]):
        ran = leafpost(self.server.environment | settings, *words.split(), *more, stdin=stdin)
        assert matches(ran.output, says), f"leafpost {words} said {ran.output[:300]}"
        self.reached_command(words)
        return ran

    @contextmanager
    def _beside_neighbour(self, name: str) -> Iterator[None]:
        with self.neighbour.busy() as waits:
            yield
        for kind, each in waits.items():
            self.add_waits(f"{name}: others' {kind}", each, BESIDE_A_JOB)

    def _add_bulk(self, name: str, seconds: float, megabytes: list[float]) -> None:
        self.add(Figure(name, seconds, "s", note=f"peak {max(megabytes):.0f} MB"))
        self._results.growing.append(Figure(name, seconds, "s", IN_PROPORTION))
        if len(megabytes) >= _SAMPLES_FOR_A_TREND:
            self.add(flatness(name, megabytes))
