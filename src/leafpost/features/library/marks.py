"""Read, favourite, saved and archived, and how far someone has read."""

from collections import Counter, defaultdict

from msgspec import Struct, structs
from sqlalchemy import bindparam, select, update

from leafpost.domain.events import ArticleMarks, MarkedArticle
from leafpost.features.library.counters import Tally
from leafpost.features.library.labelling import note_reading
from leafpost.features.library.loading import OWN_LINKS, check_link
from leafpost.features.library.values import ArticleNotFoundError
from leafpost.infra.batch import Batcher
from leafpost.infra.db import Connection, Database, Row, among, bound, lock_users
from leafpost.schema.library import links

_MARKS = ("is_read", "is_favorite", "saved_at", "archived_at")
_STATES = select(
    *links.c["id", "subscription_id", "is_labelled", "is_read", "is_favorite"],
    *(at.is_not(None).label(at.name) for at in links.c["saved_at", "archived_at"]),
).where(OWN_LINKS)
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
    changed: list[ArticleMarks]
    newly_saved: list[int]

    @property
    def changed_ids(self) -> list[int]:
        return [key for alike in self.changed for key in alike.ids]

    @property
    def articles(self) -> list[MarkedArticle]:
        groups = map(structs.astuple, self.changed)
        return [MarkedArticle(key, *marks) for ids, *marks in groups for key in ids]


def store_marks(connection: Connection, user_id: int, ids: list[int], marks: Marks, now: int) -> Marked:
    """Stale ids, and other users', are passed over."""
    lock_users(connection, (user_id,))
    by_state: defaultdict[tuple[bool, ...], list[Row]] = defaultdict(list)
    for row in connection.all(_STATES, user_id=user_id, ids=ids):
        by_state[row[-len(_MARKS) :]].append(row)
    tally, marked = Tally(), Marked([], [], [])
    by_value: defaultdict[tuple[str, bool], list[int]] = defaultdict(list)
    for state, rows in by_state.items():
        was, link_ids = tuple(map(bool, state)), [row.id for row in rows]
        marked.found += link_ids
        if (new := _after(was, marks)) == was:
            continue
        marked.changed.append(ArticleMarks(link_ids, *new))
        for mark, before, after in zip(_MARKS, was, new, strict=True):
            if before != after:
                by_value[mark, after] += link_ids
        for subscription_id, count in Counter([row.subscription_id for row in rows]).items():
            tally.remove(subscription_id, was[0], was[1], count)
            tally.add(subscription_id, new[0], new[1], count)
        if new[0] != was[0]:
            note_reading(connection, [row.id for row in rows if row.is_labelled], new[0])
    for (mark, is_set), link_ids in by_value.items():
        value = (now if is_set else None) if mark.endswith("_at") else is_set
        connection.run_each(_SET[mark], [{"ids": link_ids, "updated_at": now, mark: value}])
    tally.store(connection)
    marked.newly_saved = by_value["saved_at", True]
    return marked


def marks_of(row: Row) -> tuple[bool, bool, bool, bool]:
    return bool(row.is_read), bool(row.is_favorite), row.saved_at is not None, row.archived_at is not None


def _after(was: tuple[bool, ...], marks: Marks) -> tuple[bool, bool, bool, bool]:
    """Archiving saves, and un-saving takes out of the archive."""
    is_saved = (was[2] or bool(marks.is_archived)) if marks.is_saved is None else marks.is_saved
    return (
        was[0] if marks.is_read is None else marks.is_read,
        was[1] if marks.is_favorite is None else marks.is_favorite,
        is_saved,
        is_saved and (was[3] if marks.is_archived is None else marks.is_archived),
    )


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
