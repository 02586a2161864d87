"""What the library keeps twice for speed: how to find a wrong copy, and how to make it again."""

from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Table, and_, case, exists, func, or_, select, update

from leafpost.features.library.settling import SETTLE
from leafpost.infra.db import Connection, Row, among, lock_users
from leafpost.schema.feeds import subscriptions
from leafpost.schema.highlights import highlights
from leafpost.schema.infra import jobs
from leafpost.schema.library import FAVORITE, UNREAD, VISIBLE, link_labels, links


class Derived(NamedTuple):
    what: str
    table: Table
    key: ColumnElement[int]
    owner: ColumnElement[int]
    truths: dict[str, ColumnElement[Any]]

    def find_wrong(self, connection: Connection) -> list[Row]:
        """Keys and their users. One statement, so that a write meanwhile raises no false alarm."""
        return connection.all(select(self.key, self.owner).where(self._is_wrong).distinct())

    def repair(self, connection: Connection, wrong: list[Row]) -> None:
        lock_users(connection, (user_id for _, user_id in wrong))
        change = update(self.table).where(among(self.key, "keys"), self._is_wrong).values(self.truths)
        connection.run(change, keys=[key for key, _ in wrong])

    @property
    def _is_wrong(self) -> ColumnElement[bool]:
        return or_(*(self.table.c[name].is_distinct_from(truth) for name, truth in self.truths.items()))


def _counted(*conditions: ColumnElement[bool]) -> ColumnElement[int]:
    return select(func.count()).where(*conditions).scalar_subquery()


def _of_subscription(value: ColumnElement[Any]) -> ColumnElement[Any]:
    return select(value).where(subscriptions.c.id == links.c.subscription_id).scalar_subquery()


def _of_link(value: ColumnElement[Any]) -> ColumnElement[Any]:
    return select(value).where(links.c.id == link_labels.c.link_id).scalar_subquery()


def _once_settled(column: ColumnElement[Any], truth: ColumnElement[Any]) -> ColumnElement[Any]:
    """While a job is taking a user's links after their subscriptions, the links may lag."""
    is_settling = exists().where(
        jobs.c.user_id == links.c.user_id, jobs.c.kind == SETTLE, jobs.c.status == "running"
    )
    return case((column.is_not_distinct_from(truth) | is_settling, column), else_=truth)


_IS_FOLLOWED = subscriptions.c.removed_at.is_(None)
_ITS_LINKS = links.c.subscription_id == subscriptions.c.id

# In this order, since the counters leave out hidden links.
DERIVED = (
    Derived(
        "articles",
        links,
        links.c.id,
        links.c.user_id,
        {
            "category_id": _once_settled(
                links.c.category_id, _of_subscription(case((_IS_FOLLOWED, subscriptions.c.category_id)))
            ),
            "is_hidden": _once_settled(
                links.c.is_hidden, and_(links.c.is_hidden, _of_subscription(~_IS_FOLLOWED))
            ),
            "is_labelled": exists().where(link_labels.c.link_id == links.c.id),
            "highlight_count": _counted(highlights.c.link_id == links.c.id),
        },
    ),
    Derived(
        "labelled articles",
        link_labels,
        link_labels.c.link_id,
        _of_link(links.c.user_id),
        {"sort_at": _of_link(links.c.sort_at), "is_read": _of_link(links.c.is_read)},
    ),
    Derived(
        "feeds",
        subscriptions,
        subscriptions.c.id,
        subscriptions.c.user_id,
        {
            "total": _counted(_ITS_LINKS, VISIBLE),
            "unread": _counted(_ITS_LINKS, UNREAD),
            "favorites": _counted(_ITS_LINKS, FAVORITE),
        },
    ),
)
