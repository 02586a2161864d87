"""Keys that every process of an instance shares. They sign addresses, and guard no stored secret."""

import secrets

from sqlalchemy import bindparam, select

from leafpost.infra.db import Connection, Database, bound, upsert
from leafpost.schema.infra import signing_keys

_KEY = select(signing_keys.c.key).where(signing_keys.c.purpose == bindparam("purpose"))
_CREATE = upsert(lambda insert: insert(signing_keys).values(bound("purpose", "key")).on_conflict_do_nothing())


async def signing_key(db: Database, purpose: str) -> bytes:
    def find(connection: Connection) -> bytes:
        return connection.scalar(_KEY, purpose=purpose) or b""

    def create(connection: Connection) -> bytes:
        connection.run(_CREATE, purpose=purpose, key=secrets.token_bytes(32))
        return find(connection)

    return await db.read(find) or await db.write(create)
