"""What an app may ask of articles: any mix of states, places and times."""

import operator
from typing import Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, bindparam, case, exists, false, or_, select, true

from leafpost.features.library.selection import BY_SAVING, IS_SAVED, IS_UNFOLLOWED
from leafpost.schema.library import ARCHIVED, SAVED, VISIBLE, link_labels, links

State = Literal[
    "everything", "nothing", "read", "unread", "favorites", "saved", "queued", "archived", "unfollowed"
]
"""`queued` is saved and not archived. `unfollowed` is saved by hand, or kept from a feed that was left."""


class Place(Struct, frozen=True):
    kind: Literal["feed", "category", "label"]
    id: int | None
    """None is the feeds in no category. Another user's id holds nothing."""


class Criteria(Struct, frozen=True):
    """All of it must hold. Times are Unix seconds, and include their bound; ids do not."""

    within: tuple[State | Place, ...] = ()
    without: tuple[State | Place, ...] = ()
    within_any: tuple[State | Place, ...] = ()
    above_id: int | None = None
    below_id: int | None = None
    arrived_since: int | None = None
    arrived_until: int | None = None
    updated_since: int | None = None
    published_since: int | None = None


_LARGEST = 2**63 - 1
_STATES: dict[State, ColumnElement[bool]] = {
    "everything": true(),
    "nothing": false(),
    "read": links.c.is_read,
    "unread": ~links.c.is_read,
    "favorites": links.c.is_favorite,
    "saved": links.c.saved_at.is_not(None),
    "queued": SAVED,
    "archived": ARCHIVED,
    "unfollowed": IS_UNFOLLOWED,
}
# The same, spelled so that their own indexes serve them.
_WITHIN = _STATES | {"saved": IS_SAVED, "queued": SAVED & BY_SAVING, "archived": ARCHIVED & BY_SAVING}


def conditions_of(
    criteria: Criteria, *, as_filters: bool = False, key: ColumnElement[int] = links.c.id
) -> list[ColumnElement[bool]]:
    """`as_filters` offers the planner no way in but the user's links. `key` is how ids are compared."""
    # Adding zero keeps the planner from walking all the user's links instead.
    has_way_in = any(map(_is_a_way_in, criteria.within)) and not as_filters
    conditions = [(links.c.user_id + 0 if has_way_in else links.c.user_id) == bindparam("user_id"), VISIBLE]
    # The planner cannot know that favourites are the fewer.
    wider = ("read", "unread") if "favorites" in criteria.within else ()
    conditions += (
        _as_filter(group) if as_filters or group in wider else _as_way_in(group) for group in criteria.within
    )
    conditions += (_holds(group).is_not(True) for group in criteria.without)
    if criteria.within_any:
        conditions.append(or_(*map(_holds, criteria.within_any)))
    for column, holds, bound in (
        (key, operator.gt, criteria.above_id),
        (key, operator.lt, criteria.below_id),
        (links.c.created_at, operator.ge, criteria.arrived_since),
        (links.c.created_at, operator.le, criteria.arrived_until),
        (links.c.updated_at, operator.ge, criteria.updated_since),
        (links.c.sort_at, operator.ge, criteria.published_since),
    ):
        if bound is not None:
            conditions.append(holds(column, storable(bound)))
    return conditions


def _is_a_way_in(group: State | Place) -> bool:
    """Whether its links are found without the user's id."""
    return group.kind != "category" if isinstance(group, Place) else group in ("saved", "unfollowed")


def _as_way_in(group: State | Place) -> ColumnElement[bool]:
    return _holds(group) if isinstance(group, Place) else _WITHIN[group]


def _as_filter(group: State | Place) -> ColumnElement[bool]:
    if isinstance(group, Place) and group.kind == "label":
        is_on = exists().where(
            link_labels.c.link_id == links.c.id, link_labels.c.label_id == storable(group.id or 0)
        )
        return links.c.is_labelled & is_on.correlate(links)
    # As one true-or-false value, a condition offers no index.
    return case((_holds(group), 1), else_=0) == 1


def _holds(group: State | Place) -> ColumnElement[bool]:
    if not isinstance(group, Place):
        return _STATES[group]
    key = group.id and storable(group.id)
    if group.kind == "label":
        return links.c.id.in_(select(link_labels.c.link_id).where(link_labels.c.label_id == key))
    return (links.c.subscription_id if group.kind == "feed" else links.c.category_id) == key


def storable(number: int) -> int:
    return max(-_LARGEST, min(number, _LARGEST))
