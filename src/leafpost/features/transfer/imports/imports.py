"""Importing a file, as a job that resumes after a crash."""

import asyncio
from collections.abc import AsyncIterable, Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Protocol

from msgspec import Struct

from leafpost.domain.errors import TooLargeError, UnavailableError
from leafpost.domain.limits import EXPORT_BYTES, in_words
from leafpost.features.transfer.imports.uploads import Uploads
from leafpost.features.transfer.opml import IMPORT, limit_imports
from leafpost.infra.db import Database
from leafpost.infra.jobs import Job, Jobs, Run
from leafpost.infra.leases import LeaseLostError
from leafpost.infra.ratelimit import RateLimiter


class FileReader(Protocol):
    name: str

    async def size_up(self, path: Path) -> int | None:
        """The job's number of steps, or None if the file is for another reader."""

    async def read(self, run: Run, path: Path) -> dict[str, int]:
        """Import the file, or what an earlier attempt left of it. Returns the job's result."""


class ExportTooLargeError(TooLargeError):
    message = f"An export may be at most {in_words(EXPORT_BYTES)}. Split it, and import each part."


class _Upload(Struct):
    reader: str
    size: int


class _Ended(Struct):
    """Takes the place of the reader's state while the file is being freed."""

    outcome: dict[str, int] | None = None


class Imports:
    def __init__(self, db: Database, jobs: Jobs, limiter: RateLimiter, readers: Sequence[FileReader]) -> None:
        """The last reader takes, or refuses, whatever the others leave."""
        self._db = db
        self._jobs = jobs
        self._limiter = limiter
        self._readers = {reader.name: reader for reader in readers}
        self._uploads = Uploads(db)

    async def receive(self, user_id: int, upload: AsyncIterable[bytes]) -> Job:
        """Returns once the file is in the database."""
        await limit_imports(self._limiter, user_id)
        with ExitStack() as removal:
            path = removal.enter_context(_temporary_file())
            await _write(upload, path)
            run = await self._create(user_id, path)
            is_kept: asyncio.Future[Job] = asyncio.get_running_loop().create_future()
            job = self._start(run, path, lambda: is_kept.set_result(run.job))
            remove = removal.pop_all().close
        job.add_done_callback(lambda _: remove())
        await asyncio.wait([is_kept, job], return_when=asyncio.FIRST_COMPLETED)
        return (is_kept if is_kept.done() else job).result()

    async def start(self, user_id: int, path: Path) -> tuple[Job, asyncio.Task[Job]]:
        """For a file that stays where it is. Gives the job as it is now, and as it ends."""
        run = await self._create(user_id, path)
        return run.job, self._start(run, path, lambda: None)

    async def resume(self, run: Run) -> dict[str, int]:
        if (ended := run.saved_state(_Ended)) and ended.outcome:
            await self._uploads.free(run.id)
            return ended.outcome
        with _temporary_file() as path:
            return await self._carry_out(run, path, None)

    async def _create(self, user_id: int, path: Path) -> Run:
        size = (await asyncio.to_thread(path.stat)).st_size
        if size > EXPORT_BYTES:
            raise ExportTooLargeError
        for reader in self._readers.values():
            if (total := await reader.size_up(path)) is not None:
                break
        given = _Upload(reader.name, size)
        return await self._db.write(
            lambda connection: self._jobs.create(
                connection, user_id, IMPORT, given, total=total or 0, is_listed=True
            )
        )

    def _start(self, run: Run, path: Path, on_kept: Callable[[], None]) -> asyncio.Task[Job]:
        return self._jobs.start(run, lambda run: self._carry_out(run, path, on_kept))

    async def _carry_out(self, run: Run, path: Path, on_kept: Callable[[], None] | None) -> dict[str, int]:
        """With no `on_kept`, the file is in the database and not yet at `path`."""
        given = await self._jobs.given(run, _Upload)
        try:
            if on_kept:
                await self._uploads.keep(run.id, path)
                on_kept()
            else:
                await self._uploads.restore(run.id, given.size, path)
            outcome = await self._readers[given.reader].read(run, path)
        except (UnavailableError, LeaseLostError):
            raise  # The job will be taken up again.
        except Exception:
            await self._uploads.free(run.id)
            raise
        await self._db.write(lambda connection: self._jobs.advance(connection, run, 0, state=_Ended(outcome)))
        await self._uploads.free(run.id)
        return outcome


@contextmanager
def _temporary_file() -> Iterator[Path]:
    try:
        with NamedTemporaryFile(prefix="leafpost-import-") as file:
            yield Path(file.name)
    except OSError as error:
        raise UnavailableError(f"The server cannot store the file for now: {error.strerror}.") from error


async def _write(upload: AsyncIterable[bytes], path: Path) -> None:
    with await asyncio.to_thread(path.open, "wb") as file:
        async for data in upload:
            if file.tell() + len(data) > EXPORT_BYTES:
                raise ExportTooLargeError
            await asyncio.to_thread(file.write, data)
