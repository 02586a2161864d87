from sqlalchemy import Column, ForeignKey, LargeBinary, Table, Text, UniqueConstraint

from leafpost.schema.columns import (
    counter,
    flag,
    key,
    lease,
    metadata,
    number,
    optional_number,
    optional_string,
    reference,
    sealed,
    string,
    user_reference,
)

newsletter_addresses = Table(
    "newsletter_addresses",
    metadata,
    key(),
    user_reference(index=True),
    string("name"),
    # In the clear, because its user copies it into every sign-up form. It can only send them mail.
    string("local_part", unique=True),
    number("created_at"),
    optional_number("last_used_at"),
    # A revoked one stays, so that no import can bring it back.
    optional_number("revoked_at"),
    sqlite_autoincrement=True,
)

# A sender outlives its feed: one whose user has no subscription to `feed_url` has been left.
newsletter_senders = Table(
    "newsletter_senders",
    metadata,
    key(),
    user_reference(),
    string("feed_url"),
    string("name"),
    string("address"),
    optional_string("list_id"),
    optional_string("unsubscribe_url"),
    flag("is_one_click"),
    optional_string("unsubscribe_mailto"),
    optional_number("unsubscribed_at"),
    counter("refused"),
    number("last_mail_at"),
    UniqueConstraint("user_id", "feed_url"),
    sqlite_autoincrement=True,
)

# Every message that a user has had, even if it was purged since.
newsletter_receipts = Table(
    "newsletter_receipts",
    metadata,
    user_reference(primary_key=True),
    Column("fingerprint", LargeBinary, primary_key=True),
)

# The images and attachments of an article that has no link yet, because its feed is paused.
newsletter_files = Table(
    "newsletter_files",
    metadata,
    reference("article_id", "articles.id", "CASCADE", primary_key=True),
    string("url", primary_key=True),
    Column("file_hash", Text, ForeignKey("media.hash"), nullable=False, index=True),
)

newsletter_mailboxes = Table(
    "newsletter_mailboxes",
    metadata,
    key(),
    user_reference(index=True),
    string("host"),
    number("port"),
    string("security"),
    string("username"),
    # One that came from an export has none, and is not polled.
    sealed("password"),
    string("folder"),
    flag("takes_lists_only"),
    optional_number("uid_validity"),
    counter("last_uid"),
    counter("skipped"),
    optional_number("succeeded_at"),
    counter("next_check_at", index=True),
    counter("error_count"),
    optional_string("error"),
    optional_string("error_code"),
    *lease(),
    sqlite_autoincrement=True,
)
