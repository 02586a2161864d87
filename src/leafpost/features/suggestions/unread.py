"""The newest unread articles of each feed, so that a prolific one hides no other."""

from functools import cache
from typing import Any

from sqlalchemy import Select, bindparam, select, true

from leafpost.features.library.selection import Place, of_subscriptions
from leafpost.infra.db import Connection, DrivenJoin, PerDialect, Row, among
from leafpost.schema.feeds import subscriptions
from leafpost.schema.library import UNREAD, articles, links

_COLUMNS = (
    *links.c["id", "subscription_id", "category_id", "sort_at", "created_at", "is_favorite", "shown_id"],
    *articles.c["reading_minutes", "tags"],
)
_ASKED = among(subscriptions.c.id, "feed_ids")


def _newest(*columns: Any) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns)
        .where(links.c.subscription_id == subscriptions.c.id, UNREAD)
        .order_by(links.c.sort_at.desc(), links.c.id.desc())
        .limit(bindparam("depth"))
        .correlate(subscriptions)
    )


_OF_EACH = _newest(*_COLUMNS).join_from(links, articles, articles.c.id == links.c.shown_id).lateral()
_NEWEST_OF_EACH = PerDialect(
    sqlite=select(*_COLUMNS)
    .select_from(
        DrivenJoin(
            DrivenJoin(subscriptions, links, links.c.id.in_(_newest(links.c.id))),
            articles,
            articles.c.id == links.c.shown_id,
        )
    )
    .where(_ASKED),
    postgresql=select(_OF_EACH).select_from(subscriptions.join(_OF_EACH, true())).where(_ASKED),
)


@cache
def feeds_with_unread(place: Place) -> Select[*tuple[Any, ...]]:
    """Takes the parameters of a resolved selection."""
    return select(*subscriptions.c["id", "total", "unread", "favorites"]).where(
        of_subscriptions(place), subscriptions.c.removed_at.is_(None), subscriptions.c.unread > 0
    )


def newest_unread(connection: Connection, feeds: list[Row], room: int, at_least: int) -> list[Row]:
    """About `room` in all, shared equally. What a small feed leaves goes to the others."""
    depth = room
    for done, unread in enumerate(sorted(feed.unread for feed in feeds)):
        depth = room // (len(feeds) - done)
        if unread > depth:
            break
        room -= unread
    return connection.all(_NEWEST_OF_EACH, feed_ids=[feed.id for feed in feeds], depth=max(depth, at_least))
