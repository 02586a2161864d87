from sqlalchemy import Index, Table

from leafpost.schema.columns import (
    flag,
    lease,
    metadata,
    number,
    optional_number,
    optional_string,
    partial_index,
    reference,
    string,
)

summaries = Table(
    "summaries",
    metadata,
    reference("link_id", "links.id", "CASCADE", primary_key=True),
    string("text"),
    string("model"),
    # Of the plain text that was summarised.
    string("source_hash"),
    flag("is_partial"),
    flag("is_cut_off"),
    number("created_at"),
)

# The row goes when its summary is stored. With an error, it is no longer waiting.
summary_requests = Table(
    "summary_requests",
    metadata,
    reference("id", "links.id", "CASCADE", primary_key=True),
    number("user_id", index=True),
    number("asked_at"),
    optional_string("error"),
    optional_string("error_code"),
    *lease(),
    Index("summary_requests_by_lease", "lease_until"),
)
partial_index(
    "summary_requests_waiting", summary_requests.c.error.is_(None), *summary_requests.c["asked_at", "id"]
)

# One row: how the latest request went. Processes lock it to take their turns at the model.
summary_endpoint = Table(
    "summary_endpoint",
    metadata,
    number("id", primary_key=True, autoincrement=False),
    optional_number("tried_at"),
    optional_string("error"),
    optional_string("error_code"),
)
