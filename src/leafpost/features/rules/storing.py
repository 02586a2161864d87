"""Rules in the database, in the caller's transaction."""

import secrets
from typing import Any

import msgspec
from sqlalchemy import bindparam, func, insert, select, update

from leafpost.domain.errors import ConflictError, InvalidFieldError
from leafpost.domain.limits import RULES, USER_PATTERN_STEPS
from leafpost.domain.names import clean_name
from leafpost.features.library.labelling import label_ids
from leafpost.features.library.selection import resolve
from leafpost.features.library.values import Selection
from leafpost.features.rules.values import Rule, RuleDraft, RuleNotFoundError, RuleScope
from leafpost.formats.rules.model import Actions, Condition
from leafpost.infra.db import Connection, Row, bound, lock_users
from leafpost.infra.json import to_json
from leafpost.schema.feeds import categories, feeds, subscriptions
from leafpost.schema.library import labels
from leafpost.schema.rules import rules

OWN = rules.c.user_id == bindparam("owner_id")
THIS = OWN & (rules.c.id == bindparam("rule_id"))

_FOLLOWED = (rules.c.scope == "feed") & subscriptions.c.removed_at.is_(None)
_OF_USER = (
    select(rules, labels.c.name.label("label"), func.coalesce(feeds.c.url, categories.c.name).label("source"))
    .outerjoin_from(rules, labels, labels.c.id == rules.c.label_id)
    .outerjoin(categories, (categories.c.id == rules.c.scope_id) & (rules.c.scope == "folder"))
    .outerjoin(subscriptions, (subscriptions.c.id == rules.c.scope_id) & _FOLLOWED)
    .outerjoin(feeds, feeds.c.id == subscriptions.c.feed_id)
    .where(OWN)
    .order_by(rules.c.id)
)
_ONE = _OF_USER.where(THIS)
_OTHERS = select(rules.c.steps).where(OWN, rules.c.id != bindparam("rule_id"))
_VALUES = bound(*(name for name in rules.c.keys() if name not in ("id", "user_id")))  # noqa: SIM118
_INSERT = insert(rules).values(user_id=bindparam("owner_id"), **_VALUES).returning(rules.c.id)
_REPLACE = update(rules).where(THIS).values(_VALUES).returning(rules.c.id)


class TooManyRulesError(ConflictError):
    code = "TOO_MANY_RULES"
    message = f"You can have at most {RULES} rules. One condition can list many words, with commas between."


def rule_rows(connection: Connection, user_id: int) -> list[Row]:
    """With `label`, and `source`: the address of the feed or the name of the folder."""
    return connection.all(_OF_USER, owner_id=user_id)


def rule_row(connection: Connection, user_id: int, rule_id: int) -> Row:
    row = connection.first(_ONE, owner_id=user_id, rule_id=rule_id)
    if row is None:
        raise RuleNotFoundError
    return row


def rule_of(row: Row) -> Rule:
    rule = Rule(
        row.id,
        row.name,
        bool(row.is_enabled),
        RuleScope(row.scope, row.scope_id),
        row.quantifier,
        conditions_of(row),
        Actions(bool(row.marks_read), bool(row.favorites), bool(row.saves), bool(row.notifies), row.label),
        [],
    )
    if row.scope in ("feed", "folder") and row.source is None:
        rule.missing.append("scope")
    if row.label_id is not None and row.label is None:
        rule.missing.append("label")
    return rule


def conditions_of(row: Row) -> list[Condition]:
    return msgspec.json.decode(row.conditions, type=list[Condition])


def new_revision() -> int:
    return secrets.randbits(48)


def check_scope(connection: Connection, user_id: int, scope: RuleScope) -> None:
    if (scope.id is None) == (scope.kind in ("feed", "folder")):
        raise InvalidFieldError("scope.id", "A feed or a folder needs an id, and the other scopes take none.")
    selection = Selection(feed_id=scope.id) if scope.kind == "feed" else Selection(category_id=scope.id)
    resolve(connection, user_id, selection)


def store_rule(
    connection: Connection,
    user_id: int,
    rule_id: int | None,
    draft: RuleDraft,
    steps: int,
    *,
    has_lost_label: bool = False,
) -> int:
    """Its scope and conditions have been checked, which gave the `steps`."""
    name, actions = clean_name(draft.name), draft.actions
    if actions == Actions() and not has_lost_label:
        raise InvalidFieldError("actions", "Choose at least one thing for the rule to do.")
    lock_users(connection, (user_id,))
    others = connection.scalars(_OTHERS, owner_id=user_id, rule_id=rule_id or 0)
    if len(others) >= RULES:
        raise TooManyRulesError
    if sum(others) + steps > USER_PATTERN_STEPS:
        raise TooManyRulesError("Together, your rules would be too complex to run quickly. Shorten some.")
    values: dict[str, Any] = {
        "name": name,
        "is_enabled": draft.is_enabled,
        "scope": draft.scope.kind,
        "scope_id": draft.scope.id,
        # No label has the id 0.
        "label_id": _label_id(connection, user_id, actions.label) or (0 if has_lost_label else None),
        "quantifier": draft.match,
        "conditions": to_json(draft.conditions),
        "marks_read": actions.mark_read,
        "favorites": actions.favorite,
        "saves": actions.save,
        "notifies": actions.notify,
        "steps": steps,
        "revision": new_revision(),
    }
    statement = _REPLACE if rule_id else _INSERT
    return int(connection.scalar(statement, owner_id=user_id, rule_id=rule_id, **values))


def _label_id(connection: Connection, user_id: int, typed: str | None) -> int | None:
    if typed is None:
        return None
    name = clean_name(typed, "label")
    return label_ids(connection, user_id, [name], create=True)[name]
