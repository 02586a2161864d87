"""Kept files, in the database under the hash of their content: one backup holds everything."""

import hashlib

from msgspec import Struct
from sqlalchemy import bindparam, delete, exists, select

from leafpost.domain.clock import DAY
from leafpost.infra.db import Connection, Database, among, bound, upsert
from leafpost.schema import metadata
from leafpost.schema.infra import media


class File(Struct, frozen=True):
    content_type: str
    data: bytes


_STORE = upsert(
    lambda insert: (
        insert(media)
        .values(bound("hash", "content_type", "stored_at", "data"))
        .on_conflict_do_update(index_elements=["hash"], set_={"stored_at": bindparam("stored_at")})
    )
)
_LOAD = select(media.c.content_type, media.c.data).where(media.c.hash == bindparam("hash"))
_IS_UNUSED = [
    ~exists().where(key.parent == media.c.hash)
    for table in metadata.tables.values()
    for key in table.foreign_keys
    if key.references(media)
]
_IS_OLD = media.c.stored_at < bindparam("before")
_UNUSED = select(media.c.hash).where(_IS_OLD, *_IS_UNUSED)
_DELETE = delete(media).where(among(media.c.hash, "hashes"), _IS_OLD, *_IS_UNUSED)


def hash_of(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def store_file(connection: Connection, file: File, now: int) -> str:
    """Returns the hash. A file stays for as long as a foreign key points to it."""
    digest = hash_of(file.data)
    connection.run(_STORE, hash=digest, content_type=file.content_type, stored_at=now, data=file.data)
    return digest


def load_file(connection: Connection, digest: str) -> File | None:
    row = connection.first(_LOAD, hash=digest)
    return File(row.content_type, row.data) if row else None


async def remove_unused_files(db: Database, now: int) -> None:
    unused = await db.scan(lambda connection: connection.scalars(_UNUSED, before=now - DAY))
    await remove_if_unused(db, unused, now - DAY)


async def remove_if_unused(db: Database, hashes: list[str], stored_before: int) -> None:
    for start in range(0, len(hashes), 20):
        await db.write_bulk(_remove, hashes[start : start + 20], stored_before)


def _remove(connection: Connection, hashes: list[str], before: int) -> None:
    connection.run(_DELETE, hashes=hashes, before=before)
