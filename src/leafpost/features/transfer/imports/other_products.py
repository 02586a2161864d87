"""Reading other products' exports: the links in order, and then the feeds."""

from contextlib import aclosing
from pathlib import Path

from msgspec import structs

from leafpost.domain.clock import Clock
from leafpost.domain.limits import OPML_FEEDS
from leafpost.domain.protocols import Publisher
from leafpost.features.transfer.imports.annotations import store_highlights, store_labels
from leafpost.features.transfer.imports.batches import Batch, prepared_batches
from leafpost.features.transfer.imports.links import store_links
from leafpost.features.transfer.imports.progress import Place, Progress
from leafpost.features.transfer.opml import OpmlTransfer, Outcome, ReportLine, without_password
from leafpost.formats.exports.model import Problem
from leafpost.formats.imported import count_entries
from leafpost.formats.opml import Opml, Outline
from leafpost.infra.db import Connection, Database
from leafpost.infra.jobs import Jobs, Run
from leafpost.infra.pool import Pool

_COUNT_WITHIN_SECONDS = 600
_TOO_MANY_FEEDS = f"One import takes at most {OPML_FEEDS:,} feeds."


class _Place(Place):
    entries: int = 0


class OtherProducts:
    name = "other"

    def __init__(
        self, db: Database, jobs: Jobs, pool: Pool, opml: OpmlTransfer, publisher: Publisher, clock: Clock
    ) -> None:
        self._db = db
        self._jobs = jobs
        self._pool = pool
        self._opml = opml
        self._publisher = publisher
        self._clock = clock

    async def size_up(self, path: Path) -> int:
        return await self._pool.run(count_entries, path, timeout=_COUNT_WITHIN_SECONDS)

    async def read(self, run: Run, path: Path) -> dict[str, int]:
        place = run.saved_state(_Place) or _Place()
        progress = Progress(self._jobs, self._publisher, run, first_line=OPML_FEEDS)
        outlines: list[Outline] = []
        async with aclosing(prepared_batches(self._pool, path, place.entries)) as batches:
            async for batch in batches:
                room = OPML_FEEDS - len(outlines)
                outlines += (Outline(feed.url, feed.title, feed.folder, None) for feed in batch.feeds[:room])
                # Subscribing is these feeds' step. Those past the limit fail now, unless they did before.
                batch.problems += (
                    Problem(feed.url, _TOO_MANY_FEEDS) for feed in batch.feeds[max(room, batch.repeated) :]
                )
                steps = batch.size - len(batch.feeds[batch.repeated : room])
                place = await self._db.write_bulk(self._store, run, progress, place, batch, steps)
        folders = list(dict.fromkeys(outline.folder for outline in outlines if outline.folder))
        return place.result(await self._opml.subscribe_within(run, Opml(outlines, folders, []), place))

    def _store(
        self, connection: Connection, run: Run, progress: Progress, before: _Place, batch: Batch, steps: int
    ) -> _Place:
        now, place = self._clock(), structs.replace(before, entries=before.entries + batch.size)
        ids, imported = store_links(connection, run.user_id, batch.arrivals, now)
        linked = [(link_id, arrival.item) for link_id, arrival in zip(ids, batch.arrivals, strict=True)]
        store_labels(connection, run.user_id, linked, now)
        place.highlights += store_highlights(connection, run.user_id, linked, now)
        place.imported += imported
        place.duplicates += len(ids) - imported
        progress.save(connection, steps, ids, place, map(_line, batch.problems))
        return place


def _line(problem: Problem) -> ReportLine:
    status: Outcome = "imported" if problem.is_kept else "failed"
    return ReportLine(without_password(problem.place), "", status, problem.message)
