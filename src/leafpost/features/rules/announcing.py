"""Events that tell what rules and saved searches are now. Call these once the change is written."""

from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct
from sqlalchemy import bindparam, select

from leafpost.domain.events import Event
from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import announce_labels, states_of
from leafpost.features.rules.storing import conditions_of
from leafpost.features.rules.values import RuleScope, SavedSearch
from leafpost.formats.rules.model import Condition, Quantifier
from leafpost.infra.db import Connection, Row, among
from leafpost.schema.rules import rules
from leafpost.schema.rules import saved_searches as searches

_OWN_RULES = select(rules).where(rules.c.user_id == bindparam("user_id"))
_RULES = _OWN_RULES.where(among(rules.c.id, "ids"))
_OWN_SEARCHES = select(
    *searches.c["id", "name", "q", "state", "sort", "subscription_id", "category_id", "label_id"]
).where(searches.c.user_id == bindparam("user_id"))
_SEARCHES = _OWN_SEARCHES.where(among(searches.c.id, "ids"))


class RuleState(Struct):
    id: int
    name: str
    is_enabled: bool
    scope: RuleScope
    match: Quantifier
    conditions: list[Condition]
    mark_read: bool
    favorite: bool
    save: bool
    notify: bool
    label_id: int | None


class RulesChanged(Event):
    subject: ClassVar[str] = "rules.changed"
    rules: list[RuleState]
    deleted: list[int]


class SearchesChanged(Event):
    subject: ClassVar[str] = "searches.changed"
    searches: list[SavedSearch]
    deleted: list[int]


def announce_rules(connection: Connection, publisher: Publisher, user_id: int, ids: Iterable[int]) -> None:
    """With their labels, which storing them may have made."""
    for rows, deleted in states_of(connection, _RULES, user_id, ids):
        announce_labels(connection, publisher, user_id, [row.label_id for row in rows if row.label_id])
        publisher.publish(connection, user_id, RulesChanged(list(map(_rule, rows)), deleted))


def announce_searches(connection: Connection, publisher: Publisher, user_id: int, ids: Iterable[int]) -> None:
    for rows, deleted in states_of(connection, _SEARCHES, user_id, ids):
        publisher.publish(connection, user_id, SearchesChanged([SavedSearch(*row) for row in rows], deleted))


def announce_all(connection: Connection, publisher: Publisher, user_id: int) -> None:
    """A user may keep only so many of each."""
    announce_rules(connection, publisher, user_id, connection.scalars(_OWN_RULES, user_id=user_id))
    announce_searches(connection, publisher, user_id, connection.scalars(_OWN_SEARCHES, user_id=user_id))


def _rule(row: Row) -> RuleState:
    return RuleState(
        row.id,
        row.name,
        bool(row.is_enabled),
        RuleScope(row.scope, row.scope_id),
        row.quantifier,
        conditions_of(row),
        bool(row.marks_read),
        bool(row.favorites),
        bool(row.saves),
        bool(row.notifies),
        row.label_id or None,
    )
