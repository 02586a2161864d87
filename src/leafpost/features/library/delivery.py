"""Giving articles to subscribers, so that each story is unread once."""

from collections.abc import Sequence

from sqlalchemy import bindparam, insert, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.events import ArticlesAdded
from leafpost.domain.protocols import Publisher
from leafpost.features.library.counters import Tally
from leafpost.infra.db import Connection, DrivenJoin, Row, among, bound, lock_users
from leafpost.schema.feeds import subscriptions
from leafpost.schema.library import VISIBLE, articles, links

_LIKENESS = articles.c["id", "feed_id", "url_key", "link_key", "title_key", "text_key", "published_at"]
_ARTICLES = (
    select(*_LIKENESS)
    .where(among(articles.c.id, "ids"), articles.c.body_id.is_not(None))
    .order_by(articles.c.id)
)
_RECEIVING = subscriptions.c.is_active & subscriptions.c.removed_at.is_(None)
_SUBSCRIBERS = select(*subscriptions.c["id", "user_id", "category_id", "delivered_up_to"]).where(
    subscriptions.c.feed_id == bindparam("feed_id"), _RECEIVING
)
_ONE_SUBSCRIBER = _SUBSCRIBERS.where(subscriptions.c.id == bindparam("subscription_id"))
_ALREADY_HAD = (
    select(*_LIKENESS, links.c.user_id, links.c.subscription_id)
    .select_from(DrivenJoin(articles, links, links.c.article_id == articles.c.id))
    .where(among(articles.c.url_key, "urls"), among(links.c.user_id, "user_ids"), VISIBLE)
)
_INSERT = (
    insert(links)
    .values(bound("user_id", "subscription_id", "article_id", "category_id", "sort_at", "is_read"))
    .values(created_at=bindparam("now"), updated_at=bindparam("now"))
    .returning(links.c.id)
)
_NOTE_DELIVERY = (
    update(subscriptions)
    .where(subscriptions.c.id == bindparam("subscription_id"))
    .values(bound("delivered_up_to"))
)


class Delivery:
    def __init__(self, publisher: Publisher, clock: Clock) -> None:
        self._publisher = publisher
        self._clock = clock

    def deliver(
        self, connection: Connection, feed_id: int, article_ids: list[int], subscription_id: int | None = None
    ) -> None:
        """Link a feed's articles for all who follow it, or for one. Nobody is given an article twice."""
        query = _SUBSCRIBERS if subscription_id is None else _ONE_SUBSCRIBER
        subscribers = connection.all(query, feed_id=feed_id, subscription_id=subscription_id)
        if not subscribers or not article_ids:
            return
        user_ids = {subscriber.user_id for subscriber in subscribers}
        if connection.dialect == "postgresql":
            lock_users(connection, user_ids)
            # One of them may have been moved or removed while we waited for the lock.
            again = connection.all(query, feed_id=feed_id, subscription_id=subscription_id)
            subscribers = [subscriber for subscriber in again if subscriber.user_id in user_ids]
        new = connection.all(_ARTICLES, ids=article_ids)
        had: dict[tuple[int, int], list[Row]] = {}
        for row in connection.all(_ALREADY_HAD, urls=[a.url_key for a in new], user_ids=list(user_ids)):
            had.setdefault((row.user_id, row.url_key), []).append(row)
        for subscriber in subscribers:
            self._deliver_to(connection, subscriber, new, had)

    def _deliver_to(
        self,
        connection: Connection,
        subscriber: Row,
        new: Sequence[Row],
        had: dict[tuple[int, int], list[Row]],
    ) -> None:
        now, tally, rows = self._clock(), Tally(), []
        for article in new:
            if article.id <= subscriber.delivered_up_to:
                continue
            others = had.get((subscriber.user_id, article.url_key), ())
            if any(
                other.subscription_id == subscriber.id and is_same_item(article, other) for other in others
            ):
                continue
            is_read = any(
                other.subscription_id != subscriber.id and _is_twin(article, other) for other in others
            )
            tally.add(subscriber.id, is_read, False)
            rows.append(
                {
                    "user_id": subscriber.user_id,
                    "subscription_id": subscriber.id,
                    "article_id": article.id,
                    "category_id": subscriber.category_id,
                    "sort_at": now if article.published_at is None else min(article.published_at, now),
                    "is_read": is_read,
                    "now": now,
                }
            )
        if not rows:
            return
        ids = connection.run_each(_INSERT, rows)
        tally.store(connection)
        connection.run(_NOTE_DELIVERY, subscription_id=subscriber.id, delivered_up_to=new[-1].id)
        unread = sum(not row["is_read"] for row in rows)
        event = ArticlesAdded(subscriber.id, subscriber.category_id, len(ids), unread, ids[-1])
        self._publisher.publish(connection, subscriber.user_id, event)


def is_same_item(article: Row, other: Row) -> bool:
    """Whether a subscription already has this item, perhaps from the address that its feed had before."""
    if other.feed_id == article.feed_id:
        return bool(other.id == article.id)
    return bool(
        (other.url_key, other.title_key) == (article.url_key, article.title_key)
        and (other.published_at == article.published_at or other.text_key == article.text_key)
    )


def _is_twin(article: Row, other: Row) -> bool:
    if not article.link_key or not other.link_key:
        return False
    return bool(0 != article.title_key == other.title_key or 0 != article.text_key == other.text_key)
