from sqlalchemy import Index, Table, UniqueConstraint

from leafpost.schema.columns import (
    counter,
    key,
    metadata,
    number,
    optional_number,
    optional_string,
    partial_index,
    reference,
    string,
)

submissions = Table(
    "submissions",
    metadata,
    key(),
    string("form"),
    string("type"),
    string("fields"),
    string("message_key"),
    # The outbox forgets mail a while after it was sent.
    reference("outbox_id", "outbox.id", "SET NULL", nullable=True, index=True),
    number("created_at"),
    Index("submissions_by_form", "form", "id"),
    sqlite_autoincrement=True,
)

form_subscribers = Table(
    "form_subscribers",
    metadata,
    key(),
    string("form"),
    string("email"),
    string("folded_email"),
    string("fields"),
    # In the clear, because its link goes into every newsletter. It can only unsubscribe.
    string("leaving_token", unique=True),
    optional_string("confirming_token"),
    counter("confirmations"),
    counter("last_asked_at"),
    number("created_at"),
    optional_number("joined_at"),
    UniqueConstraint("form", "folded_email"),
    Index("form_subscribers_by_confirming_token", "confirming_token"),
    Index("form_subscribers_joined", "form", "joined_at"),
    sqlite_autoincrement=True,
)
partial_index(
    "form_subscribers_unconfirmed", form_subscribers.c.joined_at.is_(None), form_subscribers.c.last_asked_at
)
