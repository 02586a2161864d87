from sqlalchemy import Column, ForeignKey, Index, LargeBinary, Table, Text

from leafpost.schema.columns import (
    counter,
    flag,
    lease,
    metadata,
    number,
    optional_number,
    optional_string,
    reference,
    string,
)

# What is still to be fetched for a link. The row goes when it is done.
page_fetches = Table(
    "page_fetches",
    metadata,
    reference("id", "links.id", "CASCADE", primary_key=True),
    string("host"),
    string("task"),
    # Changes when the link is queued again, so that an older attempt cannot finish the newer wish.
    counter("round"),
    flag("is_asked"),
    # What other features have yet to hear of: the "save", or after a failure, the "text".
    optional_string("news"),
    counter("attempts"),
    optional_string("error"),
    # Null once we have given up.
    optional_number("due_at", index=True),
    *lease(),
    Index("page_fetches_by_host", "host", "due_at"),
)

# Pages that were fetched without credentials, for anyone who wants the same within a day.
recent_pages = Table(
    "recent_pages",
    metadata,
    string("url_hash", primary_key=True),
    number("fetched_at", index=True),
    Column("file_hash", Text, ForeignKey("media.hash"), index=True),
    Column("packed", LargeBinary, nullable=False),
)
