"""Read, favourite, and how far someone has read."""

from sqlalchemy import bindparam, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import InvalidError
from leafpost.domain.events import ArticlesMarked, MarkedArticle
from leafpost.domain.protocols import Publisher
from leafpost.features.library.counters import Tally
from leafpost.features.library.loading import OWN_LINKS
from leafpost.features.library.values import ArticleNotFoundError
from leafpost.infra.batch import Batcher
from leafpost.infra.db import Connection, Database, among, bound, lock_users
from leafpost.schema.library import links

_STATES = select(*links.c["id", "subscription_id", "is_read", "is_favorite"]).where(OWN_LINKS)
# One statement for each mark: SQLite rewrites every index that mentions a column being set.
_SET_READ = update(links).where(among(links.c.id, "ids")).values(bound("is_read", "updated_at"))
_SET_FAVORITE = update(links).where(among(links.c.id, "ids")).values(bound("is_favorite", "updated_at"))
_SET_POSITION = update(links).where(links.c.id == bindparam("link_id")).values(bound("position"))


class Marks:
    def __init__(self, db: Database, publisher: Publisher, clock: Clock) -> None:
        self._db = db
        self._publisher = publisher
        self._clock = clock
        self._positions: Batcher[tuple[int, int], float] = Batcher(self._store_positions)

    async def mark(self, user_id: int, ids: list[int], is_read: bool | None, is_favorite: bool | None) -> int:
        """Returns how many of the ids the user has. Stale ones don't stop the rest."""
        if is_read is None and is_favorite is None:
            raise InvalidError(fields={"is_read": "Give is_read, is_favorite or both."})
        return await self._db.write(self._mark, user_id, ids, is_read, is_favorite)

    async def set_position(self, user_id: int, article_id: int, position: float) -> None:
        """Written within a second."""
        if not await self._db.read(
            lambda connection: connection.all(_STATES, user_id=user_id, ids=[article_id])
        ):
            raise ArticleNotFoundError
        self._positions.add((user_id, article_id), position)

    async def close(self) -> None:
        await self._positions.close()

    def _mark(
        self,
        connection: Connection,
        user_id: int,
        ids: list[int],
        is_read: bool | None,
        is_favorite: bool | None,
    ) -> int:
        found, changed = store_marks(connection, user_id, ids, is_read, is_favorite, self._clock())
        if changed:
            self._publisher.publish(connection, user_id, ArticlesMarked(changed))
        return found

    async def _store_positions(self, positions: dict[tuple[int, int], float]) -> None:
        def store(connection: Connection) -> None:
            lock_users(connection, (user_id for user_id, _ in positions))
            connection.run_each(
                _SET_POSITION, [{"link_id": key, "position": at} for (_, key), at in positions.items()]
            )

        await self._db.write(store)


def store_marks(
    connection: Connection,
    user_id: int,
    ids: list[int],
    is_read: bool | None,
    is_favorite: bool | None,
    now: int,
) -> tuple[int, list[MarkedArticle]]:
    """How many of the links were found, and the new state of those that changed."""
    lock_users(connection, (user_id,))
    rows = connection.all(_STATES, user_id=user_id, ids=ids)
    tally, changed, read_ids, favorite_ids = Tally(), [], [], []
    for key, subscription_id, was_read, was_favorite in rows:
        new = MarkedArticle(
            key,
            bool(was_read) if is_read is None else is_read,
            bool(was_favorite) if is_favorite is None else is_favorite,
        )
        if new.is_read != was_read:
            read_ids.append(key)
        if new.is_favorite != was_favorite:
            favorite_ids.append(key)
        if new.is_read != was_read or new.is_favorite != was_favorite:
            tally.remove(subscription_id, was_read, was_favorite)
            tally.add(subscription_id, new.is_read, new.is_favorite)
            changed.append(new)
    if read_ids:
        connection.run(_SET_READ, ids=read_ids, is_read=is_read, updated_at=now)
    if favorite_ids:
        connection.run(_SET_FAVORITE, ids=favorite_ids, is_favorite=is_favorite, updated_at=now)
    tally.store(connection)
    return len(rows), changed
