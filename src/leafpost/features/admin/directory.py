"""Every account, a page at a time."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, bindparam, func, select

from leafpost.domain.clock import moment, optional_moment
from leafpost.features.accounts.users import UserNotFoundError, name_key
from leafpost.infra.db import Connection, Database, Row, among
from leafpost.schema.accounts import users
from leafpost.schema.feeds import subscriptions

Status = Literal["active", "banned", "deleting"]
Group = Literal["admins", Status]

IN_STATUS: dict[Status, ColumnElement[bool]] = {
    "active": ~users.c.is_banned,
    "banned": users.c.is_banned & ~users.c.is_being_deleted,
    "deleting": users.c.is_being_deleted,
}

_IS_FOLLOWED = subscriptions.c.feed_id.is_not(None) & subscriptions.c.removed_at.is_(None)
# From the counters, so that no user's articles are counted one by one.
_HOLDINGS = (
    select(subscriptions.c.user_id, func.count().filter(_IS_FOLLOWED), func.sum(subscriptions.c.total))
    .where(among(subscriptions.c.user_id, "ids"))
    .group_by(subscriptions.c.user_id)
)
_ONE = select(users).where(users.c.id == bindparam("user_id"))


class ListedUser(Struct):
    id: int
    username: str
    email: str | None
    is_admin: bool
    status: Status
    created_at: datetime
    last_seen_at: datetime | None
    feeds: int
    articles: int


class UserPage(Struct):
    users: list[ListedUser]
    total: int
    next_after: str | None


class Directory:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def page(self, search: str, only: Group | None, after: str, size: int) -> UserPage:
        """In order of name, from the one past `after`. `search` is any part of a name or an address."""
        wanted: list[ColumnElement[bool]] = []
        if only:
            wanted.append(users.c.is_admin if only == "admins" else IN_STATUS[only])
        if part := name_key(search):
            wanted.append(
                users.c.folded_name.contains(part, autoescape=True)
                | users.c.folded_email.contains(part, autoescape=True)
            )
        return await self._db.scan(_page, wanted, name_key(after), size)

    async def one(self, user_id: int) -> ListedUser:
        found = await self._db.scan(
            lambda connection: _listed(connection, connection.all(_ONE, user_id=user_id))
        )
        if not found:
            raise UserNotFoundError
        return found[0]


def _page(connection: Connection, wanted: list[ColumnElement[bool]], after: str, size: int) -> UserPage:
    query = select(users).where(*wanted, users.c.folded_name > after).order_by(users.c.folded_name)
    rows = connection.all(query.limit(size + 1))
    return UserPage(
        _listed(connection, rows[:size]),
        connection.scalar(select(func.count()).select_from(users).where(*wanted)),
        rows[size - 1].folded_name if len(rows) > size else None,
    )


def _listed(connection: Connection, rows: list[Row]) -> list[ListedUser]:
    holdings = {
        user_id: (feeds, int(articles))
        for user_id, feeds, articles in connection.all(_HOLDINGS, ids=[row.id for row in rows])
    }
    return [
        ListedUser(
            row.id,
            row.username,
            row.email,
            bool(row.is_admin),
            "deleting" if row.is_being_deleted else "banned" if row.is_banned else "active",
            moment(row.created_at),
            optional_moment(row.last_seen_at),
            *holdings.get(row.id, (0, 0)),
        )
        for row in rows
    ]
