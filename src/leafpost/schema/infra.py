from sqlalchemy import Column, Index, LargeBinary, Table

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

signing_keys = Table(
    "signing_keys", metadata, string("purpose", primary_key=True), Column("key", LargeBinary, nullable=False)
)

events = Table(
    "events", metadata, key(), number("user_id"), string("subject"), string("payload"), number("created_at")
)

# One row, once NATS is in use: how far the events have been sent, and who is sending.
event_relay = Table(
    "event_relay",
    metadata,
    key(),
    string("source"),
    counter("sent_up_to"),
    counter("stream_sequence"),
    *lease(),
    info={"is_transient": True},
)

jobs = Table(
    "jobs",
    metadata,
    key(),
    user_reference(index=True, nullable=True),
    string("kind"),
    string("status"),
    # Its user can watch it; the others are details of one request.
    flag("is_listed"),
    counter("total"),
    counter("done"),
    optional_string("state"),
    optional_string("result"),
    optional_string("error"),
    counter("attempts"),
    *lease(),
    number("created_at"),
    optional_number("finished_at", index=True),
    sqlite_autoincrement=True,
)

# Apart from the job's row, which is rewritten at every step.
job_inputs = Table(
    "job_inputs",
    metadata,
    reference("job_id", "jobs.id", "CASCADE", primary_key=True),
    string("data"),
    sealed("secret"),
)

job_lines = Table(
    "job_lines",
    metadata,
    reference("job_id", "jobs.id", "CASCADE", primary_key=True),
    number("position", primary_key=True),
    string("data"),
)

outbox = Table(
    "outbox",
    metadata,
    key(),
    string("channel"),
    string("lane"),
    Column("payload", LargeBinary, nullable=False),
    string("status"),
    counter("attempts"),
    optional_string("error"),
    number("due_at"),
    *lease(),
    number("created_at"),
    Index("outbox_due", "status", "due_at"),
    sqlite_autoincrement=True,
)

media = Table(
    "media",
    metadata,
    string("hash", primary_key=True),
    string("content_type"),
    number("stored_at"),
    Column("data", LargeBinary, nullable=False),
)
