"""A page of the ids that meet some criteria, by the shortest way that the indexes offer."""

from typing import Literal, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Select, Text, bindparam, cast, func, select

from leafpost.features.library.criteria import Criteria, Place, conditions_of, storable
from leafpost.infra.db import Connection, DrivenJoin
from leafpost.schema.library import link_labels, links

SortKey = Literal["arrival", "published", "saved", "updated", "archived"]

# Of the user's next links: a list that holds many of them fills its page from these.
_LEAST_TRIED, _TRIED_FOR_EACH_ID = 2_000, 4
# Reading more than these in an index's order takes longer than a walk through all the user's links.
_FEW = 20_000

_SORT_KEYS: dict[SortKey, list[ColumnElement[int]]] = {
    "arrival": [],
    "published": [links.c.sort_at],
    "saved": [links.c.saved_at],
    "updated": [links.c.updated_at],
    "archived": [func.coalesce(links.c.archived_at, 0)],
}


class Slice(NamedTuple):
    is_rising: bool
    limit: int
    offset: int

    def of(self, ids: Select[int], *keys: ColumnElement[int]) -> Select[int]:
        order = (key if self.is_rising else key.desc() for key in keys)
        return ids.order_by(*order).limit(self.limit).offset(self.offset)


def ordered_ids(
    connection: Connection, user_id: int, criteria: Criteria, by: SortKey, part: Slice
) -> list[int]:
    places = {group.kind: group for group in criteria.within if isinstance(group, Place)}
    if "label" in places and "feed" not in places and by in ("arrival", "published"):
        return as_list(connection, user_id, _along_a_label(places["label"], criteria, by, part))
    if by == "arrival" and set(criteria.within) - {"everything", "read"}:
        return _by_arrival(connection, user_id, criteria, part)
    if by == "published" and "feed" not in places and {"saved", "archived"} & set(criteria.within):
        conditions = [*conditions_of(criteria, as_filters=True), links.c.saved_at.is_not(None)]
    else:
        conditions = conditions_of(criteria)
    return as_list(connection, user_id, part.of(_ids(conditions), *_SORT_KEYS[by], links.c.id))


def as_list(connection: Connection, user_id: int, ids: Select[int]) -> list[int]:
    """They come as one value: a row for each id would take longer than finding them."""
    joined = connection.scalar(select(func.string_agg(cast(ids.subquery().c.id, Text), ",")), user_id=user_id)
    return msgspec.json.decode(f"[{joined or ''}]", type=list[int])


def _along_a_label(label: Place, criteria: Criteria, by: SortKey, part: Slice) -> Select[int]:
    key = link_labels.c.link_id
    labelled = (
        _ids(conditions_of(criteria, as_filters=True, key=key))
        .select_from(DrivenJoin(link_labels, links))
        .where(link_labels.c.label_id == storable(label.id or 0))
    )
    return part.of(labelled, key) if by == "arrival" else part.of(labelled, link_labels.c.sort_at, key)


def _by_arrival(connection: Connection, user_id: int, criteria: Criteria, part: Slice) -> list[int]:
    """The lists' indexes go by date. So the user's links are walked a little, and else the list is sorted."""
    walked = _ids(conditions_of(criteria, as_filters=True))
    edge = _edge_of_the_walk(connection, user_id, criteria, part)
    if edge is None:
        return as_list(connection, user_id, part.of(walked, links.c.id))
    nearby = walked.where(links.c.id < edge if part.is_rising else links.c.id > edge)
    if len(found := as_list(connection, user_id, part.of(nearby, links.c.id))) == part.limit:
        return found
    groups = Criteria(criteria.within)
    needs_rows = criteria != Criteria(criteria.within, above_id=criteria.above_id, below_id=criteria.below_id)
    if needs_rows and connection.scalar(_ids(conditions_of(groups)).offset(_FEW).limit(1), user_id=user_id):
        return as_list(connection, user_id, part.of(walked, links.c.id))
    # Adding zero keeps the planner from walking all links in the order of their ids.
    key = links.c.id + 0
    return as_list(connection, user_id, part.of(_ids(conditions_of(criteria, key=key)), key))


def _edge_of_the_walk(connection: Connection, user_id: int, criteria: Criteria, part: Slice) -> int | None:
    """None if the user's links end before it."""
    ahead = _ids([links.c.user_id == bindparam("user_id")])
    if criteria.above_id is not None:
        ahead = ahead.where(links.c.id > storable(criteria.above_id))
    if criteria.below_id is not None:
        ahead = ahead.where(links.c.id < storable(criteria.below_id))
    tried = _LEAST_TRIED + _TRIED_FOR_EACH_ID * (part.offset + part.limit)
    edge: int | None = connection.scalar(
        Slice(part.is_rising, 1, tried).of(ahead, links.c.id), user_id=user_id
    )
    return edge


def _ids(conditions: list[ColumnElement[bool]]) -> Select[int]:
    return select(links.c.id).where(*conditions)
