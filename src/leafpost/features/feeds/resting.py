"""Overdue feeds that are not to be polled leave the index of due feeds, or each look would walk past them.

A feed rests for a day at most, so one that nothing wakes is late and not lost. Any check wakes it.
"""

from collections.abc import Iterable

from sqlalchemy import Select, bindparam, case, select, update

from leafpost.domain.clock import DAY
from leafpost.features.feeds.pushed import CAN_WAIT
from leafpost.features.feeds.sources import IS_FOLLOWED, IS_OVERDUE, lock_feeds
from leafpost.infra.db import Connection, Database, among
from leafpost.schema.feeds import RESTING, feeds

_CHUNK = 500

_THESE = among(feeds.c.id, "ids")
_HAS_RESTED = select(feeds.c.id).where(feeds.c.rests_until <= bindparam("now"))
_IS_PASSED_OVER = IS_OVERDUE & (CAN_WAIT | ~IS_FOLLOWED)
_PASSED_OVER = select(feeds.c.id).where(_IS_PASSED_OVER)
_WAKE = update(feeds).where(_THESE, RESTING.is_(True)).values(rests_until=None)
# As one true-or-false value, the condition cannot lure the planner away from the ids.
_REST = (
    update(feeds)
    .where(_THESE, _IS_PASSED_OVER.is_(True))
    .values(rests_until=case((CAN_WAIT, feeds.c.checked_at), else_=bindparam("now")) + DAY)
)


def wake_feeds(connection: Connection, feed_ids: Iterable[int]) -> None:
    """For whatever gives a feed a follower without checking it."""
    connection.run(_WAKE, ids=list(feed_ids))


async def review_rests(db: Database, now: int) -> None:
    for query in (_HAS_RESTED, _PASSED_OVER):
        ids = await db.scan(_found, query, now)
        for start in range(0, len(ids), _CHUNK):
            await db.write_bulk(_review, ids[start : start + _CHUNK], now)


def _found(connection: Connection, query: Select[int], now: int) -> list[int]:
    return connection.scalars(query, now=now)


def _review(connection: Connection, ids: list[int], now: int) -> None:
    lock_feeds(connection, ids)
    wake_feeds(connection, ids)
    connection.run(_REST, ids=ids, now=now)
