"""When one label or subscription is merged into another, the rules and searches that name it go along."""

from typing import Literal

from sqlalchemy import bindparam, update

from leafpost.domain.protocols import Publisher
from leafpost.features.rules.announcing import announce_rules, announce_searches
from leafpost.features.rules.storing import OWN, new_revision
from leafpost.infra.db import Connection, bound
from leafpost.schema.rules import rules, saved_searches

_RULES_OF_LABEL = (
    update(rules)
    .where(OWN, rules.c.label_id == bindparam("merged_id"))
    .values(label_id=bindparam("into_id"), **bound("revision"))
    .returning(rules.c.id)
)
_SEARCHES_OF_LABEL = (
    update(saved_searches)
    .where(saved_searches.c.label_id == bindparam("merged_id"))
    .values(label_id=bindparam("into_id"))
    .returning(saved_searches.c.id)
)
_RULES_OF_FEED = (
    update(rules)
    .where(OWN, rules.c.scope == "feed", rules.c.scope_id == bindparam("merged_id"))
    .values(scope_id=bindparam("into_id"), **bound("revision"))
    .returning(rules.c.id)
)
_SEARCHES_OF_FEED = (
    update(saved_searches)
    .where(saved_searches.c.subscription_id == bindparam("merged_id"))
    .values(subscription_id=bindparam("into_id"))
    .returning(saved_searches.c.id)
)
_CHANGES = {"label": (_RULES_OF_LABEL, _SEARCHES_OF_LABEL), "feed": (_RULES_OF_FEED, _SEARCHES_OF_FEED)}


def follow_merge(
    publisher: Publisher,
    kind: Literal["label", "feed"],
    connection: Connection,
    user_id: int,
    merged_id: int,
    into_id: int,
) -> None:
    """Both are the user's."""
    of_rules, of_searches = _CHANGES[kind]
    rule_ids = connection.scalars(
        of_rules, owner_id=user_id, merged_id=merged_id, into_id=into_id, revision=new_revision()
    )
    announce_rules(connection, publisher, user_id, rule_ids)
    search_ids = connection.scalars(of_searches, merged_id=merged_id, into_id=into_id)
    announce_searches(connection, publisher, user_id, search_ids)
