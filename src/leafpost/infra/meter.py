"""Counts what this process does, until someone takes the counts away to store them."""

from bisect import bisect_left
from collections import defaultdict

# A measure's name, and its labels with spaces between them.
Counts = dict[tuple[str, str], float]

LATENCY_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
LATENCY_BUCKETS = (*(str(float(bound)) for bound in LATENCY_BOUNDS), "+Inf")


class Meter:
    def __init__(self) -> None:
        self._counts: Counts = defaultdict(float)

    def request(self, api: str, status: int, seconds: float) -> None:
        self._counts["requests", f"{api} {status}"] += 1
        self._counts["latency", f"{api} {LATENCY_BUCKETS[bisect_left(LATENCY_BOUNDS, seconds)]}"] += 1
        self._counts["latency_sum", api] += seconds

    def feed_check(self, outcome: str) -> None:
        self._counts["feed_checks", outcome] += 1

    def take(self) -> Counts:
        taken, self._counts = self._counts, defaultdict(float)
        return taken

    def give_back(self, counts: Counts) -> None:
        for key, count in counts.items():
            self._counts[key] += count
