"""What an import has done so far, saved in the transaction that did it."""

from collections.abc import Iterable

from msgspec import Struct

from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import announce_imported
from leafpost.features.transfer.opml import ReportLine
from leafpost.infra.db import Connection
from leafpost.infra.jobs import Jobs, Run

_MOST_LINES = 10_000
_FULL = ReportLine("The report", "", "failed", f"Only the first {_MOST_LINES:,} problems are listed.")


class Place(Struct):
    imported: int = 0
    duplicates: int = 0
    failed: int = 0
    highlights: int = 0
    lines: int = 0
    """How many problems have been met."""

    def result(self, feeds: dict[str, int]) -> dict[str, int]:
        """`feeds` is what subscribing came to."""
        return {
            "imported": self.imported,
            "duplicates": self.duplicates + feeds["duplicates"],
            "failed": self.failed + feeds["failed"],
            "feeds": feeds["imported"],
            "highlights": self.highlights,
        }


class Progress:
    def __init__(self, jobs: Jobs, publisher: Publisher, run: Run, first_line: int) -> None:
        """The report's lines before `first_line` are the feeds'."""
        self._jobs = jobs
        self._publisher = publisher
        self._run = run
        self._first_line = first_line

    def save(
        self,
        connection: Connection,
        steps: int,
        link_ids: list[int],
        place: Place,
        problems: Iterable[ReportLine],
    ) -> None:
        """Counts the problems in `place`, which must be this transaction's own copy."""
        lines = []
        for problem in problems:
            if place.lines <= _MOST_LINES:
                lines.append(
                    (self._first_line + place.lines, problem if place.lines < _MOST_LINES else _FULL)
                )
            place.lines += 1
            place.failed += problem.status == "failed"
        for line in lines:
            self._jobs.advance(connection, self._run, 0, state=place, line=line)
        self._jobs.advance(connection, self._run, steps, state=place)
        announce_imported(connection, self._publisher, self._run.user_id, link_ids)
