from sqlalchemy import (
    Column,
    ColumnElement,
    Float,
    ForeignKey,
    Index,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    and_,
    text,
)

from leafpost.schema.columns import (
    counter,
    flag,
    key,
    metadata,
    number,
    optional_number,
    optional_string,
    partial_index,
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
    # With no feed the row is a snapshot, whose guid key is the hash of all that it says, or a restored item.
    reference("feed_id", "feeds.id", nullable=True),
    # With no body the row is a tombstone: only the keys remain, so that the item is not new again.
    reference("body_id", "bodies.id", nullable=True, index=True),
    optional_number("guid_key"),
    number("url_key"),
    number("link_key"),
    number("title_key"),
    number("text_key"),
    optional_number("published_at"),
    Column("reading_minutes", Float, nullable=False, server_default=text("0")),
    flag("is_page"),
    string("kind", server_default="article"),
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
    # Where the link came from, and what it shows: the same, or a snapshot.
    reference("article_id", "articles.id"),
    reference("shown_id", "articles.id"),
    # Copied from the subscription and the article, so that a page is one walk along an index.
    optional_number("category_id"),
    number("sort_at"),
    flag("is_read"),
    flag("is_favorite"),
    optional_number("saved_at"),
    optional_number("archived_at"),
    flag("has_own_title"),
    flag("is_labelled"),
    counter("highlight_count"),
    # Unsubscribed: out of every list and count, and waiting for Undo or the purge.
    flag("is_hidden"),
    Column("position", Float, nullable=False, server_default=text("0")),
    counter("position_anchor"),
    number("created_at"),
    number("updated_at"),
    Index("links_by_article", "article_id", "user_id"),
    Index("links_by_shown", "shown_id", "user_id", "is_hidden", "sort_at"),
    Index("links_by_arrival", "user_id", "id"),
    Index("links_by_subscription", "subscription_id", "is_hidden", "sort_at", "id"),
    sqlite_autoincrement=True,
)

# A query uses a partial index only if it spells the condition the same way, so it takes it from here.
VISIBLE = ~links.c.is_hidden
UNREAD = and_(VISIBLE, ~links.c.is_read)
READ = and_(VISIBLE, links.c.is_read)
FAVORITE = and_(VISIBLE, links.c.is_favorite)
# Such a link is never hidden. Saying so all the same would offer the planner the index of all links.
SAVED = and_(links.c.saved_at.is_not(None), links.c.archived_at.is_(None))
ARCHIVED = links.c.archived_at.is_not(None)


def _list_index(name: str, condition: ColumnElement[bool], *leading: str, by: str = "sort_at") -> Index:
    columns = [links.c[column] for column in (*leading, by, "id")]
    return partial_index(name, condition, *columns)


_list_index("links_all", VISIBLE, "user_id")
_list_index("links_in_category", VISIBLE, "user_id", "category_id")
_list_index("links_unread", UNREAD, "user_id")
_list_index("links_unread_in_category", UNREAD, "user_id", "category_id")
_list_index("links_unread_in_subscription", UNREAD, "subscription_id", "is_hidden")
_list_index("links_read", READ, "user_id")
_list_index("links_favorite", FAVORITE, "user_id")
_list_index("links_saved", SAVED, "user_id", by="saved_at")
_list_index("links_archived", ARCHIVED, "user_id", by="saved_at")
_list_index("links_saved_by_date", and_(VISIBLE, links.c.saved_at.is_not(None)), "user_id")

labels = Table(
    "labels",
    metadata,
    key(),
    user_reference(),
    string("name"),
    string("folded_name"),
    string("color"),
    string("description"),
    number("position"),
    UniqueConstraint("user_id", "folded_name"),
    sqlite_autoincrement=True,
)

link_labels = Table(
    "link_labels",
    metadata,
    reference("link_id", "links.id", "CASCADE", primary_key=True),
    reference("label_id", "labels.id", "CASCADE", primary_key=True),
    counter("labelled_at"),
    # Copied from the link, which is never hidden, so that a label's page and counts need only an index.
    number("sort_at"),
    flag("is_read"),
    Index("link_labels_by_label", "label_id", "link_id"),
    Index("link_labels_in_order", "label_id", "sort_at", "link_id", "is_read"),
    Index("link_labels_by_date", "label_id", "labelled_at", "link_id"),
)

link_spellings = Table(
    "link_spellings",
    metadata,
    key(),
    reference("link_id", "links.id", "CASCADE", index=True),
    string("url"),
)

# A saved page's images and PDF, under the addresses that they came from. They are its user's alone.
link_files = Table(
    "link_files",
    metadata,
    reference("link_id", "links.id", "CASCADE", primary_key=True),
    number("url_key", primary_key=True),
    number("user_id"),
    string("url"),
    Column("file_hash", Text, ForeignKey("media.hash"), nullable=False, index=True),
    Index("link_files_by_address", "user_id", "url_key"),
)
