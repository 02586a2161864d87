"""Folders. The API calls them categories."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import bindparam, delete, insert, select, update

from leafpost.domain.clock import Clock, moment
from leafpost.domain.events import CategoryState, FeedsChanged
from leafpost.domain.names import clean_name, folded, sort_key
from leafpost.domain.protocols import Publisher
from leafpost.features.feeds.announcing import announce_feeds
from leafpost.features.feeds.errors import CategoryExistsError
from leafpost.features.library.settling import Settling
from leafpost.features.library.values import CategoryNotFoundError
from leafpost.infra.db import Connection, Database, DuplicateError, Row, Statement, bound, lock_users
from leafpost.infra.jobs import Run
from leafpost.schema.feeds import categories, subscriptions

_OF_USER = select(categories).where(categories.c.user_id == bindparam("user_id"))
_NAMED = _OF_USER.where(categories.c.folded_name == bindparam("folded_name"))
_THIS = (categories.c.id == bindparam("category_id")) & (categories.c.user_id == bindparam("owner_id"))
_NAME = {**bound("name", "folded_name"), "updated_at": bindparam("now")}
_INSERT = (
    insert(categories)
    .values(user_id=bindparam("owner_id"), created_at=bindparam("now"), **_NAME)
    .returning(categories)
)
_RENAME = update(categories).where(_THIS).values(_NAME).returning(categories)
_DELETE = delete(categories).where(_THIS)
_MEMBERS = select(subscriptions.c.id).where(subscriptions.c.category_id == bindparam("category_id"))


class Category(Struct):
    id: int
    name: str
    created_at: datetime
    updated_at: datetime


class Categories:
    def __init__(self, db: Database, settling: Settling, publisher: Publisher, clock: Clock) -> None:
        self._db = db
        self._settling = settling
        self._publisher = publisher
        self._clock = clock

    async def of_user(self, user_id: int) -> list[Category]:
        rows = await self._db.read(lambda connection: connection.all(_OF_USER, user_id=user_id))
        return sorted(map(_category, rows), key=lambda category: sort_key(category.name))

    async def create(self, user_id: int, name: str) -> Category:
        return await self._db.write(self._store, _INSERT, user_id, None, clean_name(name))

    async def rename(self, user_id: int, category_id: int, name: str) -> Category:
        return await self._db.write(self._store, _RENAME, user_id, category_id, clean_name(name))

    async def delete(self, user_id: int, category_id: int) -> None:
        """Its feeds stay, in no category."""

        def remove(connection: Connection) -> Run | None:
            lock_users(connection, (user_id,))
            members = connection.scalars(_MEMBERS, category_id=category_id)
            if not connection.run(_DELETE, owner_id=user_id, category_id=category_id):
                raise CategoryNotFoundError
            announce_feeds(connection, self._publisher, user_id, members)
            self._publisher.publish(connection, user_id, FeedsChanged(deleted_categories=[category_id]))
            return self._settling.record(connection, user_id, members)

        await self._settling.complete(await self._db.write(remove))

    async def named(self, user_id: int, name: str) -> int:
        """The id of the category with this name, which is created if it is new."""
        return (await self._db.write(self.ensure, user_id, name))[0]

    def ensure(self, connection: Connection, user_id: int, typed: str) -> tuple[int, bool]:
        """The id of the category with this name, and whether it had to be created."""
        name = clean_name(typed)
        lock_users(connection, (user_id,))
        if row := connection.first(_NAMED, user_id=user_id, folded_name=folded(name)):
            return row.id, False
        return self._store(connection, _INSERT, user_id, None, name).id, True

    def _store(
        self, connection: Connection, statement: Statement, user_id: int, category_id: int | None, name: str
    ) -> Category:
        lock_users(connection, (user_id,))
        values = {"name": name, "folded_name": folded(name), "now": self._clock()}
        try:
            row = connection.first(statement, owner_id=user_id, category_id=category_id, **values)
        except DuplicateError as error:  # The unique index decides: looking first would race.
            raise CategoryExistsError from error
        if row is None:
            raise CategoryNotFoundError
        self._publisher.publish(
            connection, user_id, FeedsChanged(categories=[CategoryState(row.id, row.name)])
        )
        return _category(row)


def _category(row: Row) -> Category:
    return Category(row.id, row.name, moment(row.created_at), moment(row.updated_at))
