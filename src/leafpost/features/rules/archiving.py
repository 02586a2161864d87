"""Rules and saved searches in the full export, and back. One that the user has already is not added again."""

from sqlalchemy import bindparam, select

from leafpost.domain.names import clean_name, folded
from leafpost.features.feeds.restoring import subscriptions_by_address
from leafpost.features.library.labelling import label_ids
from leafpost.features.library.values import Selection
from leafpost.features.rules.searches import add_search, search_rows
from leafpost.features.rules.storing import rule_of, rule_rows, store_rule
from leafpost.features.rules.values import RuleDraft, RuleScope
from leafpost.formats.archive.filters import ArchivedRule, ArchivedSearch
from leafpost.formats.rules.conditions import check_conditions
from leafpost.infra.db import Connection, Row
from leafpost.schema.feeds import categories

_FOLDERS = select(categories.c.folded_name, categories.c.id).where(
    categories.c.user_id == bindparam("user_id")
)
# No feed, folder or label has this id. Leaving the id out instead would mean "anywhere".
_NOWHERE = 0


def archived_rules(connection: Connection, user_id: int) -> list[ArchivedRule]:
    return [_archived(row) for row in rule_rows(connection, user_id)]


def archived_searches(connection: Connection, user_id: int) -> list[ArchivedSearch]:
    return [
        ArchivedSearch(row.name, row.q, row.state, row.sort, row.feed, row.folder, row.label)
        for row in search_rows(connection, user_id)
    ]


def restore_rule(connection: Connection, user_id: int, rule: ArchivedRule) -> None:
    """One whose feed or folder is not here comes without it, and matches nothing."""
    if rule in archived_rules(connection, user_id):
        return
    find = {"feed": _feed_id, "folder": _folder_id}.get(rule.scope)
    draft = RuleDraft(
        name=rule.name,
        is_enabled=rule.is_enabled,
        scope=RuleScope(rule.scope, (find(connection, user_id, rule.source) or None) if find else None),
        match=rule.match,
        conditions=rule.conditions,
        actions=rule.actions,
    )
    steps = check_conditions(rule.conditions)
    store_rule(connection, user_id, None, draft, steps, has_lost_label=rule.has_lost_label)


def restore_search(connection: Connection, user_id: int, search: ArchivedSearch) -> None:
    if search not in archived_searches(connection, user_id):
        selection = Selection(
            search.filter,
            _feed_id(connection, user_id, search.feed),
            _folder_id(connection, user_id, search.folder),
            label_id=_label_id(connection, user_id, search.label),
        )
        add_search(connection, user_id, search.name, search.q, selection, search.order)


def _archived(row: Row) -> ArchivedRule:
    rule = rule_of(row)
    return ArchivedRule(
        name=rule.name,
        is_enabled=rule.is_enabled,
        scope=rule.scope.kind,
        source=row.source,
        match=rule.match,
        conditions=rule.conditions,
        actions=rule.actions,
        has_lost_label="label" in rule.missing,
    )


def _feed_id(connection: Connection, user_id: int, url: str | None) -> int | None:
    return None if url is None else subscriptions_by_address(connection, user_id).get(url, _NOWHERE)


def _folder_id(connection: Connection, user_id: int, name: str | None) -> int | None:
    if name is None:
        return None
    return int(dict(connection.all(_FOLDERS, user_id=user_id)).get(folded(clean_name(name)), _NOWHERE))


def _label_id(connection: Connection, user_id: int, name: str | None) -> int | None:
    return None if name is None else label_ids(connection, user_id, [name], create=False).get(name, _NOWHERE)
