from sqlalchemy import Column, Index, LargeBinary, Table

from leafpost.schema.columns import (
    counter,
    flag,
    key,
    metadata,
    number,
    optional_number,
    optional_string,
    reference,
    string,
    user_reference,
)

users = Table(
    "users",
    metadata,
    key(),
    string("public_id", unique=True),
    string("username"),
    string("folded_name", unique=True),
    string("password_hash"),
    optional_string("email"),
    optional_string("folded_email", index=True),
    string("digest_frequency", server_default="never"),
    flag("is_admin"),
    flag("is_banned"),
    # Banned too, until the job that deletes it has finished.
    flag("is_being_deleted"),
    optional_number("last_seen_at"),
    # Of its view, which events and projections carry.
    counter("revision"),
    # Tells whether a copy of the user's modules is current.
    counter("modules_stamp"),
    number("created_at"),
    sqlite_autoincrement=True,
)

Index("users_by_role", users.c.is_admin, users.c.is_banned)

tokens = Table(
    "tokens",
    metadata,
    key(),
    user_reference(index=True),
    # What a remember-me token, an app password or a refresh token opened ends with it.
    reference("parent_id", "tokens.id", "CASCADE", nullable=True, index=True),
    string("kind"),
    # Only app passwords and API tokens have one.
    optional_string("name"),
    Column("hash", LargeBinary, nullable=False, unique=True),
    string("user_agent"),
    string("address"),
    number("created_at"),
    number("last_used_at"),
    number("expires_at", index=True),
    sqlite_autoincrement=True,
)

setup_links = Table("setup_links", metadata, Column("hash", LargeBinary, primary_key=True))
