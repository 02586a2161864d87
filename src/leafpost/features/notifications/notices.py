"""Noting which articles to tell of, in the transaction that brings them."""

from collections.abc import Sequence

from sqlalchemy import BigInteger, Text, bindparam, cast, exists, select

from leafpost.features.library.delivery import Arrival
from leafpost.infra.db import Connection, among, lock_users, upsert
from leafpost.schema.library import links
from leafpost.schema.notifications import destinations, notices, notifying_subscriptions

_HAS_DESTINATION = (
    select(destinations.c.id)
    .where(destinations.c.user_id == bindparam("user_id"), destinations.c.sealed.is_not(None))
    .limit(1)
)
_IS_WANTED = _HAS_DESTINATION.where(
    exists().where(notifying_subscriptions.c.subscription_id == bindparam("subscription_id"))
)
_UNREAD = select(links.c.id).where(among(links.c.id, "link_ids"), ~links.c.is_read)
_NOTE = upsert(
    lambda insert: (
        insert(notices)
        .from_select(
            ["user_id", "link_id", "rule", "created_at"],
            select(
                links.c.user_id, links.c.id, cast(bindparam("rule"), Text), cast(bindparam("now"), BigInteger)
            )
            .where(among(links.c.id, "link_ids"))
            .order_by(links.c.id),
        )
        .on_conflict_do_nothing()
    )
)


class Notices:
    def note(
        self, connection: Connection, user_id: int, link_ids: Sequence[int], reason: str, now: int
    ) -> None:
        """Tell of the user's links, read or not, because of the rule named `reason`. Each is told once."""
        if link_ids and connection.scalar(_HAS_DESTINATION, user_id=user_id):
            _note(connection, user_id, link_ids, reason, now)

    def on_arrival(self, connection: Connection, arrival: Arrival) -> None:
        """Comes after the rules, so what they marked read stays quiet."""
        if not arrival.is_backlog and connection.scalar(
            _IS_WANTED, user_id=arrival.user_id, subscription_id=arrival.subscription_id
        ):
            unread = connection.scalars(_UNREAD, link_ids=arrival.link_ids)
            _note(connection, arrival.user_id, unread, None, arrival.now)


def _note(connection: Connection, user_id: int, link_ids: Sequence[int], rule: str | None, now: int) -> None:
    lock_users(connection, [user_id])  # Destinations follow a user's notices by id.
    connection.run(_NOTE, link_ids=list(link_ids), rule=rule, now=now)
