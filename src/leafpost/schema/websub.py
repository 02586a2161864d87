from sqlalchemy import Column, LargeBinary, Table

from leafpost.schema.columns import (
    counter,
    flag,
    key,
    metadata,
    number,
    optional_string,
    reference,
    sealed,
    string,
)

hub_subscriptions = Table(
    "hub_subscriptions",
    metadata,
    key(),
    # With no feed, the hub is being asked to end it.
    reference("feed_id", "feeds.id", "SET NULL", nullable=True, unique=True),
    string("hub_url"),
    string("topic_url"),
    string("base_url"),
    Column("token_hash", LargeBinary, nullable=False, unique=True),
    # The callback's token and the secret that signs pushes.
    sealed("secrets", nullable=False),
    flag("is_pending"),
    flag("is_denied"),
    # Requests since the hub last verified one.
    counter("tries"),
    counter("due_at", index=True),
    counter("expires_at"),
    sqlite_autoincrement=True,
)

# Acknowledged, and waiting for their feed to be free.
hub_pushes = Table(
    "hub_pushes",
    metadata,
    key(),
    reference("subscription_id", "hub_subscriptions.id", "CASCADE", index=True),
    optional_string("content_type"),
    number("size"),
    Column("body", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)
