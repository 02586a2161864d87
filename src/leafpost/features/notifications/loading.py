"""A burst's articles, as they are at the time of sending."""

from sqlalchemy import bindparam, select

from leafpost.domain.clock import optional_moment
from leafpost.features.library.loading import FEED_NAME
from leafpost.features.notifications.gathering import STALE_SECONDS, Burst
from leafpost.features.notifications.values import Notice, NoticedArticle, NoticedFeed
from leafpost.infra.db import Connection, Row, among
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.library import VISIBLE, articles, links
from leafpost.schema.notifications import notices

_MOST_ARTICLES = 100

_NOTED = (
    select(notices.c.link_id, notices.c.rule, links.c.subscription_id, links.c.is_read)
    .join_from(notices, links)
    .where(notices.c.user_id == bindparam("user_id"), notices.c.created_at > bindparam("stale_at"), VISIBLE)
    .where(notices.c.id > bindparam("after"), notices.c.id <= bindparam("up_to"))
    .order_by(notices.c.link_id.desc())
)
_ARTICLES = (
    select(*links.c["id", "subscription_id"], FEED_NAME.label("feed_name"), subscriptions.c.removed_at)
    .add_columns(*articles.c["title", "url", "author", "published_at", "summary"])
    .select_from(
        links.join(articles, articles.c.id == links.c.shown_id)
        .join(subscriptions, subscriptions.c.id == links.c.subscription_id)
        .outerjoin(feeds, feeds.c.id == subscriptions.c.feed_id)
    )
    .where(among(links.c.id, "ids"))
    .order_by(links.c.id.desc())
)


def load_notice(connection: Connection, destination: Row, burst: Burst, now: int) -> Notice | None:
    """None if nothing is left to tell."""
    noted = connection.all(
        _NOTED,
        user_id=destination.user_id,
        after=burst.after,
        up_to=burst.up_to,
        stale_at=now - STALE_SECONDS,
    )
    if destination.kind != "webhook":
        # Nobody needs telling of what they have just read. A rule may itself have marked it read.
        noted = [row for row in noted if row.rule or not row.is_read]
    rules = {row.link_id: row.rule for row in noted[:_MOST_ARTICLES]}
    found = [_article(row, rules[row.id]) for row in connection.all(_ARTICLES, ids=list(rules))]
    if not found:
        return None
    is_of_one_feed = len({row.subscription_id for row in noted}) == 1
    return Notice(burst.key, burst.created_at, len(noted), found, found[0].feed if is_of_one_feed else None)


def _article(row: Row, rule: str | None) -> NoticedArticle:
    has_feed = row.feed_name is not None and row.removed_at is None
    feed = NoticedFeed(row.subscription_id, row.feed_name) if has_feed else None
    published_at = optional_moment(row.published_at)
    return NoticedArticle(row.id, row.title, row.url, row.author, published_at, row.summary, feed, rule)
