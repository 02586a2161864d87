"""Links to pages that no feed brought. They hang on one hidden subscription, so the counters add up."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from sqlalchemy import bindparam, insert, select, update

from leafpost.features.library.counters import Tally
from leafpost.features.library.snapshots import store_snapshots
from leafpost.formats.articles import PreparedArticle
from leafpost.infra.db import Connection, DrivenJoin, among, bound, lock_users
from leafpost.schema.feeds import subscriptions
from leafpost.schema.library import VISIBLE, articles, links

_HIDDEN = select(subscriptions.c.id).where(
    subscriptions.c.user_id == bindparam("user_id"), subscriptions.c.feed_id.is_(None)
)
# Removed since for ever, which keeps it out of every list of feeds.
_CREATE_HIDDEN = (
    insert(subscriptions).values(removed_at=0, **bound("user_id", "created_at")).returning(subscriptions.c.id)
)
_BY_URL = (
    select(articles.c.url_key, links.c.id, links.c.saved_at)
    .select_from(DrivenJoin(articles, links, links.c.article_id == articles.c.id))
    .where(
        among(articles.c.url_key, "keys"),
        articles.c.link_key != 0,
        links.c.user_id == bindparam("user_id"),
        VISIBLE,
    )
)
_INSERT = (
    insert(links)
    .values(
        bound("user_id", "subscription_id", "article_id", "shown_id", "sort_at", "saved_at", "archived_at")
    )
    .values(bound("is_read", "is_favorite", "has_own_title", "position", "created_at", "updated_at"))
    .returning(links.c.id)
)
_FILL_IN = update(links).where(links.c.id == bindparam("link_id")).values(bound("saved_at", "position"))


class NewPage(Struct):
    snapshot: PreparedArticle
    sort_at: int
    saved_at: int | None
    archived_at: int | None = None
    is_favorite: bool = False
    has_own_title: bool = False
    position: float = 0
    is_read: bool = True
    """A saved page waits in Saved, not in Unread."""


def links_by_url(connection: Connection, user_id: int, url_keys: Iterable[int]) -> dict[int, int]:
    """The user's link for each page that they have: a saved one, or else the latest. Lock the user first."""
    rows = connection.all(_BY_URL, user_id=user_id, keys=list(url_keys))
    return {row.url_key: row.id for row in sorted(rows, key=lambda row: (row.saved_at is not None, row.id))}


def fill_in(connection: Connection, link_id: int, saved_at: int, position: float) -> None:
    """What another product knew of a saved link."""
    connection.run(_FILL_IN, link_id=link_id, saved_at=saved_at, position=position)


def hidden_subscription(connection: Connection, user_id: int, now: int) -> int:
    """Lock the user first."""
    known = connection.scalar(_HIDDEN, user_id=user_id)
    return int(known or connection.scalar(_CREATE_HIDDEN, user_id=user_id, created_at=now))


def add_pages(connection: Connection, user_id: int, pages: Sequence[NewPage], now: int) -> list[int]:
    lock_users(connection, (user_id,))
    subscription_id = hidden_subscription(connection, user_id, now)
    tally, rows = Tally(), []
    tally.note_arrival(subscription_id, now)
    for page, article_id in zip(
        pages, store_snapshots(connection, [page.snapshot for page in pages]), strict=True
    ):
        tally.add(subscription_id, page.is_read, page.is_favorite)
        rows.append(
            {
                "user_id": user_id,
                "subscription_id": subscription_id,
                "article_id": article_id,
                "shown_id": article_id,
                "sort_at": page.sort_at,
                "saved_at": page.saved_at,
                "archived_at": page.archived_at,
                "is_read": page.is_read,
                "is_favorite": page.is_favorite,
                "has_own_title": page.has_own_title,
                "position": page.position,
                "created_at": now,
                "updated_at": now,
            }
        )
    tally.store(connection)
    return connection.insert_each(_INSERT, rows)
