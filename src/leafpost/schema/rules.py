from sqlalchemy import Table

from leafpost.schema.columns import (
    flag,
    key,
    metadata,
    number,
    optional_number,
    reference,
    string,
    user_reference,
)

rules = Table(
    "rules",
    metadata,
    key(),
    user_reference(index=True),
    string("name"),
    flag("is_enabled", True),
    string("scope"),
    # A subscription or a category, and a label. Their ids are never reused, so these are no foreign keys:
    # a rule outlives what it names, matches nothing more, and can say what it has lost.
    optional_number("scope_id"),
    optional_number("label_id"),
    string("quantifier"),
    string("conditions"),
    flag("marks_read"),
    flag("favorites"),
    flag("saves"),
    flag("notifies"),
    # The size of its patterns' programs.
    number("steps"),
    # Drawn at random with each change, so that a sum tells whether any of a user's rules has changed.
    number("revision"),
    sqlite_autoincrement=True,
)

saved_searches = Table(
    "saved_searches",
    metadata,
    key(),
    user_reference(index=True),
    string("name"),
    string("q"),
    string("state"),
    string("sort"),
    reference("subscription_id", "subscriptions.id", "CASCADE", nullable=True, index=True),
    reference("category_id", "categories.id", "CASCADE", nullable=True, index=True),
    reference("label_id", "labels.id", "CASCADE", nullable=True, index=True),
    sqlite_autoincrement=True,
)
