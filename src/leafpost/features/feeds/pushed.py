"""What it means for a feed that a hub pushes its items: it is polled only daily."""

from sqlalchemy import and_, bindparam, update

from leafpost.domain.clock import DAY
from leafpost.infra.db import Connection, Row, among, bound
from leafpost.schema.feeds import feeds

# `next_check_at` keeps to the usual schedule, so that it holds again as soon as the pushing ends.
CAN_WAIT = and_(feeds.c.is_pushed, feeds.c.error_count == 0, feeds.c.checked_at + DAY > bindparam("now"))

_MARK = update(feeds).where(among(feeds.c.id, "ids")).values(rests_until=None, **bound("is_pushed"))


def next_check_at(feed: Row) -> int:
    can_wait = feed.is_pushed and not feed.error_count
    return int(max(feed.next_check_at, feed.checked_at + DAY) if can_wait else feed.next_check_at)


def mark_pushed(connection: Connection, feed_ids: list[int], is_pushed: bool) -> None:
    """The feeds must be locked."""
    connection.run(_MARK, ids=feed_ids, is_pushed=is_pushed)
