"""Read, favourite, saved and archived, and how far someone has read."""

from msgspec import Struct
from sqlalchemy import bindparam, select, update

from leafpost.domain.events import MarkedArticle
from leafpost.features.library.counters import Tally
from leafpost.features.library.loading import OWN_LINKS, check_link
from leafpost.features.library.values import ArticleNotFoundError
from leafpost.infra.batch import Batcher
from leafpost.infra.db import Connection, Database, Row, among, bound, lock_users
from leafpost.schema.library import links

_MARKS = ("is_read", "is_favorite", "saved_at", "archived_at")
_STATES = select(*links.c["id", "subscription_id"], *links.c[_MARKS]).where(OWN_LINKS)
# One statement for each mark: SQLite rewrites every index that mentions a column being set.
_SET = {
    mark: update(links).where(among(links.c.id, "ids")).values(bound(mark, "updated_at")) for mark in _MARKS
}
_SET_POSITION = update(links).where(links.c.id == bindparam("link_id")).values(bound("position"))


class Marks(Struct, frozen=True):
    """What to set. None leaves a mark as it is."""

    is_read: bool | None = None
    is_favorite: bool | None = None
    is_saved: bool | None = None
    is_archived: bool | None = None


class Marked(Struct):
    found: list[int]
    changed: list[MarkedArticle]
    newly_saved: list[int]


def store_marks(connection: Connection, user_id: int, ids: list[int], marks: Marks, now: int) -> Marked:
    """Stale ids, and other users', are passed over."""
    lock_users(connection, (user_id,))
    rows = connection.all(_STATES, user_id=user_id, ids=ids)
    tally, changed = Tally(), []
    by_value: dict[tuple[str, bool], list[int]] = {}
    for row in rows:
        was = marks_of(row)
        new = _after(was, marks)
        if new != was:
            for mark, before, after in zip(_MARKS, was, new, strict=True):
                if before != after:
                    by_value.setdefault((mark, after), []).append(row.id)
            _count(tally, row, *new[:2])
            changed.append(MarkedArticle(row.id, *new))
    for (mark, is_set), link_ids in by_value.items():
        value = (now if is_set else None) if mark.endswith("_at") else is_set
        connection.run(_SET[mark], ids=link_ids, updated_at=now, **{mark: value})
    tally.store(connection)
    return Marked([row.id for row in rows], changed, by_value.get(("saved_at", True), []))


def marks_of(row: Row) -> tuple[bool, bool, bool, bool]:
    return bool(row.is_read), bool(row.is_favorite), row.saved_at is not None, row.archived_at is not None


def _after(was: tuple[bool, bool, bool, bool], marks: Marks) -> tuple[bool, bool, bool, bool]:
    """Archiving saves, and un-saving takes out of the archive."""
    is_saved = (was[2] or bool(marks.is_archived)) if marks.is_saved is None else marks.is_saved
    return (
        was[0] if marks.is_read is None else marks.is_read,
        was[1] if marks.is_favorite is None else marks.is_favorite,
        is_saved,
        is_saved and (was[3] if marks.is_archived is None else marks.is_archived),
    )


def _count(tally: Tally, row: Row, is_read: bool, is_favorite: bool) -> None:
    tally.remove(row.subscription_id, row.is_read, row.is_favorite)
    tally.add(row.subscription_id, is_read, is_favorite)


class Positions:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._waiting: Batcher[tuple[int, int], float] = Batcher(self._store)

    async def set(self, user_id: int, article_id: int, position: float) -> None:
        """Written within a second."""
        await self._db.read(check_link, user_id, article_id)
        self._waiting.add((user_id, article_id), position)

    async def store_now(
        self, user_id: int, article_id: int, position: float | None, anchor: int | None
    ) -> None:
        given = {"position": position, "position_anchor": anchor}
        change = (
            update(links)
            .where(OWN_LINKS)
            .values({name: value for name, value in given.items() if value is not None})
        )

        def store(connection: Connection) -> None:
            lock_users(connection, (user_id,))
            if not connection.run(change, user_id=user_id, ids=[article_id]):
                raise ArticleNotFoundError

        await self._waiting.flush()  # Or an older position would follow this one.
        await self._db.write(store)

    async def flush(self) -> None:
        await self._waiting.flush()

    async def close(self) -> None:
        await self._waiting.close()

    async def _store(self, positions: dict[tuple[int, int], float]) -> None:
        def store(connection: Connection) -> None:
            lock_users(connection, (user_id for user_id, _ in positions))
            connection.run_each(
                _SET_POSITION, [{"link_id": key, "position": at} for (_, key), at in positions.items()]
            )

        await self._db.write(store)
