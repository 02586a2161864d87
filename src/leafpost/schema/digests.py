from sqlalchemy import Table

from leafpost.schema.columns import (
    key,
    metadata,
    number,
    optional_number,
    optional_string,
    string,
    user_reference,
)

digest_states = Table(
    "digest_states",
    metadata,
    user_reference(primary_key=True),
    # Folded. Each counts only for as long as it is the account's address.
    optional_string("asked_address"),
    optional_string("confirmed_address"),
    # When the next digest is due, and the settings from which that was worked out.
    optional_number("due_at", index=True),
    optional_string("timetable"),
    # The last period that was claimed: its local date as an ordinal, and the moment of the claim.
    optional_number("claimed_day"),
    optional_number("claimed_at"),
)

digest_letters = Table(
    "digest_letters",
    metadata,
    key(),
    user_reference(index=True),
    string("kind"),
    string("address", index=True),
    string("contents"),
    string("message_key"),
    optional_number("outbox_id"),
    # Why it never left, if that was our own decision.
    optional_string("unsent"),
    number("created_at", index=True),
    sqlite_autoincrement=True,
)
