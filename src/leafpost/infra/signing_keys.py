"""Keys that every process of an instance shares. They sign, and guard no stored secret."""

import secrets
from collections.abc import Callable

from sqlalchemy import Table, delete, select

from leafpost.domain.protocols import Packer
from leafpost.infra.db import Connection, Database, upsert
from leafpost.schema.infra import signing_keys
from leafpost.schema.keys import sealed_signing_keys

_KEY_BYTES = 32


async def signing_key(db: Database, purpose: str) -> bytes:
    return await _stored(db, signing_keys, purpose, lambda _, key: key)


async def sealed_signing_key(db: Database, packer: Packer, purpose: str) -> bytes:
    """For a key that speaks for this instance to others, which a copy of the database must not give away."""
    column = sealed_signing_keys.c.key
    sealed = await _stored(
        db,
        sealed_signing_keys,
        purpose,
        lambda connection, key: packer.pack(connection, column, purpose, key),
    )
    return packer.unpack(column, purpose, sealed)


def forget_signing_key(connection: Connection, purpose: str) -> None:
    for table in (signing_keys, sealed_signing_keys):
        connection.run(delete(table).where(table.c.purpose == purpose))


async def _stored(
    db: Database, table: Table, purpose: str, wrap: Callable[[Connection, bytes], bytes]
) -> bytes:
    def find(connection: Connection) -> bytes:
        return connection.scalar(select(table.c.key).where(table.c.purpose == purpose)) or b""

    def create(connection: Connection) -> bytes:
        key = wrap(connection, secrets.token_bytes(_KEY_BYTES))
        connection.run(
            upsert(lambda insert: insert(table).values(purpose=purpose, key=key).on_conflict_do_nothing())
        )
        return find(connection)

    return await db.read(find) or await db.write(create)
