"""From link ids to articles."""

from collections import defaultdict
from math import ceil
from typing import Any

import msgspec
from sqlalchemy import bindparam, func, select

from leafpost.domain.clock import moment, optional_moment
from leafpost.features.library.values import (
    Article,
    ArticleNotFoundError,
    CategoryRef,
    FeedRef,
    FullArticle,
    Highlight,
    Particulars,
)
from leafpost.formats.bodies import json_of, unpack_body
from leafpost.formats.feeds.model import Enclosure
from leafpost.infra.db import Connection, Row, among
from leafpost.schema.feeds import categories, feeds, subscriptions
from leafpost.schema.highlights import highlights
from leafpost.schema.library import VISIBLE, articles, bodies, labels, link_labels, links
from leafpost.schema.saving import page_fetches

FEED_TITLE = func.coalesce(func.nullif(feeds.c.title, ""), feeds.c.host)
FEED_NAME = func.coalesce(subscriptions.c.name, FEED_TITLE)

# Adding zero keeps the planner on the ids, and off the indexes that begin with the user.
OWN_LINKS = among(links.c.id, "ids") & (links.c.user_id + 0 == bindparam("user_id")) & VISIBLE

_LISTED = (
    select(
        *links.c[
            "id", "sort_at", "created_at", "updated_at", "position", "position_anchor", "subscription_id"
        ],
        *links.c["is_read", "is_favorite", "saved_at", "archived_at", "is_labelled", "highlight_count"],
        *articles.c["title", "url", "author", "published_at", "summary", "tags", "image_url"],
        *articles.c["reading_minutes", "language", "enclosures", "kind", "is_page"],
        FEED_NAME.label("feed_name"),
        feeds.c.site_url,
        subscriptions.c.removed_at,
        categories.c.id.label("category_id"),
        categories.c.name.label("category_name"),
        page_fetches.c.is_asked.label("awaits_page"),
        page_fetches.c.error.label("page_error"),
    )
    .select_from(
        links.join(articles, articles.c.id == links.c.shown_id)
        .join(subscriptions, subscriptions.c.id == links.c.subscription_id)
        .outerjoin(feeds, feeds.c.id == subscriptions.c.feed_id)
        .outerjoin(categories, categories.c.id == links.c.category_id)
        .outerjoin(page_fetches, page_fetches.c.id == links.c.id)
    )
    .where(OWN_LINKS)
)
_WITH_BODY = _LISTED.add_columns(bodies.c.packed).join(bodies, bodies.c.id == articles.c.body_id)
_FEED_TEXT = (
    select(bodies.c.packed)
    .select_from(links.join(articles, articles.c.id == links.c.article_id).join(bodies))
    .join(subscriptions, subscriptions.c.id == links.c.subscription_id)
    .where(OWN_LINKS, subscriptions.c.feed_id.is_not(None))
)
_PARTICULARS = (
    select(*links.c["id", "sort_at"], articles.c.reading_minutes, feeds.c.icon_hash)
    .select_from(links.join(articles, articles.c.id == links.c.shown_id))
    .join(subscriptions, subscriptions.c.id == links.c.subscription_id)
    .outerjoin(feeds, feeds.c.id == subscriptions.c.feed_id)
    .where(OWN_LINKS)
)
_LABELS = (
    select(link_labels.c.link_id, labels.c.name)
    .join_from(link_labels, labels)
    .where(among(link_labels.c.link_id, "ids"))
    .order_by(labels.c.position, labels.c.id)
)
_OWN_LINK = select(links.c.id).where(OWN_LINKS)
_HIGHLIGHTS = select(highlights).where(among(highlights.c.link_id, "ids")).order_by(highlights.c.id)

_tags = msgspec.json.Decoder(list[str]).decode
_enclosures = msgspec.json.Decoder(list[Enclosure]).decode


def check_link(connection: Connection, user_id: int, link_id: int | None) -> None:
    if link_id is not None and not connection.scalar(_OWN_LINK, user_id=user_id, ids=[link_id]):
        raise ArticleNotFoundError


def load_articles(connection: Connection, user_id: int, ids: list[int]) -> list[Article]:
    """In the order of the ids. Another user's, or a stale one, is left out."""
    rows = _in_order(connection.all(_LISTED, user_id=user_id, ids=ids), ids)
    return [Article(*fields) for fields in fields_of(connection, rows)]


def load_full_articles(connection: Connection, user_id: int, ids: list[int]) -> list[FullArticle]:
    rows = rows_with_bodies(connection, user_id, ids)
    marked = highlights_by_link(connection, [row.id for row in rows if row.highlight_count])
    return [
        FullArticle(
            *fields,
            content=unpack_body(row.packed),
            is_full_page=bool(row.is_page),
            has_feed_text=bool(row.is_page) and row.feed_name is not None,
            highlights=marked[row.id],
        )
        for row, fields in zip(rows, fields_of(connection, rows), strict=True)
    ]


def load_with_json_bodies(
    connection: Connection, user_id: int, ids: list[int]
) -> list[tuple[Article, bytes]]:
    rows = rows_with_bodies(connection, user_id, ids)
    articles = [Article(*fields) for fields in fields_of(connection, rows)]
    return list(zip(articles, [json_of(row.packed) for row in rows], strict=True))


def load_particulars(connection: Connection, user_id: int, ids: list[int]) -> dict[int, Particulars]:
    return {
        row.id: Particulars(moment(row.sort_at), float(row.reading_minutes), row.icon_hash)
        for row in connection.all(_PARTICULARS, user_id=user_id, ids=ids)
    }


def load_feed_text(connection: Connection, user_id: int, link_id: int) -> str:
    packed = connection.scalar(_FEED_TEXT, user_id=user_id, ids=[link_id])
    return unpack_body(packed) if packed else ""


def rows_with_bodies(connection: Connection, user_id: int, ids: list[int]) -> list[Row]:
    return _in_order(connection.all(_WITH_BODY, user_id=user_id, ids=ids), ids)


def fields_of(connection: Connection, rows: list[Row]) -> list[Any]:
    """For each row, the fields of an Article in order."""
    names = label_names(connection, [row.id for row in rows if row.is_labelled])
    return [_fields(row, names[row.id]) for row in rows]


def label_names(connection: Connection, link_ids: list[int]) -> defaultdict[int, list[str]]:
    names: defaultdict[int, list[str]] = defaultdict(list)
    for link_id, name in connection.all(_LABELS, ids=link_ids) if link_ids else ():
        names[link_id].append(name)
    return names


def highlights_by_link(connection: Connection, link_ids: list[int]) -> defaultdict[int, list[Highlight]]:
    marked: defaultdict[int, list[Highlight]] = defaultdict(list)
    for row in connection.all(_HIGHLIGHTS, ids=link_ids) if link_ids else ():
        marked[row.link_id].append(highlight_of(row))
    return marked


def highlight_of(row: Row) -> Highlight:
    return Highlight(
        row.id,
        row.link_id,
        row.quote,
        row.prefix,
        row.suffix,
        row.note,
        row.color,
        msgspec.json.decode(row.ranges) if row.ranges else [],
        moment(row.created_at),
        moment(row.updated_at),
    )


def _fields(row: Row, names: list[str]) -> tuple[Any, ...]:
    feed, published_at = None, row.published_at
    if row.feed_name is not None:
        category = None if row.category_id is None else CategoryRef(row.category_id, row.category_name)
        feed = FeedRef(row.subscription_id, row.feed_name, category, row.site_url, row.removed_at is None)
        # The date by which the list is sorted: never after the discovery, and unmoved by edits.
        published_at = None if published_at is None else row.sort_at
    return (
        row.id,
        row.title,
        row.url,
        row.author,
        optional_moment(published_at),
        moment(row.created_at),
        moment(row.updated_at),
        row.summary,
        _tags(row.tags),
        row.image_url,
        bool(row.is_read),
        bool(row.is_favorite),
        row.saved_at is not None,
        row.archived_at is not None,
        optional_moment(row.saved_at),
        optional_moment(row.archived_at),
        names,
        row.highlight_count,
        row.kind,
        ("failed" if row.page_error else "pending") if row.awaits_page else None,
        row.page_error if row.awaits_page else None,
        ceil(row.reading_minutes),
        row.position,
        row.position_anchor,
        row.language,
        _enclosures(row.enclosures),
        feed,
    )


def _in_order(rows: list[Row], ids: list[int]) -> list[Row]:
    by_id = {row.id: row for row in rows}
    return [by_id[key] for key in dict.fromkeys(ids) if key in by_id]
