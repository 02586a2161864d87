"""The views as the database has them."""

from collections.abc import Sequence

from sqlalchemy import bindparam, select

from leafpost.features.accounts.users import view_of
from leafpost.features.modules.modules import stored_modules
from leafpost.features.projection.store import StoredViews
from leafpost.infra.db import Connection, among
from leafpost.schema.accounts import users

_PAGE = 200

_USERS = select(users).where(among(users.c.id, "ids"))
_IDS = select(users.c.id)
_EXISTING = _IDS.where(among(users.c.id, "ids"))
_NEXT = _IDS.where(users.c.id > bindparam("after")).order_by(users.c.id).limit(_PAGE)


def views_of(connection: Connection, user_ids: Sequence[int]) -> dict[int, StoredViews]:
    modules = stored_modules(connection, user_ids)
    rows = connection.all(_USERS, ids=list(user_ids))
    return {row.id: StoredViews(view_of(row), modules[row.id]) for row in rows}


def existing_users(connection: Connection, user_ids: Sequence[int]) -> set[int]:
    return set(connection.scalars(_EXISTING, ids=list(user_ids)))


def users_after(connection: Connection, user_id: int) -> list[int]:
    return connection.scalars(_NEXT, after=user_id)
