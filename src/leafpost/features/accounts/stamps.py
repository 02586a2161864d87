"""The fingerprint of a user's modules. It is in their row, which every request reads to sign in."""

from sqlalchemy import bindparam, update

from leafpost.infra.db import Connection, bound
from leafpost.schema.accounts import users

_STORE = update(users).where(users.c.id == bindparam("user_id")).values(bound("modules_stamp"))


def store_modules_stamp(connection: Connection, user_id: int, stamp: int) -> None:
    connection.run(_STORE, user_id=user_id, modules_stamp=stamp)
