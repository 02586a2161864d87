"""Keys that every process of an instance shares. They sign, and guard no stored secret."""

import secrets
from collections.abc import Callable

from sqlalchemy import bindparam, delete, select

from leafpost.domain.protocols import Packer
from leafpost.infra.db import Connection, Database, bound, upsert
from leafpost.schema.infra import signing_keys

_KEY_BYTES = 32

_THIS = signing_keys.c.purpose == bindparam("purpose")
_KEY = select(signing_keys.c.key).where(_THIS)
_CREATE = upsert(lambda insert: insert(signing_keys).values(bound("purpose", "key")).on_conflict_do_nothing())
_FORGET = delete(signing_keys).where(_THIS)


async def signing_key(db: Database, purpose: str) -> bytes:
    return await _stored(db, purpose, lambda: secrets.token_bytes(_KEY_BYTES))


async def sealed_signing_key(db: Database, packer: Packer, purpose: str) -> bytes:
    """For a key that speaks for this instance to others, which a copy of the database must not give away."""
    context = f"signing_keys/{purpose}"
    sealed = await _stored(db, purpose, lambda: packer.pack(secrets.token_bytes(_KEY_BYTES), context))
    return packer.unpack(sealed, context)


def forget_signing_key(connection: Connection, purpose: str) -> None:
    connection.run(_FORGET, purpose=purpose)


async def _stored(db: Database, purpose: str, make: Callable[[], bytes]) -> bytes:
    def find(connection: Connection) -> bytes:
        return connection.scalar(_KEY, purpose=purpose) or b""

    def create(connection: Connection, key: bytes) -> bytes:
        connection.run(_CREATE, purpose=purpose, key=key)
        return find(connection)

    return await db.read(find) or await db.write(create, make())
