from collections.abc import Iterable

from sqlalchemy import select

from leafpost.infra.db.connection import Connection
from leafpost.infra.db.statements import among
from leafpost.schema.accounts import users

_LOCK = (
    select(users.c.id).where(among(users.c.id, "ids")).order_by(users.c.id).with_for_update(key_share=True)
)


def lock_users(connection: Connection, user_ids: Iterable[int]) -> None:
    """Call before changing users' links, counters or events, and before drawing an id for them.

    On PostgreSQL ids are not committed in the order in which they were drawn, so without the lock a
    client that syncs by id would miss items. SQLite has one writer and needs none.
    """
    if connection.dialect == "postgresql" and (missing := set(user_ids) - connection.locked_users):
        connection.run_each(_LOCK, [{"ids": list(missing)}])
        connection.locked_users |= missing
