from sqlalchemy import Column, Index, LargeBinary, Table

from leafpost.schema.columns import (
    counter,
    key,
    metadata,
    number,
    optional_number,
    optional_string,
    reference,
    sealed,
    string,
    user_reference,
)

destinations = Table(
    "destinations",
    metadata,
    key(),
    user_reference(index=True),
    string("kind"),
    string("name"),
    string("host"),
    # The address and its secrets. Without them, it came from an export and waits to be given them.
    sealed("sealed"),
    # What its user's browser spoke and called this server, for want of a chosen language and a BASE_URL.
    string("language", server_default="en"),
    string("origin", server_default=""),
    # A browser's push subscription ends with the sign-in that made it.
    reference("token_id", "tokens.id", "CASCADE", nullable=True, unique=True),
    Column("endpoint_hash", LargeBinary),
    # The newest notice that was handed to the outbox, and the message that carries it.
    counter("told_up_to"),
    optional_number("message_id"),
    counter("held_until"),
    optional_number("delivered_at"),
    optional_number("failed_at"),
    optional_string("error"),
    optional_string("error_code"),
    number("created_at"),
    sqlite_autoincrement=True,
)

notifying_subscriptions = Table(
    "notifying_subscriptions",
    metadata,
    reference("subscription_id", "subscriptions.id", "CASCADE", primary_key=True),
)

# The articles to tell of. A row outlives its telling, so that no article is told twice.
notices = Table(
    "notices",
    metadata,
    key(),
    user_reference(),
    reference("link_id", "links.id", "CASCADE", unique=True),
    # The name of the rule that chose it; with none, its feed did.
    optional_string("rule"),
    number("created_at"),
    Index("notices_by_user", "user_id", "id"),
    sqlite_autoincrement=True,
)
