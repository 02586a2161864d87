"""The table of events."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import bindparam, case, delete, func, insert, select, update

from leafpost.domain.events import StoredEvent
from leafpost.infra.db import Connection, Row, among, bound
from leafpost.schema.infra import events

BATCH = 1_000

_INSERT = insert(events).values(bound("user_id", "subject", "payload", "created_at")).returning(events.c.id)
_AFTER = events.c.id > bindparam("after")
_BETWEEN = _AFTER & (events.c.id <= bindparam("up_to"))
_IS_USERS = events.c.user_id == bindparam("user_id")
_EVENTS = select(events.c.id, events.c.user_id, events.c.subject, events.c.payload).order_by(events.c.id)
_BY_ID = _EVENTS.where(among(events.c.id, "ids"))
_UNLESS_BARE = case((among(events.c.subject, "bare"), "{}"), else_=events.c.payload).label("payload")
_OF_USER = (
    select(*events.c["id", "user_id", "subject"], _UNLESS_BARE)
    .where(_AFTER, _IS_USERS)
    .order_by(events.c.id)
    .limit(BATCH)
)
_ROWS_BETWEEN = select(events).where(_BETWEEN).order_by(events.c.id).limit(BATCH)
_COUNT_BETWEEN = select(func.count()).where(_BETWEEN)
_IDS_AFTER = select(events.c.id).where(_AFTER).order_by(events.c.id).limit(BATCH)
_NEWEST = select(func.coalesce(func.max(events.c.id), 0))
_NEWEST_OF_USER = select(func.max(events.c.id)).where(_AFTER, _IS_USERS)
_OLDEST = select(func.coalesce(func.min(events.c.id), 0))
_FIRST_ROWS = select(events.c.id, events.c.created_at).order_by(events.c.id).limit(BATCH)
_DELETE = delete(events).where(among(events.c.id, "ids"))


def add(
    connection: Connection,
    user_id: int,
    subject: str,
    payload: str,
    now: int,
    after_commit: Callable[[StoredEvent], None],
) -> None:
    def with_id(event_id: int) -> None:
        connection.after_commit.append(
            partial(after_commit, StoredEvent(event_id, user_id, subject, payload))
        )

    row = {"user_id": user_id, "subject": subject, "payload": payload, "created_at": now}
    connection.insert_soon(_INSERT, row, with_id)


def oldest_id(connection: Connection) -> int:
    return int(connection.scalar(_OLDEST))


def newest_id(connection: Connection) -> int:
    return int(connection.scalar(_NEWEST))


def newest_id_of(connection: Connection, user_id: int, after: int) -> int:
    return int(connection.scalar(_NEWEST_OF_USER, user_id=user_id, after=after) or after)


def count_between(connection: Connection, after: int, up_to: int) -> int:
    return int(connection.scalar(_COUNT_BETWEEN, after=after, up_to=up_to))


def next_ids(connection: Connection, after: int) -> list[int]:
    return connection.scalars(_IDS_AFTER, after=after)


def next_rows(connection: Connection, after: int, up_to: int) -> list[Row]:
    return connection.all(_ROWS_BETWEEN, after=after, up_to=up_to)


def next_of_user(connection: Connection, user_id: int, after: int, bare: list[str]) -> list[StoredEvent]:
    return [StoredEvent(*row) for row in connection.all(_OF_USER, user_id=user_id, after=after, bare=bare)]


def with_ids(connection: Connection, ids: list[int]) -> list[StoredEvent]:
    return [StoredEvent(*row) for row in connection.all(_BY_ID, ids=ids)]


def forget_some(connection: Connection, before: int, up_to: int) -> int:
    # The newest row always stays: SQLite draws the next id from it.
    rows = connection.all(_FIRST_ROWS)[:-1]
    return connection.run(
        _DELETE, ids=[row.id for row in rows if row.created_at < before and row.id <= up_to]
    )


def forget_events_of(connection: Connection, user_id: int) -> None:
    """The rows stay, empty and nobody's, or SQLite could draw their ids again."""
    connection.run(
        update(events).where(events.c.user_id == user_id).values(user_id=0, subject="", payload="")
    )
