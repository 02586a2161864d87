"""The import job's reader for our own ZIP. Nothing is fetched, so the feeds may be long gone."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from io import FileIO
from itertools import islice
from pathlib import Path
from zipfile import is_zipfile

from leafpost.domain.clock import Clock
from leafpost.domain.errors import InvalidError
from leafpost.domain.limits import MIB
from leafpost.domain.protocols import Publisher
from leafpost.features.accounts.users import Users
from leafpost.features.feeds.announcing import announce_feeds
from leafpost.features.feeds.categories import Categories
from leafpost.features.feeds.editing import Edit, Editing
from leafpost.features.feeds.restoring import subscriptions_by_address
from leafpost.features.library.announcing import announce_imported, announce_labels
from leafpost.features.library.selection import NEWEST_ID
from leafpost.features.library.settling import Settling
from leafpost.features.library.values import FeedNotFoundError
from leafpost.features.modules.modules import Modules
from leafpost.features.rules.announcing import announce_all
from leafpost.features.transfer.restoring.articles import ArticlesChunk
from leafpost.features.transfer.restoring.progress import Chunk, Progress
from leafpost.features.transfer.restoring.settings import MEMBERS, SettingsChunk
from leafpost.formats.archive import model
from leafpost.formats.archive.filters import RULES, SEARCHES
from leafpost.formats.archive.members import Archive, Line
from leafpost.formats.archive.prepare import Restorable, prepare_articles
from leafpost.formats.exports.members import GuardedFile, Members
from leafpost.formats.exports.model import InvalidExportError, Problem
from leafpost.formats.text import one_line, without_controls
from leafpost.infra.db import Connection, Database, lock_users
from leafpost.infra.jobs import Jobs, Run
from leafpost.infra.media import File, store_file
from leafpost.infra.pool import Pool

_LINES_AT_ONCE, _BYTES_AT_ONCE = 100, 2 * MIB
_RESUMED_AT_ONCE = 20


class Restoring:
    name = "leafpost"

    def __init__(
        self,
        db: Database,
        jobs: Jobs,
        pool: Pool,
        users: Users,
        modules: Modules,
        categories: Categories,
        editing: Editing,
        settling: Settling,
        publisher: Publisher,
        clock: Clock,
    ) -> None:
        self._db = db
        self._jobs = jobs
        self._pool = pool
        self._users = users
        self._modules = modules
        self._categories = categories
        self._editing = editing
        self._settling = settling
        self._publisher = publisher
        self._clock = clock

    async def size_up(self, path: Path) -> int | None:
        if not await asyncio.to_thread(is_zipfile, path):
            return None
        async with _opened(path) as archive:
            return await asyncio.to_thread(_count_steps, archive) if archive else None

    async def read(self, run: Run, path: Path) -> dict[str, int]:
        async with _opened(path) as archive:
            assert archive
            progress = run.saved_state(Progress) or await self._begin(run, archive)
            waiting = islice(_all_lines(archive), progress.steps, None)
            subscription_ids: dict[str, int] | None = None
            hashes: dict[str, str | None] = {}
            try:
                while batch := await asyncio.to_thread(_some, waiting):
                    if short := [line for line in batch if line.member != model.ARTICLES]:
                        progress, settle = await self._db.write_bulk(
                            self._store_settings, run, progress, short
                        )
                        await self._settling.complete(settle)
                    if articles := batch[len(short) :]:
                        if subscription_ids is None:
                            subscription_ids = await self._db.scan(subscriptions_by_address, run.user_id)
                        prepared = await self._pool.run(prepare_articles, articles)
                        prepared += await self._keep_files(archive, prepared, hashes)
                        progress = await self._db.write_bulk(
                            self._store_articles,
                            run,
                            progress,
                            len(articles),
                            prepared,
                            subscription_ids,
                            hashes,
                        )
            except InvalidError:
                await self._end(run, progress)
                raise
        await self._end(run, progress)
        return progress.counts

    async def _begin(self, run: Run, archive: Archive) -> Progress:
        chunk = Chunk()
        try:
            profile = (await asyncio.to_thread(archive.whole, model.PROFILE)).decoded(model.Profile)
            if profile.email and (await self._users.get(run.user_id)).email is None:
                await self._users.set_profile(run.user_id, profile.email, profile.digest_frequency)
        except InvalidError as error:
            chunk.fail(model.PROFILE, error.message)

        def begin(connection: Connection) -> Progress:
            start = Progress(connection.scalar(NEWEST_ID, user_id=run.user_id))
            return chunk.save(connection, self._jobs, run, start, 0)

        return await self._db.write(begin)

    def _store_settings(
        self, connection: Connection, run: Run, progress: Progress, batch: list[Line]
    ) -> tuple[Progress, Run | None]:
        lock_users(connection, (run.user_id,))
        chunk = SettingsChunk(connection, run.user_id, self._clock(), self._categories, self._modules)
        chunk.store(batch)
        announce_labels(connection, self._publisher, run.user_id, chunk.label_ids)
        announce_feeds(connection, self._publisher, run.user_id, chunk.subscription_ids)
        if any(line.member in (RULES, SEARCHES) for line in batch):
            announce_all(connection, self._publisher, run.user_id)
        settle = self._settling.record(connection, run.user_id, chunk.revived)
        return chunk.save(connection, self._jobs, run, progress, len(batch)), settle

    async def _keep_files(
        self, archive: Archive, prepared: list[Restorable | Problem], hashes: dict[str, str | None]
    ) -> list[Problem]:
        """Each member is read once, however many articles name it."""
        problems = []
        for article in prepared:
            for name in article.record.files.values() if isinstance(article, Restorable) else ():
                if name not in hashes:
                    try:
                        file = File(*await asyncio.to_thread(archive.kept_file, name))
                        hashes[name] = await self._db.write_bulk(store_file, file, self._clock())
                    except InvalidExportError as error:
                        hashes[name] = None
                        shown = one_line(without_controls(name), 100)
                        problems.append(Problem(article.place, f"{shown} is left out. {error.message}"))
        return problems

    def _store_articles(
        self,
        connection: Connection,
        run: Run,
        progress: Progress,
        steps: int,
        prepared: list[Restorable | Problem],
        subscription_ids: dict[str, int],
        hashes: dict[str, str | None],
    ) -> Progress:
        chunk = ArticlesChunk(connection, run.user_id, self._clock())
        link_ids = chunk.store(prepared, subscription_ids, hashes, progress.had_up_to)
        announce_imported(connection, self._publisher, run.user_id, link_ids)
        return chunk.save(connection, self._jobs, run, progress, steps)

    async def _end(self, run: Run, progress: Progress) -> None:
        for start in range(0, len(progress.paused), _RESUMED_AT_ONCE):
            ids = list(progress.paused[start : start + _RESUMED_AT_ONCE])
            with suppress(FeedNotFoundError):
                await self._editing.edit(run.user_id, ids, Edit(is_active=True))


@asynccontextmanager
async def _opened(path: Path) -> AsyncIterator[Archive | None]:
    with GuardedFile(await asyncio.to_thread(FileIO, path)) as file:
        yield await asyncio.to_thread(lambda: Archive.within(Members(file).zip_file))


def _count_steps(archive: Archive) -> int:
    """Reading it through also finds damage before anything is stored."""
    return sum(1 for _ in _all_lines(archive))


def _all_lines(archive: Archive) -> Iterator[Line]:
    for member in (*MEMBERS, model.ARTICLES):
        yield from archive.lines(member)


def _some(waiting: Iterator[Line]) -> list[Line]:
    batch, size = [], 0
    for line in islice(waiting, _LINES_AT_ONCE):
        batch.append(line)
        size += len(line.data)
        if size > _BYTES_AT_ONCE:
            break
    return batch
