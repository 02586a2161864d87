"""When one label is merged into another, the rules and searches that name it go along."""

from sqlalchemy import bindparam, update

from leafpost.domain.protocols import Publisher
from leafpost.features.rules.searches import SearchesChanged
from leafpost.features.rules.storing import OWN, new_revision
from leafpost.features.rules.values import RulesChanged
from leafpost.infra.db import Connection, bound
from leafpost.schema.rules import rules, saved_searches

_RULES = (
    update(rules)
    .where(OWN, rules.c.label_id == bindparam("merged_id"))
    .values(bound("label_id", "revision"))
)
_SEARCHES = (
    update(saved_searches).where(saved_searches.c.label_id == bindparam("merged_id")).values(bound("label_id"))
)


def follow_label_merge(
    publisher: Publisher, connection: Connection, user_id: int, merged_id: int, into_id: int
) -> None:
    """Both labels are the user's."""
    if connection.run(
        _RULES, owner_id=user_id, merged_id=merged_id, label_id=into_id, revision=new_revision()
    ):
        publisher.publish(connection, user_id, RulesChanged())
    if connection.run(_SEARCHES, merged_id=merged_id, label_id=into_id):
        publisher.publish(connection, user_id, SearchesChanged())
