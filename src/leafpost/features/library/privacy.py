"""Which links are private. What a link's feed or text once was is remembered, since both can change."""

from collections.abc import Iterable
from functools import lru_cache
from typing import get_args

from sqlalchemy import Text, bindparam, cast, select

from leafpost.formats.privacy import Privacy, feed_has_secret, privacy_of_link
from leafpost.infra.db import Connection, Row, among, bound, upsert
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.library import articles, links
from leafpost.schema.privacy import private_links

_BY_GRAVITY: tuple[Privacy, ...] = get_args(Privacy)

_FEED = feeds.c["url", "owner_id", "is_local"]
_THIS_FEED = select(*_FEED).where(feeds.c.id == bindparam("feed_id"))
_FOLLOWERS = select(subscriptions.c.id).where(subscriptions.c.feed_id == bindparam("feed_id"))
# One statement, so that a move or a deletion meanwhile cannot make a private link look public.
_SIGNS = (
    select(links.c.id, articles.c.url.label("link"), private_links.c.reason, *_FEED)
    .add_columns((~articles.c.is_page & (articles.c.summary != "")).label("has_unfetched_excerpt"))
    .select_from(links.join(articles, articles.c.id == links.c.shown_id))
    .join(subscriptions, subscriptions.c.id == links.c.subscription_id)
    .outerjoin(feeds, feeds.c.id == subscriptions.c.feed_id)
    .outerjoin(private_links, private_links.c.link_id == links.c.id)
    .where(among(links.c.id, "ids"))
)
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

_feed_has_secret = lru_cache(maxsize=8_192)(feed_has_secret)


def privacy_of(connection: Connection, link_ids: list[int]) -> dict[int, Privacy | None]:
    """Each link's gravest reason, or None if it is public. A link that is gone is left out."""
    found: dict[int, Privacy | None] = {}
    for row in connection.all(_SIGNS, ids=link_ids):
        reasons = {found.get(row.id), row.reason, _of_feed(row), row.link and privacy_of_link(row.link)}
        if row.url is None and row.has_unfetched_excerpt:  # An import's, which may be the user's own words.
            reasons.add("own_copy")
        found[row.id] = min(filter(None, reasons), key=_BY_GRAVITY.index, default=None)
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
