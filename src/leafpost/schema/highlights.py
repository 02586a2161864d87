from sqlalchemy import Index, Table

from leafpost.schema.columns import key, metadata, number, optional_string, reference, string, user_reference

highlights = Table(
    "highlights",
    metadata,
    key(),
    user_reference(),
    reference("link_id", "links.id", "CASCADE", index=True),
    # Empty for a note on the whole article.
    string("quote"),
    string("prefix"),
    string("suffix"),
    string("note"),
    string("color"),
    # Another app's own anchor, as JSON that we keep for it.
    optional_string("ranges"),
    number("created_at"),
    number("updated_at"),
    Index("highlights_by_date", "user_id", "created_at", "id"),
    sqlite_autoincrement=True,
)
