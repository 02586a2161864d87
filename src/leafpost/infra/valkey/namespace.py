"""What keeps instances apart on one Valkey."""

from sqlalchemy import BigInteger, cast, func, select

from leafpost.infra.crypto import Signer
from leafpost.infra.db import Database
from leafpost.infra.signing_keys import signing_key
from leafpost.schema.accounts import users

# A restore leaves this key behind, so the restored instance starts with keys of its own.
VALKEY_KEY = "valkey"

_PLACE = select(func.current_database(), cast(func.to_regclass(users.name), BigInteger))


async def instance_signer(db: Database) -> Signer:
    """The same on all nodes of one database, and another for every other database."""
    key = await signing_key(db, VALKEY_KEY)
    if db.dialect == "postgresql":
        # A copy made with PostgreSQL's own tools has our key too, but another name or renumbered tables.
        ((name, table_number),) = await db.read(lambda connection: connection.all(_PLACE))
        key += f"{name}/{table_number}".encode()
    return Signer(key)
