from sqlalchemy import Column, ColumnElement, Float, Index, LargeBinary, Table, and_, text

from leafpost.schema.columns import (
    counter,
    flag,
    key,
    metadata,
    number,
    optional_number,
    optional_string,
    reference,
    string,
    user_reference,
)

bodies = Table(
    "bodies",
    metadata,
    key(),
    Column("hash", LargeBinary, nullable=False, unique=True),
    Column("packed", LargeBinary, nullable=False),
)

articles = Table(
    "articles",
    metadata,
    key(),
    reference("feed_id", "feeds.id"),
    # With no body the row is a tombstone: only the keys remain, so that the item is not new again.
    reference("body_id", "bodies.id", nullable=True, index=True),
    optional_number("guid_key"),
    number("url_key"),
    number("link_key"),
    number("title_key"),
    number("text_key"),
    optional_number("published_at"),
    counter("reading_minutes"),
    optional_string("guid"),
    optional_string("url"),
    string("title"),
    optional_string("author"),
    optional_string("language"),
    optional_string("image_url"),
    string("tags"),
    string("enclosures"),
    string("summary"),
    Index("articles_by_guid", "feed_id", "guid_key"),
    Index("articles_by_url", "url_key", "feed_id"),
    sqlite_autoincrement=True,
)

links = Table(
    "links",
    metadata,
    key(),
    user_reference(),
    reference("subscription_id", "subscriptions.id"),
    reference("article_id", "articles.id"),
    # Copied from the subscription and the article, so that a page is one walk along an index.
    optional_number("category_id"),
    number("sort_at"),
    flag("is_read"),
    flag("is_favorite"),
    # Unsubscribed: out of every list and count, and waiting for Undo or the purge.
    flag("is_hidden"),
    Column("position", Float, nullable=False, server_default=text("0")),
    number("created_at"),
    number("updated_at"),
    Index("links_by_article", "article_id", "user_id", "is_hidden", "sort_at"),
    Index("links_by_arrival", "user_id", "id"),
    Index("links_by_subscription", "subscription_id", "is_hidden", "sort_at", "id"),
    sqlite_autoincrement=True,
)

# A query uses a partial index only if it spells the condition the same way, so it takes it from here.
VISIBLE = ~links.c.is_hidden
UNREAD = and_(VISIBLE, ~links.c.is_read)
READ = and_(VISIBLE, links.c.is_read)
FAVORITE = and_(VISIBLE, links.c.is_favorite)


def _list_index(name: str, condition: ColumnElement[bool], *leading: str) -> Index:
    columns = [links.c[column] for column in (*leading, "sort_at", "id")]
    return Index(name, *columns, sqlite_where=condition, postgresql_where=condition)


_list_index("links_all", VISIBLE, "user_id")
_list_index("links_in_category", VISIBLE, "user_id", "category_id")
_list_index("links_unread", UNREAD, "user_id")
_list_index("links_unread_in_category", UNREAD, "user_id", "category_id")
_list_index("links_unread_in_subscription", UNREAD, "subscription_id", "is_hidden")
_list_index("links_read", READ, "user_id")
_list_index("links_favorite", FAVORITE, "user_id")
