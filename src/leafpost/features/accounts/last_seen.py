"""When each user last came. It outlasts their tokens."""

from sqlalchemy import bindparam, update

from leafpost.infra.db import Connection
from leafpost.schema.accounts import users

_STORE = update(users).where(users.c.id == bindparam("user_id")).values(last_seen_at=bindparam("at"))


def store_last_seen(connection: Connection, times: dict[int, int]) -> None:
    connection.run_each(_STORE, [{"user_id": user_id, "at": at} for user_id, at in sorted(times.items())])
