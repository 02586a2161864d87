"""An export cut into pieces that are each a short transaction, and prepared a few ahead of the writer."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Generator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec import Struct, structs

from leafpost.domain.errors import InvalidError, TooLargeError
from leafpost.domain.limits import KIB
from leafpost.features.transfer.imports.links import Arrival
from leafpost.formats.exports.model import ImportedFeed, ImportedItem, Problem
from leafpost.formats.imported import prepare_items
from leafpost.infra.pool import Pool, WorkFailedError

# A row weighs as much as the text that takes as long to store.
_BATCH_WEIGHT, _ROW_WEIGHT = 200 * KIB, 2 * KIB
_AHEAD = 3

Unprepared = tuple[ImportedItem, bytes | None]


class Batch(Struct):
    size: int = 0
    """How many of the export's entries it stands for."""
    items: list[Unprepared] = []
    arrivals: list[Arrival] = []
    feeds: list[ImportedFeed] = []
    repeated: int = 0
    """How many of the feeds an earlier attempt has met."""
    problems: list[Problem] = []


async def prepared_batches(pool: Pool, path: Path, skip: int) -> AsyncGenerator[Batch]:
    """Of the first `skip` entries only the feeds come."""
    loop, batches = asyncio.get_running_loop(), _batches(path, skip)
    ahead: deque[asyncio.Task[Batch]] = deque()
    # One thread, so that the file is closed only after a read that is under way.
    thread = ThreadPoolExecutor(1, thread_name_prefix="import")
    try:
        while batch := await loop.run_in_executor(thread, next, batches, None):
            ahead.append(asyncio.create_task(_prepare(pool, batch)))
            if len(ahead) == _AHEAD:
                yield await ahead.popleft()
        while ahead:
            yield await ahead.popleft()
    finally:
        thread.submit(batches.close)
        thread.shutdown(wait=False)
        for task in ahead:
            task.cancel()
        await asyncio.gather(*ahead, return_exceptions=True)


def _batches(path: Path, skip: int) -> Generator[Batch]:
    from leafpost.formats.exports.reading import open_export

    with open_export(path) as export:
        batch, weight = Batch(), 0
        for number, entry in enumerate(export):
            if isinstance(entry, ImportedFeed):
                batch.feeds.append(entry)
                batch.repeated += number < skip
            if number < skip:
                continue
            batch.size += 1
            weight += _ROW_WEIGHT
            if isinstance(entry, Problem):
                batch.problems.append(entry)
            elif isinstance(entry, ImportedItem):
                try:
                    pdf = export.read_member(entry.pdf_member) if entry.pdf_member else None
                except (InvalidError, TooLargeError) as error:
                    pdf = None
                    batch.problems.append(_text_left_out(entry, error.message))
                batch.items.append((entry, pdf))
                weight += len(entry.content) + len(pdf or b"") + _ROW_WEIGHT * len(entry.highlights)
            if weight >= _BATCH_WEIGHT:
                yield batch
                batch, weight = Batch(), 0
        yield batch


async def _prepare(pool: Pool, batch: Batch) -> Batch:
    batch.arrivals = await _arrivals(pool, batch.items, batch.problems) if batch.items else []
    return batch


async def _arrivals(pool: Pool, items: list[Unprepared], problems: list[Problem]) -> list[Arrival]:
    try:
        snapshots = await pool.run(prepare_items, items)
    except WorkFailedError as error:
        # One text that cannot be read must cost neither its neighbours nor its own link.
        if len(items) > 1:
            return [arrival for each in items for arrival in await _arrivals(pool, [each], problems)]
        problems.append(_text_left_out(items[0][0], error.message))
        items = [(structs.replace(items[0][0], content=""), None)]
        snapshots = await pool.run(prepare_items, items)
    return [Arrival(item, snapshot, pdf) for (item, pdf), snapshot in zip(items, snapshots, strict=True)]


def _text_left_out(item: ImportedItem, cause: str) -> Problem:
    return Problem(item.url, f"Its stored copy is left out. {cause}", is_kept=True)
