"""An import's file, kept in the database with its job: a job outlives a crash, and nodes share no disk."""

import asyncio
from pathlib import Path

from sqlalchemy import bindparam, delete, insert, select

from leafpost.domain.errors import InvalidError
from leafpost.domain.limits import MIB
from leafpost.infra.db import Connection, Database, bound
from leafpost.schema.infra import jobs
from leafpost.schema.transfer import import_chunks

_CHUNK_BYTES = 2 * MIB

_THIS = (import_chunks.c.job_id == bindparam("job_id"), import_chunks.c.position == bindparam("position"))
_INSERT = insert(import_chunks).values(bound("job_id", "position", "data"))
_LOAD = select(import_chunks.c.data).where(*_THIS)
_DELETE = delete(import_chunks).where(*_THIS)
_UNNEEDED = (
    select(import_chunks.c.job_id, import_chunks.c.position)
    .join_from(import_chunks, jobs)
    .where((jobs.c.id == bindparam("job_id")) | jobs.c.finished_at.is_not(None))
)


class UploadLostError(InvalidError):
    code = "UPLOAD_LOST"
    message = "The import was interrupted before its file was stored. Import the file again."


class Uploads:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def keep(self, job_id: int, path: Path) -> None:
        with await asyncio.to_thread(path.open, "rb") as file:
            position = 0
            while data := await asyncio.to_thread(file.read, _CHUNK_BYTES):
                await self._db.write_bulk(_insert, job_id, position, data)
                position += 1

    async def restore(self, job_id: int, size: int, path: Path) -> None:
        with await asyncio.to_thread(path.open, "wb") as file:
            position = 0
            while file.tell() < size:
                data = await self._db.scan(_load, job_id, position)
                if data is None:
                    raise UploadLostError
                await asyncio.to_thread(file.write, data)
                position += 1

    async def free(self, job_id: int) -> None:
        """Also frees what any job left behind that was given up."""
        for row in await self._db.scan(lambda connection: connection.all(_UNNEEDED, job_id=job_id)):
            await self._db.write_bulk(_delete, row.job_id, row.position)
        await self._db.tidy()


def _insert(connection: Connection, job_id: int, position: int, data: bytes) -> None:
    connection.run(_INSERT, job_id=job_id, position=position, data=data)


def _load(connection: Connection, job_id: int, position: int) -> bytes | None:
    data: bytes | None = connection.scalar(_LOAD, job_id=job_id, position=position)
    return data


def _delete(connection: Connection, job_id: int, position: int) -> None:
    connection.run(_DELETE, job_id=job_id, position=position)
