"""From link ids to articles."""

from typing import Any

import msgspec
from sqlalchemy import bindparam, func, select

from leafpost.domain.clock import moment
from leafpost.features.library.values import Article, CategoryRef, FeedRef, FullArticle
from leafpost.formats.bodies import unpack_body
from leafpost.formats.feeds.model import Enclosure
from leafpost.infra.db import Connection, Row, among
from leafpost.schema.feeds import categories, feeds, subscriptions
from leafpost.schema.library import VISIBLE, articles, bodies, links

FEED_NAME = func.coalesce(subscriptions.c.name, func.nullif(feeds.c.title, ""), feeds.c.host)

# Adding zero keeps the planner on the ids, and off the indexes that begin with the user.
OWN_LINKS = among(links.c.id, "ids") & (links.c.user_id + 0 == bindparam("user_id")) & VISIBLE

_LISTED = (
    select(
        *links.c["id", "sort_at", "created_at", "is_read", "is_favorite", "position", "subscription_id"],
        *articles.c["title", "url", "author", "published_at", "summary", "tags", "image_url"],
        *articles.c["reading_minutes", "language", "enclosures"],
        FEED_NAME.label("feed_name"),
        categories.c.id.label("category_id"),
        categories.c.name.label("category_name"),
    )
    .select_from(
        links.join(articles)
        .join(subscriptions, subscriptions.c.id == links.c.subscription_id)
        .join(feeds, feeds.c.id == subscriptions.c.feed_id)
        .outerjoin(categories, categories.c.id == links.c.category_id)
    )
    .where(OWN_LINKS)
)
_WITH_BODY = _LISTED.add_columns(bodies.c.packed).join(bodies, bodies.c.id == articles.c.body_id)

_tags = msgspec.json.Decoder(list[str]).decode
_enclosures = msgspec.json.Decoder(list[Enclosure]).decode


def load_articles(connection: Connection, user_id: int, ids: list[int]) -> list[Article]:
    """In the order of the ids. Another user's, or a stale one, is left out."""
    return [
        Article(*fields_of(row)) for row in _in_order(connection.all(_LISTED, user_id=user_id, ids=ids), ids)
    ]


def load_full_articles(connection: Connection, user_id: int, ids: list[int]) -> list[FullArticle]:
    return [
        FullArticle(*fields_of(row), content=unpack_body(row.packed))
        for row in rows_with_bodies(connection, user_id, ids)
    ]


def rows_with_bodies(connection: Connection, user_id: int, ids: list[int]) -> list[Row]:
    return _in_order(connection.all(_WITH_BODY, user_id=user_id, ids=ids), ids)


def fields_of(row: Row) -> Any:
    category = None if row.category_id is None else CategoryRef(row.category_id, row.category_name)
    return (
        row.id,
        row.title,
        row.url,
        row.author,
        # The date by which the list is sorted: never after the discovery, and unmoved by edits.
        None if row.published_at is None else moment(row.sort_at),
        moment(row.created_at),
        row.summary,
        _tags(row.tags),
        row.image_url,
        bool(row.is_read),
        bool(row.is_favorite),
        row.reading_minutes,
        row.position,
        row.language,
        _enclosures(row.enclosures),
        FeedRef(row.subscription_id, row.feed_name, category),
    )


def _in_order(rows: list[Row], ids: list[int]) -> list[Row]:
    by_id = {row.id: row for row in rows}
    return [by_id[key] for key in dict.fromkeys(ids) if key in by_id]
