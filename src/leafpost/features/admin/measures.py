"""Figures that the processes store together, so that reading them is cheap and the same everywhere."""

from collections import defaultdict

from sqlalchemy import bindparam, func, select

from leafpost.features.admin.directory import IN_STATUS
from leafpost.infra.db import Connection, Database, bound, upsert
from leafpost.infra.meter import Counts
from leafpost.schema.accounts import users
from leafpost.schema.admin import measures
from leafpost.schema.feeds import feeds

# By name, then by labels.
Measures = defaultdict[str, dict[str, float]]

_ADD, _SET = (
    upsert(
        lambda insert, value=value: (  # type: ignore[misc]
            insert(measures)
            .values(bound("name", "labels", "value"))
            .on_conflict_do_update(index_elements=["name", "labels"], set_={"value": value})
        )
    )
    for value in (measures.c.value + bindparam("value"), bindparam("value"))
)
_ALL = select(measures).order_by(measures.c.name, measures.c.labels)
_USERS = select(*(func.count().filter(is_in).label(name) for name, is_in in IN_STATUS.items())).select_from(
    users
)
_FEEDS = select(func.count()).select_from(feeds)


def add_counts(connection: Connection, counts: Counts) -> None:
    connection.run_each(_ADD, _rows(counts))


def load_measures(connection: Connection) -> Measures:
    found: Measures = defaultdict(dict)
    for name, labels, value in connection.all(_ALL):
        found[name][labels] = value
    return found


async def take_census(db: Database) -> None:
    """The worker counts the large tables now and then, so that a scrape never has to."""
    counts = await db.scan(_census)
    await db.write_bulk(lambda connection: connection.run_each(_SET, _rows(counts)))


def _census(connection: Connection) -> Counts:
    (by_status,) = connection.all(_USERS)
    counts: Counts = {("users", status): count for status, count in by_status._asdict().items()}
    return counts | {("feeds", ""): connection.scalar(_FEEDS)}


def _rows(counts: Counts) -> list[dict[str, object]]:
    """In one order for all processes, or two would deadlock."""
    return [
        {"name": name, "labels": labels, "value": value} for (name, labels), value in sorted(counts.items())
    ]
