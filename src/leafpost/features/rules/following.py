"""When one label is merged into another, the rules and searches that name it go along."""

from sqlalchemy import bindparam, update

from leafpost.domain.protocols import Publisher
from leafpost.features.rules.announcing import announce_rules, announce_searches
from leafpost.features.rules.storing import OWN, new_revision
from leafpost.infra.db import Connection, bound
from leafpost.schema.rules import rules, saved_searches

_RULES = (
    update(rules)
    .where(OWN, rules.c.label_id == bindparam("merged_id"))
    .values(bound("label_id", "revision"))
    .returning(rules.c.id)
)
_SEARCHES = (
    update(saved_searches)
    .where(saved_searches.c.label_id == bindparam("merged_id"))
    .values(bound("label_id"))
    .returning(saved_searches.c.id)
)


def follow_label_merge(
    publisher: Publisher, connection: Connection, user_id: int, merged_id: int, into_id: int
) -> None:
    """Both labels are the user's."""
    rule_ids = connection.scalars(
        _RULES, owner_id=user_id, merged_id=merged_id, label_id=into_id, revision=new_revision()
    )
    announce_rules(connection, publisher, user_id, rule_ids)
    search_ids = connection.scalars(_SEARCHES, merged_id=merged_id, label_id=into_id)
    announce_searches(connection, publisher, user_id, search_ids)
