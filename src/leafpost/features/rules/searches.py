"""Searches that are kept under a name. One that looks in a feed, a folder or a label goes when that does."""

from typing import Any

from sqlalchemy import bindparam, delete, func, insert, select, update

from leafpost.domain.errors import ConflictError, NotFoundError
from leafpost.domain.limits import SAVED_SEARCHES
from leafpost.domain.names import clean_name, sort_key
from leafpost.domain.protocols import Publisher
from leafpost.features.library.selection import resolve
from leafpost.features.library.values import Filter, SearchOrder, Selection
from leafpost.features.rules.announcing import announce_searches
from leafpost.features.rules.values import SavedSearch
from leafpost.formats.search.query import MOST_CHARACTERS, parse_query
from leafpost.infra.db import Connection, Database, Row, lock_users
from leafpost.schema.feeds import categories, feeds, subscriptions
from leafpost.schema.library import labels
from leafpost.schema.rules import saved_searches as searches

_OWN = searches.c.user_id == bindparam("owner_id")
_THIS = _OWN & (searches.c.id == bindparam("search_id"))
_OF_USER = (
    select(
        searches, feeds.c.url.label("feed"), categories.c.name.label("folder"), labels.c.name.label("label")
    )
    .outerjoin_from(searches, subscriptions, subscriptions.c.id == searches.c.subscription_id)
    .outerjoin(feeds, feeds.c.id == subscriptions.c.feed_id)
    .outerjoin(categories, categories.c.id == searches.c.category_id)
    .outerjoin(labels, labels.c.id == searches.c.label_id)
    # It is back if unsubscribing is undone.
    .where(_OWN, subscriptions.c.removed_at.is_(None))
    .order_by(searches.c.id)
)
_ONE = _OF_USER.where(_THIS)
_COUNT = select(func.count()).select_from(_OF_USER.subquery())
_DELETE = delete(searches).where(_THIS)


class SearchNotFoundError(NotFoundError):
    code = "SEARCH_NOT_FOUND"
    message = "There is no such saved search."


class TooManySearchesError(ConflictError):
    code = "TOO_MANY_SEARCHES"
    message = f"You can keep at most {SAVED_SEARCHES} searches."


class SavedSearches:
    def __init__(self, db: Database, publisher: Publisher) -> None:
        self._db = db
        self._publisher = publisher

    async def of_user(self, user_id: int) -> list[SavedSearch]:
        return [_search(row) for row in await self._db.read(search_rows, user_id)]

    async def create(
        self, user_id: int, name: str | None, q: str, selection: Selection, order: SearchOrder
    ) -> SavedSearch:
        def create(connection: Connection) -> SavedSearch:
            search_id = add_search(connection, user_id, name, q, selection, order)
            announce_searches(connection, self._publisher, user_id, [search_id])
            return _load(connection, user_id, search_id)

        return await self._db.write(create)

    async def edit(
        self,
        user_id: int,
        search_id: int,
        name: str | None,
        q: str | None,
        state: Filter | None,
        order: SearchOrder | None,
    ) -> SavedSearch:
        values = _checked(name, q, state, order)

        def edit(connection: Connection) -> SavedSearch:
            lock_users(connection, (user_id,))
            if values:
                change = update(searches).where(_THIS).values(values)
                connection.run(change, owner_id=user_id, search_id=search_id)
                announce_searches(connection, self._publisher, user_id, [search_id])
            return _load(connection, user_id, search_id)

        return await self._db.write(edit)

    async def delete(self, user_id: int, search_id: int) -> None:
        def remove(connection: Connection) -> None:
            lock_users(connection, (user_id,))
            if not connection.run(_DELETE, owner_id=user_id, search_id=search_id):
                raise SearchNotFoundError
            announce_searches(connection, self._publisher, user_id, [search_id])

        await self._db.write(remove)


def search_rows(connection: Connection, user_id: int) -> list[Row]:
    """In order of name, with `feed` (its address), `folder` and `label`."""
    return sorted(connection.all(_OF_USER, owner_id=user_id), key=lambda row: sort_key(row.name))


def add_search(
    connection: Connection, user_id: int, name: str | None, q: str, selection: Selection, order: SearchOrder
) -> int:
    """Without a name, it is called what it looks for."""
    values = _checked(q if name is None else name, q, selection.filter, order)
    lock_users(connection, (user_id,))
    resolve(connection, user_id, selection)
    if connection.scalar(_COUNT, owner_id=user_id) >= SAVED_SEARCHES:
        raise TooManySearchesError
    new = insert(searches).values(
        user_id=user_id,
        subscription_id=selection.feed_id,
        category_id=selection.category_id,
        label_id=selection.label_id,
        **values,
    )
    return int(connection.scalar(new.returning(searches.c.id)))


def _checked(
    name: str | None, q: str | None, state: Filter | None, order: SearchOrder | None
) -> dict[str, Any]:
    if q is not None:
        parse_query(q)
        q = clean_name(q, "q", MOST_CHARACTERS)
    values = {"name": None if name is None else clean_name(name), "q": q, "state": state, "sort": order}
    return {column: value for column, value in values.items() if value is not None}


def _load(connection: Connection, user_id: int, search_id: int) -> SavedSearch:
    row = connection.first(_ONE, owner_id=user_id, search_id=search_id)
    if row is None:
        raise SearchNotFoundError
    return _search(row)


def _search(row: Row) -> SavedSearch:
    return SavedSearch(
        row.id, row.name, row.q, row.state, row.sort, row.subscription_id, row.category_id, row.label_id
    )
