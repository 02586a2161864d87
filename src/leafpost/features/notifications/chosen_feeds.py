"""The subscriptions whose new articles are told."""

from sqlalchemy import bindparam, delete, select

from leafpost.features.feeds.listing import IS_OWN
from leafpost.features.library.values import FeedNotFoundError
from leafpost.infra.db import Connection, Database, bound, upsert
from leafpost.schema.feeds import subscriptions
from leafpost.schema.notifications import notifying_subscriptions

_OWN = select(subscriptions.c.id).where(IS_OWN, subscriptions.c.feed_id.is_not(None))
_ONE = _OWN.where(subscriptions.c.id == bindparam("subscription_id"))
_CHOSEN = _OWN.join(notifying_subscriptions).order_by(subscriptions.c.id)
_CHOOSE = upsert(
    lambda insert: insert(notifying_subscriptions).values(bound("subscription_id")).on_conflict_do_nothing()
)
_DROP = delete(notifying_subscriptions).where(
    notifying_subscriptions.c.subscription_id == bindparam("subscription_id")
)


class ChosenFeeds:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def of_user(self, user_id: int) -> list[int]:
        return await self._db.scan(chosen_feed_ids, user_id)

    async def set(self, user_id: int, subscription_id: int, notifies: bool) -> None:
        await self._db.write(set_notifying, user_id, subscription_id, notifies)


def chosen_feed_ids(connection: Connection, user_id: int) -> list[int]:
    return connection.scalars(_CHOSEN, user_id=user_id)


def set_notifying(connection: Connection, user_id: int, subscription_id: int, notifies: bool) -> None:
    if connection.scalar(_ONE, user_id=user_id, subscription_id=subscription_id) is None:
        raise FeedNotFoundError
    connection.run(_CHOOSE if notifies else _DROP, subscription_id=subscription_id)


def keep_notifying(connection: Connection, user_id: int, merged_id: int, into_id: int) -> None:
    """When a subscription is merged into another."""
    if connection.run(_DROP, subscription_id=merged_id):
        connection.run(_CHOOSE, subscription_id=into_id)
