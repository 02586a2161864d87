"""Which links are private. What a link's feed or text once was is remembered, since both can change."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import get_args

from sqlalchemy import Text, bindparam, cast, select

from leafpost.formats.privacy import Privacy, feed_has_secret, link_has_secret
from leafpost.infra.db import Connection, Row, among, bound, upsert
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.library import articles, links
from leafpost.schema.privacy import private_links

_BY_GRAVITY: tuple[Privacy, ...] = get_args(Privacy)

_FEED = feeds.c["url", "owner_id", "is_local"]
_THIS_FEED = select(*_FEED).where(feeds.c.id == bindparam("feed_id"))
_FOLLOWERS = select(subscriptions.c.id).where(subscriptions.c.feed_id == bindparam("feed_id"))
_SOURCES = (
    select(links.c.id, articles.c.url.label("link"), *_FEED)
    .select_from(links.join(articles, articles.c.id == links.c.shown_id))
    .join(subscriptions, subscriptions.c.id == links.c.subscription_id)
    .outerjoin(feeds, feeds.c.id == subscriptions.c.feed_id)
    .where(among(links.c.id, "ids"))
)
_REMEMBERED = select(private_links).where(among(private_links.c.link_id, "ids"))
_REMEMBER = upsert(
    lambda insert: insert(private_links).values(bound("link_id", "reason")).on_conflict_do_nothing()
)
_REMEMBER_ALL = upsert(
    lambda insert: (
        insert(private_links)
        .from_select(
            ["link_id", "reason"],
            select(links.c.id, cast(bindparam("why"), Text)).where(among(links.c.subscription_id, "ids")),
        )
        .on_conflict_do_nothing()
    )
)

_feed_has_secret = lru_cache(maxsize=512)(feed_has_secret)


def privacy_of(connection: Connection, link_ids: list[int]) -> dict[int, Privacy]:
    """The gravest reason of each link that has one."""
    remembered, found = defaultdict(set), {}
    for link_id, reason in connection.all(_REMEMBERED, ids=link_ids):
        remembered[link_id].add(reason)
    for row in connection.all(_SOURCES, ids=link_ids):
        of_link = "secret_link" if row.link and link_has_secret(row.link) else None
        reasons = {*remembered[row.id], _of_feed(row), of_link}
        if gravest := next((reason for reason in _BY_GRAVITY if reason in reasons), None):
            found[row.id] = gravest
    return found


def keep_private(connection: Connection, link_ids: Iterable[int], reason: Privacy) -> None:
    for link_id in link_ids:
        connection.run(_REMEMBER, link_id=link_id, reason=reason)


def keep_feed_private(connection: Connection, feed_id: int, subscription_id: int | None = None) -> None:
    """Call before a subscription leaves a feed, or the feed takes another address with all of them."""
    if reason := _of_feed(connection.first(_THIS_FEED, feed_id=feed_id)):
        ids = [subscription_id] if subscription_id else connection.scalars(_FOLLOWERS, feed_id=feed_id)
        connection.run(_REMEMBER_ALL, ids=ids, why=reason)


def _of_feed(feed: Row) -> Privacy | None:
    if feed.is_local:
        return "mail"
    if feed.owner_id is not None:
        return "credentials"
    return "secret_feed" if feed.url and _feed_has_secret(feed.url) else None
