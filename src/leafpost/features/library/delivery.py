"""Giving articles to subscribers, so that each story is unread once."""

from bisect import bisect_right
from collections.abc import Callable, Container, Mapping, Sequence

from msgspec import Struct
from sqlalchemy import bindparam, insert, select, union_all, update

from leafpost.domain.clock import Clock
from leafpost.domain.events import ArticlesAdded
from leafpost.domain.protocols import Publisher
from leafpost.features.library.counters import Tally
from leafpost.features.library.likeness import LIKENESS, held_signs, sought_signs, story_signs
from leafpost.infra.db import Connection, DrivenJoin, Row, among, bound, lock_users
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.library import VISIBLE, articles, links

_ARTICLES = (
    select(*LIKENESS)
    .where(among(articles.c.id, "ids"), articles.c.body_id.is_not(None))
    .order_by(articles.c.id)
)
_RECEIVING = subscriptions.c.is_active & subscriptions.c.removed_at.is_(None)
_SUBSCRIBERS = (
    select(
        *subscriptions.c["id", "user_id", "category_id", "delivered_up_to", "full_text", "selector"],
        feeds.c.has_stubs,
        (feeds.c.document_hash.is_(None) & ~feeds.c.is_local).label("is_first_fetch"),
    )
    .join_from(subscriptions, feeds)
    .where(subscriptions.c.feed_id == bindparam("feed_id"), _RECEIVING)
)
_ONE_SUBSCRIBER = _SUBSCRIBERS.where(subscriptions.c.id == bindparam("subscription_id"))
_HAD = (
    select(*LIKENESS, links.c.user_id, links.c.subscription_id)
    .select_from(DrivenJoin(articles, links, links.c.article_id == articles.c.id))
    .where(among(links.c.user_id, "user_ids"), VISIBLE)
)
_ALREADY_HAD = union_all(
    _HAD.where(among(articles.c.url_key, "urls")),
    # Restored items, whose address may have changed since.
    _HAD.where(articles.c.feed_id.is_(None), among(articles.c.guid_key, "guids")),
)
_INSERT = (
    insert(links)
    .values(bound("user_id", "subscription_id", "article_id", "category_id", "sort_at", "is_read"))
    .values(shown_id=bindparam("article_id"))
    .values(created_at=bindparam("now"), updated_at=bindparam("now"))
    .returning(links.c.id)
)
_NOTE_DELIVERY = (
    update(subscriptions)
    .where(subscriptions.c.id == bindparam("subscription_id"))
    .values(bound("delivered_up_to"))
)

_FOLLOW_EDITS = (
    update(links)
    .where(among(links.c.article_id, "ids"), links.c.shown_id != links.c.article_id)
    .where(links.c.saved_at.is_(None), links.c.highlight_count == 0, ~links.c.has_own_title)
    .values(shown_id=links.c.article_id)
    .returning(links.c.id, links.c.subscription_id)
)

Step = Callable[[Connection, Row, list[int] | None, bool, int], None]
"""Joins a delivery's transaction. It gets the subscriber, the links (None for those it has),
whether their items were edited, and the time."""


class Arrival(Struct, frozen=True):
    """New links of one subscription."""

    user_id: int
    subscription_id: int
    category_id: int | None
    link_ids: list[int]
    is_backlog: bool
    """What the feed already held when its user subscribed, as opposed to news."""
    now: int
    texts: Mapping[int, str] = {}
    """The plain text of those links whose articles have only just been prepared."""


ArrivalStep = Callable[[Connection, Arrival], None]
"""Joins the transaction that stores the links."""


class Delivery:
    def __init__(
        self, full_text: Step, on_arrival: Sequence[ArrivalStep], publisher: Publisher, clock: Clock
    ) -> None:
        self._full_text = full_text
        self._on_arrival = on_arrival
        self._publisher = publisher
        self._clock = clock

    def deliver(
        self,
        connection: Connection,
        feed_id: int,
        rising_ids: list[int],
        subscription_id: int | None = None,
        but: Container[int] = (),
        texts: Mapping[int, str] | None = None,
    ) -> None:
        """Link a feed's articles for all who follow it, or for one. Nobody is offered an article twice."""
        query = _SUBSCRIBERS if subscription_id is None else _ONE_SUBSCRIBER
        subscribers = connection.all(query, feed_id=feed_id, subscription_id=subscription_id)
        if not subscribers:
            return
        ids = rising_ids[bisect_right(rising_ids, min(each.delivered_up_to for each in subscribers)) :]
        offered = connection.all(_ARTICLES, ids=ids) if ids else []
        if not offered:
            return
        had: dict[int, list[Row]] = {subscriber.user_id: [] for subscriber in subscribers}
        if connection.dialect == "postgresql":
            lock_users(connection, had)
            # One of them may have been moved or removed while we waited for the lock.
            again = connection.all(query, feed_id=feed_id, subscription_id=subscription_id)
            subscribers = [subscriber for subscriber in again if subscriber.user_id in had]
        urls, guids = [a.url_key for a in offered], [a.guid_key for a in offered if a.guid_key is not None]
        for row in connection.all(_ALREADY_HAD, urls=urls, guids=guids, user_ids=list(had)):
            had[row.user_id].append(row)
        for subscriber in subscribers:
            new = [a for a in offered if a.id > subscriber.delivered_up_to and a.id not in but]
            arrivals = _arrivals(subscriber, feed_id, new, had[subscriber.user_id])
            is_backlog = subscription_id is not None or bool(subscriber.is_first_fetch)
            self._link(connection, subscriber, arrivals, is_backlog, texts or {})
            if offered[-1].id > subscriber.delivered_up_to:
                connection.run(_NOTE_DELIVERY, subscription_id=subscriber.id, delivered_up_to=offered[-1].id)

    def follow_edits(self, connection: Connection, feed_id: int, article_ids: list[int]) -> None:
        """Full text that nobody has pinned gives way to the edited item, and is fetched again."""
        if article_ids:
            subscribers = connection.all(_SUBSCRIBERS, feed_id=feed_id)
            lock_users(connection, (subscriber.user_id for subscriber in subscribers))
            reset = connection.all(_FOLLOW_EDITS, ids=article_ids)
            for subscriber in subscribers if reset else ():
                ids = [row.id for row in reset if row.subscription_id == subscriber.id]
                self._full_text(connection, subscriber, ids, True, self._clock())

    def apply_text_options(self, connection: Connection, subscription: Row) -> None:
        """To the newest articles that the subscription already has."""
        for subscriber in connection.all(
            _ONE_SUBSCRIBER, feed_id=subscription.feed_id, subscription_id=subscription.id
        ):
            self._full_text(connection, subscriber, None, False, self._clock())

    def _link(
        self,
        connection: Connection,
        subscriber: Row,
        arrivals: list[tuple[Row, bool]],
        is_backlog: bool,
        texts: Mapping[int, str],
    ) -> None:
        if not arrivals:
            return
        now, tally, rows = self._clock(), Tally(), []
        tally.note_arrival(subscriber.id, now)
        for article, is_read in arrivals:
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
        ids = connection.insert_each(_INSERT, rows)
        tally.store(connection)
        self._full_text(connection, subscriber, ids, False, now)
        read = [key for key, (_, is_read) in zip(ids, arrivals, strict=True) if is_read]
        event = ArticlesAdded(
            subscriber.id, subscriber.category_id, len(ids), len(ids) - len(read), ids[-1], ids, read
        )
        self._publisher.publish(connection, subscriber.user_id, event)
        at_hand = {key: texts[a.id] for key, (a, _) in zip(ids, arrivals, strict=True) if texts.get(a.id)}
        arrival = Arrival(
            subscriber.user_id, subscriber.id, subscriber.category_id, ids, is_backlog, now, at_hand
        )
        for step in self._on_arrival:
            step(connection, arrival)


def _arrivals(subscriber: Row, feed_id: int, new: Sequence[Row], had: list[Row]) -> list[tuple[Row, bool]]:
    """The articles that the subscription lacks, each with whether its user has the story from elsewhere."""
    if not had:
        return [(article, False) for article in new]
    own = [row for row in had if row.subscription_id == subscriber.id]
    own_ids = {row.id for row in own}
    from_old_address = {sign for row in own if row.feed_id != feed_id for sign in held_signs(row)}
    stories = {sign for row in had if row.subscription_id != subscriber.id for sign in story_signs(row)}
    return [
        (article, not stories.isdisjoint(story_signs(article)))
        for article in new
        if article.id not in own_ids and from_old_address.isdisjoint(sought_signs(article))
    ]
