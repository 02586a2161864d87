"""A Selection as SQL, for lists, search and bulk changes alike."""

from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Select,
    and_,
    bindparam,
    cast,
    func,
    or_,
    select,
    true,
    union_all,
)

from leafpost.features.library.values import (
    CategoryNotFoundError,
    FeedNotFoundError,
    Filter,
    LabelNotFoundError,
    Selection,
)
from leafpost.infra.db import Connection
from leafpost.schema.feeds import categories, subscriptions
from leafpost.schema.library import (
    ARCHIVED,
    FAVORITE,
    READ,
    SAVED,
    UNREAD,
    VISIBLE,
    labels,
    link_labels,
    links,
)

Place = Literal["everywhere", "feed", "category", "uncategorized"]

# What retention and unsubscribing leave alone.
IS_KEPT = or_(
    links.c.is_favorite, links.c.saved_at.is_not(None), links.c.is_labelled, links.c.highlight_count > 0
)

_IN_STATE: dict[Filter, ColumnElement[bool]] = {
    "all": VISIBLE,
    "unread": UNREAD,
    "read": READ,
    "favorites": FAVORITE,
    "saved": SAVED,
    "archived": ARCHIVED,
}
_LABELLED_IN_STATE: dict[Filter, ColumnElement[bool]] = {
    "all": true(),
    "unread": ~link_labels.c.is_read,
    "read": link_labels.c.is_read,
}
COUNTED: dict[Filter, ColumnElement[int]] = {
    "all": subscriptions.c.total,
    "unread": subscriptions.c.unread,
    "read": subscriptions.c.total - subscriptions.c.unread,
    "favorites": subscriptions.c.favorites,
}
_IS_LIVE = subscriptions.c.removed_at.is_(None)
_OWN_FEED = select(subscriptions.c.id, subscriptions.c.category_id).where(
    subscriptions.c.id == bindparam("feed_id"), subscriptions.c.user_id == bindparam("user_id"), _IS_LIVE
)
_OWN_CATEGORY = select(categories.c.id).where(
    categories.c.id == bindparam("category_id"), categories.c.user_id == bindparam("user_id")
)
_OWN_LABEL = select(labels.c.id).where(
    labels.c.id == bindparam("label_id"), labels.c.user_id == bindparam("user_id")
)
_HAS_LABEL = links.c.id.in_(
    select(link_labels.c.link_id).where(link_labels.c.label_id == bindparam("label_id"))
)
IS_UNFOLLOWED = links.c.subscription_id.in_(
    select(subscriptions.c.id).where(subscriptions.c.user_id == bindparam("user_id"), ~_IS_LIVE)
)
# Always true of a saved link. With no bound and no order, SQLite prefers the index of all the user's links.
BY_SAVING = links.c.saved_at > -(2**62)
# Archived or not. It is the way in, so beside it the user must be named only as `user_id + 0`.
IS_SAVED = links.c.id.in_(
    union_all(
        *(
            select(links.c.id)
            .where(links.c.user_id == bindparam("user_id"), state, BY_SAVING)
            .correlate(None)
            for state in (SAVED, ARCHIVED)
        )
    )
)
NEWEST_ID = select(func.coalesce(func.max(links.c.id), 0)).where(links.c.user_id == bindparam("user_id"))


class Shape(NamedTuple):
    """What decides the text of a query. The values go in as parameters."""

    filter: Filter
    place: Place
    has_max_id: bool
    has_after_id: bool
    has_age: bool
    has_label: bool
    has_arrival: bool
    is_unfollowed: bool

    @property
    def is_counted(self) -> bool:
        """Whether the subscriptions' counters give its total."""
        narrowings = (self.has_after_id, self.has_age, self.has_label, self.has_arrival, self.is_unfollowed)
        return self.filter in COUNTED and not any(narrowings)

    @property
    def is_whole_label(self) -> bool:
        """Whether the label's own rows say all that it asks about."""
        narrowings = (self.has_after_id, self.has_age, self.has_arrival, self.is_unfollowed)
        is_plain = self.place == "everywhere" and self.filter in _LABELLED_IN_STATE and not any(narrowings)
        return self.has_label and is_plain

    @property
    def order(self) -> tuple[ColumnElement[int], ColumnElement[int]]:
        """The date and the link's id, in the table that `of_listed_links` speaks of."""
        if self.is_whole_label:
            return link_labels.c.sort_at, link_labels.c.link_id
        return links.c.saved_at if self.filter in ("saved", "archived") else links.c.sort_at, links.c.id


class Resolved(NamedTuple):
    shape: Shape
    parameters: dict[str, Any]


def check_category(connection: Connection, user_id: int, category_id: int | None) -> None:
    if category_id is not None and not connection.scalar(
        _OWN_CATEGORY, user_id=user_id, category_id=category_id
    ):
        raise CategoryNotFoundError


def check_label(connection: Connection, user_id: int, label_id: int | None) -> None:
    if label_id is not None and not connection.scalar(_OWN_LABEL, user_id=user_id, label_id=label_id):
        raise LabelNotFoundError


def resolve(connection: Connection, user_id: int, selection: Selection) -> Resolved:
    """Also checks that the feed and the category are the user's."""
    check_category(connection, user_id, selection.category_id)
    check_label(connection, user_id, selection.label_id)
    feed_id = selection.feed_id
    place: Place = "everywhere"
    if selection.is_uncategorized or selection.category_id is not None:
        place = "uncategorized" if selection.is_uncategorized else "category"
    if feed_id is not None:
        feed = connection.first(_OWN_FEED, user_id=user_id, feed_id=feed_id)
        if feed is None:
            raise FeedNotFoundError
        if place != "everywhere" and feed.category_id != selection.category_id:
            feed_id = 0  # Asked for in a category that it is not in.
        place = "feed"
    return Resolved(
        Shape(
            selection.filter,
            place,
            has_max_id=selection.max_id is not None,
            has_after_id=selection.after_id is not None,
            has_age=selection.older_than is not None,
            has_label=selection.label_id is not None,
            has_arrival=selection.arrived_until is not None,
            is_unfollowed=selection.is_unfollowed,
        ),
        {
            "user_id": user_id,
            "feed_id": feed_id,
            "of_category": selection.category_id,
            "max_id": selection.max_id,
            "arrived_after": selection.after_id,
            "older_than": selection.older_than,
            "label_id": selection.label_id,
            "arrived_until": selection.arrived_until,
        },
    )


def of_links(shape: Shape, *, by_user: bool = True) -> ColumnElement[bool]:
    """`by_user` may be turned off where the subscriptions are named, to keep the planner on their index."""
    conditions = [_IN_STATE[shape.filter]]
    if by_user:
        conditions.append(links.c.user_id == bindparam("user_id"))
    if shape.place == "feed":
        conditions.append(links.c.subscription_id == bindparam("feed_id"))
    elif shape.place == "category":
        conditions.append(links.c.category_id == bindparam("of_category"))
    elif shape.place == "uncategorized":
        conditions.append(links.c.category_id.is_(None))
    # Adding zero keeps the planner from taking the id as its way in.
    if shape.has_max_id:
        conditions.append(links.c.id + 0 <= bindparam("max_id"))
    if shape.has_after_id:
        conditions.append(links.c.id + 0 > bindparam("arrived_after"))
    if shape.has_age:
        conditions.append(links.c.sort_at < bindparam("older_than"))
    if shape.has_label:
        conditions.append(_HAS_LABEL)
    if shape.has_arrival:
        conditions.append(links.c.created_at <= bindparam("arrived_until"))
    if shape.is_unfollowed:
        conditions.append(IS_UNFOLLOWED)
    return and_(*conditions)


def of_listed_links(shape: Shape) -> ColumnElement[bool]:
    if shape.is_whole_label:
        had_arrived = link_labels.c.link_id + 0 <= bindparam("max_id") if shape.has_max_id else true()
        return and_(
            link_labels.c.label_id == bindparam("label_id"), _LABELLED_IN_STATE[shape.filter], had_arrived
        )
    if shape.has_after_id:
        return _of_arrivals(shape._replace(has_after_id=False), after="arrived_after")
    if shape.has_label:
        return and_(_HAS_LABEL, of_links(shape._replace(has_label=False)).is_(True))
    # Favourites and saved pages are few, so their own index is the best way in even within one feed.
    return of_links(
        shape, by_user=shape.place != "feed" or shape.filter in ("favorites", "saved", "archived")
    )


def _of_arrivals(shape: Shape, after: str) -> ColumnElement[bool]:
    """Arrivals are few, so they are the way in. As one true-or-false value, the rest offers no other."""
    rest = of_links(shape, by_user=False).is_(True)
    return and_(links.c.user_id == bindparam("user_id"), links.c.id > bindparam(after), rest)


def of_subscriptions(place: Place) -> ColumnElement[bool]:
    own = subscriptions.c.user_id == bindparam("user_id")
    if place == "feed":
        return subscriptions.c.id == bindparam("feed_id")
    if place == "category":
        return and_(subscriptions.c.category_id == bindparam("of_category"), _IS_LIVE)
    if place == "uncategorized":
        return and_(own, or_(subscriptions.c.category_id.is_(None), ~_IS_LIVE))
    return own


def total_of(shape: Shape) -> Select[*tuple[Any, ...]]:
    if not shape.is_counted:
        count = select(func.count()).where(of_listed_links(shape))
        return count if shape.filter in COUNTED else count.where(BY_SAVING)
    total: ColumnElement[int] = cast(func.coalesce(func.sum(COUNTED[shape.filter]), 0), BigInteger)
    if shape.has_max_id:
        later = _of_arrivals(shape._replace(has_max_id=False), after="max_id")
        total -= select(func.count()).where(later).scalar_subquery()
    return select(total).where(of_subscriptions(shape.place))
