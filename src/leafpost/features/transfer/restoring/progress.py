"""How far the reading of a ZIP has come, and what it has to report."""

from msgspec import Struct, structs

from leafpost.features.transfer.opml import ReportLine
from leafpost.infra.db import Connection
from leafpost.infra.jobs import Jobs, Run

_MOST_REPORTED = 10_000


class Progress(Struct, frozen=True):
    had_up_to: int
    """The user's newest link before the import."""
    steps: int = 0
    reported: int = 0
    counts: dict[str, int] = {}
    paused: tuple[int, ...] = ()
    """Subscriptions that wait for their articles, so that no poll brings those first."""


class Chunk:
    """What one transaction did."""

    def __init__(self) -> None:
        self.counts = dict.fromkeys(("imported", "duplicates", "failed", "feeds", "highlights"), 0)
        self.lines: list[ReportLine] = []
        self.paused: list[int] = []

    def fail(self, place: str, message: str, title: str = "") -> None:
        self.counts["failed"] += 1
        self.lines.append(ReportLine(place, title, "failed", message))

    def save(self, connection: Connection, jobs: Jobs, run: Run, before: Progress, steps: int) -> Progress:
        lines = self.lines[: _MOST_REPORTED - before.reported]
        after = structs.replace(
            before,
            steps=before.steps + steps,
            reported=before.reported + len(lines),
            counts={name: before.counts.get(name, 0) + more for name, more in self.counts.items()},
            paused=(*before.paused, *self.paused),
        )
        for numbered in enumerate(lines, before.reported):
            jobs.advance(connection, run, 0, line=numbered)
        jobs.advance(connection, run, steps, state=after)
        return after
