"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Int64 = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _create_tables()
    for name in ("search_index", "search_index_of_highlights"):
        if op.get_bind().dialect.name == "sqlite":
            _create_sqlite_search_index(name)
        else:
            _create_postgresql_search_index(name)


def _create_sqlite_search_index(name: str) -> None:
    # The text goes first: a word in any later column costs two bytes more.
    op.execute(
        f"CREATE VIRTUAL TABLE {name} USING fts5"
        "(text, title, author, content='', contentless_delete=1, tokenize='ascii')"
    )
    # FTS5's own merging can hold the writer for half a second, so the worker merges in small steps.
    options = {"automerge": 0, "usermerge": 8, "crisismerge": 128}
    # Room for all that one commit adds, which then makes one segment.
    for option, value in (options | {"hashsize": 8 * 1024 * 1024}).items():
        op.execute(f"INSERT INTO {name} ({name}, rank) VALUES ('{option}', {value})")


def _create_postgresql_search_index(name: str) -> None:
    op.execute(
        f"CREATE TABLE {name} (id bigint PRIMARY KEY, title text NOT NULL, words text NOT NULL,"
        " terms tsvector GENERATED ALWAYS AS"
        " (array_to_tsvector(array_remove(string_to_array(words, ' '), ''))) STORED)"
    )
    op.execute(f"CREATE INDEX {name}_by_terms ON {name} USING gin (terms)")
    # The default compression takes longer than all the rest of storing an article.
    has_lz4 = "SELECT 1 FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"
    if op.get_bind().exec_driver_sql(has_lz4).first():
        op.execute(f"ALTER TABLE {name} ALTER words SET COMPRESSION lz4, ALTER terms SET COMPRESSION lz4")


def _create_tables() -> None:
    op.create_table(
        "bodies",
        sa.Column("id", Int64, nullable=False),
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="bodies_key"),
        sa.UniqueConstraint("hash", name="bodies_unique_hash"),
    )
    op.create_table(
        "chores",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("due_at", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("done_up_to", Int64, server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("name", name="chores_key"),
        info={"is_transient": True},
    )
    op.create_table(
        "event_relay",
        sa.Column("id", Int64, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("sent_up_to", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("stream_sequence", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("lease_holder", Int64, nullable=True),
        sa.Column("lease_until", Int64, server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("id", name="event_relay_key"),
        info={"is_transient": True},
    )
    op.create_table(
        "events",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("payload", sa.Text(), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.PrimaryKeyConstraint("id", name="events_key"),
    )
    op.create_table(
        "form_subscribers",
        sa.Column("id", Int64, nullable=False),
        sa.Column("form", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("folded_email", sa.Text(), nullable=False),
        sa.Column("fields", sa.Text(), nullable=False),
        sa.Column("leaving_token", sa.Text(), nullable=False),
        sa.Column("confirming_token", sa.Text(), nullable=True),
        sa.Column("confirmations", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("last_asked_at", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.Column("joined_at", Int64, nullable=True),
        sa.PrimaryKeyConstraint("id", name="form_subscribers_key"),
        sa.UniqueConstraint("form", "folded_email", name="form_subscribers_unique_form_folded_email"),
        sa.UniqueConstraint("leaving_token", name="form_subscribers_unique_leaving_token"),
        sqlite_autoincrement=True,
    )
    op.create_index("form_subscribers_by_confirming_token", "form_subscribers", ["confirming_token"])
    op.create_index("form_subscribers_joined", "form_subscribers", ["form", "joined_at"])
    op.create_index(
        "form_subscribers_unconfirmed",
        "form_subscribers",
        ["last_asked_at"],
        sqlite_where=sa.text("joined_at IS NULL"),
        postgresql_where=sa.text("joined_at IS NULL"),
    )
    op.create_table(
        "host_holds",
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("held_until", Int64, nullable=False),
        sa.PrimaryKeyConstraint("host", name="host_holds_key"),
    )
    op.create_table(
        "keyset_holders",
        sa.Column("process", sa.Text(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("key_ids", sa.Text(), nullable=False),
        sa.Column("seen_at", Int64, nullable=False),
        sa.PrimaryKeyConstraint("process", name="keyset_holders_key"),
        info={"is_transient": True},
    )
    op.create_table(
        "measures",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("labels", sa.Text(), nullable=False),
        sa.Column("value", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("name", "labels", name="measures_key"),
        info={"is_transient": True},
    )
    op.create_table(
        "media",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("content_type", sa.Text(), nullable=False),
        sa.Column("stored_at", Int64, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("hash", name="media_key"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", Int64, nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("payload", sa.LargeBinary(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("attempts", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("due_at", Int64, nullable=False),
        sa.Column("lease_holder", Int64, nullable=True),
        sa.Column("lease_until", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.PrimaryKeyConstraint("id", name="outbox_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("outbox_due", "outbox", ["status", "due_at"])
    op.create_table(
        "processes",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("is_worker", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("has_stopped", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("seen_at", Int64, nullable=False),
        sa.PrimaryKeyConstraint("id", name="processes_key"),
        info={"is_transient": True},
    )
    op.create_table(
        "sealed_signing_keys",
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("purpose", name="sealed_signing_keys_key"),
    )
    op.create_table(
        "sealing",
        sa.Column("id", Int64, autoincrement=False, nullable=False),
        sa.Column("key_id", Int64, nullable=False),
        sa.Column("proof", sa.LargeBinary(), nullable=False),
        sa.Column("previous_proof", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="sealing_key"),
    )
    op.create_table(
        "setup_links",
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("hash", name="setup_links_key"),
    )
    op.create_table(
        "signing_keys",
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("purpose", name="signing_keys_key"),
    )
    op.create_table(
        "summary_endpoint",
        sa.Column("id", Int64, autoincrement=False, nullable=False),
        sa.Column("tried_at", Int64, nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("error_code", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="summary_endpoint_key"),
    )
    op.create_table(
        "users",
        sa.Column("id", Int64, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("folded_email", sa.Text(), nullable=True),
        sa.Column("digest_frequency", sa.Text(), server_default="never", nullable=False),
        sa.Column("is_admin", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_banned", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_being_deleted", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("last_seen_at", Int64, nullable=True),
        sa.Column("revision", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("modules_stamp", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.PrimaryKeyConstraint("id", name="users_key"),
        sa.UniqueConstraint("folded_name", name="users_unique_folded_name"),
        sa.UniqueConstraint("public_id", name="users_unique_public_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("users_by_folded_email", "users", ["folded_email"])
    op.create_index("users_by_role", "users", ["is_admin", "is_banned"])
    op.create_table(
        "categories",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.Column("updated_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="categories_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="categories_key"),
        sa.UniqueConstraint("user_id", "folded_name", name="categories_unique_user_id_folded_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "digest_letters",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("contents", sa.Text(), nullable=False),
        sa.Column("message_key", sa.Text(), nullable=False),
        sa.Column("outbox_id", Int64, nullable=True),
        sa.Column("unsent", sa.Text(), nullable=True),
        sa.Column("created_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="digest_letters_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="digest_letters_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("digest_letters_by_address", "digest_letters", ["address"])
    op.create_index("digest_letters_by_created_at", "digest_letters", ["created_at"])
    op.create_index("digest_letters_by_user_id", "digest_letters", ["user_id"])
    op.create_table(
        "digest_states",
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("asked_address", sa.Text(), nullable=True),
        sa.Column("confirmed_address", sa.Text(), nullable=True),
        sa.Column("due_at", Int64, nullable=True),
        sa.Column("timetable", sa.Text(), nullable=True),
        sa.Column("claimed_day", Int64, nullable=True),
        sa.Column("claimed_at", Int64, nullable=True),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="digest_states_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", name="digest_states_key"),
    )
    op.create_index("digest_states_by_due_at", "digest_states", ["due_at"])
    op.create_table(
        "feeds",
        sa.Column("id", Int64, nullable=False),
        sa.Column("address_key", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("owner_id", Int64, nullable=True),
        sa.Column("is_local", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("credentials", sa.LargeBinary(), nullable=True),
        sa.Column("title", sa.Text(), server_default="", nullable=False),
        sa.Column("site_url", sa.Text(), nullable=True),
        sa.Column("icon_url", sa.Text(), nullable=True),
        sa.Column("icon_hash", sa.Text(), nullable=True),
        sa.Column("icon_due_at", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("etag", sa.Text(), nullable=True),
        sa.Column("last_modified", sa.Text(), nullable=True),
        sa.Column("document_hash", Int64, nullable=True),
        sa.Column("posts_per_week", sa.Float(), server_default=sa.text("0"), nullable=False),
        sa.Column("has_stubs", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("mean_gap", Int64, nullable=True),
        sa.Column("newest_item_at", Int64, nullable=True),
        sa.Column("refresh_hint", Int64, nullable=True),
        sa.Column("fresh_hint", Int64, nullable=True),
        sa.Column("checked_at", Int64, nullable=True),
        sa.Column("succeeded_at", Int64, nullable=True),
        sa.Column("next_check_at", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("rests_until", Int64, nullable=True),
        sa.Column("held_until", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("error_count", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("error_code", sa.Text(), nullable=True),
        sa.Column("warning", sa.Text(), nullable=True),
        sa.Column("hub_url", sa.Text(), nullable=True),
        sa.Column("topic_url", sa.Text(), nullable=True),
        sa.Column("is_pushed", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("lease_holder", Int64, nullable=True),
        sa.Column("lease_until", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(["icon_hash"], ["media.hash"], name="feeds_icon_hash_reference"),
        sa.PrimaryKeyConstraint("id", name="feeds_key"),
        sa.UniqueConstraint("address_key", name="feeds_unique_address_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("feeds_by_host", "feeds", ["host"])
    op.create_index("feeds_by_icon_due_at", "feeds", ["icon_due_at"])
    op.create_index("feeds_by_icon_hash", "feeds", ["icon_hash"])
    op.create_index(
        "feeds_failing",
        "feeds",
        ["error_code"],
        sqlite_where=sa.text("error_code IS NOT NULL"),
        postgresql_where=sa.text("error_code IS NOT NULL"),
    )
    op.create_index(
        "feeds_polled",
        "feeds",
        ["next_check_at"],
        sqlite_where=sa.text("is_local = 0 AND rests_until IS NULL"),
        postgresql_where=sa.text("NOT is_local AND rests_until IS NULL"),
    )
    op.create_index(
        "feeds_private",
        "feeds",
        ["owner_id"],
        sqlite_where=sa.text("owner_id IS NOT NULL"),
        postgresql_where=sa.text("owner_id IS NOT NULL"),
    )
    op.create_index(
        "feeds_pushed",
        "feeds",
        ["id"],
        sqlite_where=sa.text("is_pushed = 1"),
        postgresql_where=sa.text("is_pushed"),
    )
    op.create_index(
        "feeds_resting",
        "feeds",
        ["rests_until"],
        sqlite_where=sa.text("rests_until IS NOT NULL"),
        postgresql_where=sa.text("rests_until IS NOT NULL"),
    )
    op.create_index(
        "feeds_with_hubs",
        "feeds",
        ["id"],
        sqlite_where=sa.text("hub_url IS NOT NULL"),
        postgresql_where=sa.text("hub_url IS NOT NULL"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("is_listed", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("total", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("done", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("state", sa.Text(), nullable=True),
        sa.Column("result", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("attempts", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("lease_holder", Int64, nullable=True),
        sa.Column("lease_until", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.Column("finished_at", Int64, nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="jobs_user_id_reference", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="jobs_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("jobs_by_finished_at", "jobs", ["finished_at"])
    op.create_index("jobs_by_user_id", "jobs", ["user_id"])
    op.create_table(
        "labels",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("color", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("position", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="labels_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="labels_key"),
        sa.UniqueConstraint("user_id", "folded_name", name="labels_unique_user_id_folded_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "modules",
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("is_enabled", sa.Boolean(), server_default=sa.true(), nullable=False),
        sa.Column("config", sa.Text(), nullable=False),
        sa.Column("revision", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="modules_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "name", name="modules_key"),
    )
    op.create_table(
        "newsletter_addresses",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("local_part", sa.Text(), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.Column("last_used_at", Int64, nullable=True),
        sa.Column("revoked_at", Int64, nullable=True),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="newsletter_addresses_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="newsletter_addresses_key"),
        sa.UniqueConstraint("local_part", name="newsletter_addresses_unique_local_part"),
        sqlite_autoincrement=True,
    )
    op.create_index("newsletter_addresses_by_user_id", "newsletter_addresses", ["user_id"])
    op.create_table(
        "newsletter_mailboxes",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("port", Int64, nullable=False),
        sa.Column("security", sa.Text(), nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("password", sa.LargeBinary(), nullable=True),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("takes_lists_only", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("uid_validity", Int64, nullable=True),
        sa.Column("last_uid", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("skipped", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("succeeded_at", Int64, nullable=True),
        sa.Column("next_check_at", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("error_count", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("error_code", sa.Text(), nullable=True),
        sa.Column("lease_holder", Int64, nullable=True),
        sa.Column("lease_until", Int64, server_default=sa.text("0"), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="newsletter_mailboxes_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="newsletter_mailboxes_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("newsletter_mailboxes_by_next_check_at", "newsletter_mailboxes", ["next_check_at"])
    op.create_index("newsletter_mailboxes_by_user_id", "newsletter_mailboxes", ["user_id"])
    op.create_table(
        "newsletter_receipts",
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="newsletter_receipts_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "fingerprint", name="newsletter_receipts_key"),
    )
    op.create_table(
        "newsletter_senders",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("feed_url", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("list_id", sa.Text(), nullable=True),
        sa.Column("unsubscribe_url", sa.Text(), nullable=True),
        sa.Column("is_one_click", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("unsubscribe_mailto", sa.Text(), nullable=True),
        sa.Column("unsubscribed_at", Int64, nullable=True),
        sa.Column("refused", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("last_mail_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="newsletter_senders_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="newsletter_senders_key"),
        sa.UniqueConstraint("user_id", "feed_url", name="newsletter_senders_unique_user_id_feed_url"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "recent_pages",
        sa.Column("url_hash", sa.Text(), nullable=False),
        sa.Column("fetched_at", Int64, nullable=False),
        sa.Column("file_hash", sa.Text(), nullable=True),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["file_hash"], ["media.hash"], name="recent_pages_file_hash_reference"),
        sa.PrimaryKeyConstraint("url_hash", name="recent_pages_key"),
    )
    op.create_index("recent_pages_by_fetched_at", "recent_pages", ["fetched_at"])
    op.create_index("recent_pages_by_file_hash", "recent_pages", ["file_hash"])
    op.create_table(
        "rules",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("is_enabled", sa.Boolean(), server_default=sa.true(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("scope_id", Int64, nullable=True),
        sa.Column("label_id", Int64, nullable=True),
        sa.Column("quantifier", sa.Text(), nullable=False),
        sa.Column("conditions", sa.Text(), nullable=False),
        sa.Column("marks_read", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("favorites", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("saves", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("notifies", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("steps", Int64, nullable=False),
        sa.Column("revision", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="rules_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="rules_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("rules_by_user_id", "rules", ["user_id"])
    op.create_table(
        "submissions",
        sa.Column("id", Int64, nullable=False),
        sa.Column("form", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("fields", sa.Text(), nullable=False),
        sa.Column("message_key", sa.Text(), nullable=False),
        sa.Column("outbox_id", Int64, nullable=True),
        sa.Column("created_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["outbox_id"], ["outbox.id"], name="submissions_outbox_id_reference", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="submissions_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("submissions_by_form", "submissions", ["form", "id"])
    op.create_index("submissions_by_outbox_id", "submissions", ["outbox_id"])
    op.create_table(
        "tokens",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("parent_id", Int64, nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("hash", sa.LargeBinary(), nullable=False),
        sa.Column("user_agent", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.Column("last_used_at", Int64, nullable=False),
        sa.Column("expires_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["parent_id"], ["tokens.id"], name="tokens_parent_id_reference", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="tokens_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="tokens_key"),
        sa.UniqueConstraint("hash", name="tokens_unique_hash"),
        sqlite_autoincrement=True,
    )
    op.create_index("tokens_by_expires_at", "tokens", ["expires_at"])
    op.create_index("tokens_by_parent_id", "tokens", ["parent_id"])
    op.create_index("tokens_by_user_id", "tokens", ["user_id"])
    op.create_table(
        "articles",
        sa.Column("id", Int64, nullable=False),
        sa.Column("feed_id", Int64, nullable=True),
        sa.Column("body_id", Int64, nullable=True),
        sa.Column("guid_key", Int64, nullable=True),
        sa.Column("url_key", Int64, nullable=False),
        sa.Column("link_key", Int64, nullable=False),
        sa.Column("title_key", Int64, nullable=False),
        sa.Column("text_key", Int64, nullable=False),
        sa.Column("published_at", Int64, nullable=True),
        sa.Column("reading_minutes", sa.Float(), server_default=sa.text("0"), nullable=False),
        sa.Column("is_page", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("kind", sa.Text(), server_default="article", nullable=False),
        sa.Column("guid", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=True),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("image_url", sa.Text(), nullable=True),
        sa.Column("tags", sa.Text(), nullable=False),
        sa.Column("enclosures", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["body_id"], ["bodies.id"], name="articles_body_id_reference"),
        sa.ForeignKeyConstraint(["feed_id"], ["feeds.id"], name="articles_feed_id_reference"),
        sa.PrimaryKeyConstraint("id", name="articles_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("articles_by_body_id", "articles", ["body_id"])
    op.create_index("articles_by_guid", "articles", ["feed_id", "guid_key"])
    op.create_index("articles_by_url", "articles", ["url_key", "feed_id"])
    op.create_table(
        "current_items",
        sa.Column("feed_id", Int64, nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["feed_id"], ["feeds.id"], name="current_items_feed_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("feed_id", name="current_items_key"),
    )
    op.create_table(
        "destinations",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=True),
        sa.Column("language", sa.Text(), server_default="en", nullable=False),
        sa.Column("origin", sa.Text(), server_default="", nullable=False),
        sa.Column("token_id", Int64, nullable=True),
        sa.Column("endpoint_hash", sa.LargeBinary(), nullable=True),
        sa.Column("told_up_to", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("message_id", Int64, nullable=True),
        sa.Column("held_until", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("delivered_at", Int64, nullable=True),
        sa.Column("failed_at", Int64, nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("error_code", sa.Text(), nullable=True),
        sa.Column("created_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["token_id"], ["tokens.id"], name="destinations_token_id_reference", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="destinations_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="destinations_key"),
        sa.UniqueConstraint("token_id", name="destinations_unique_token_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("destinations_by_user_id", "destinations", ["user_id"])
    op.create_table(
        "hub_subscriptions",
        sa.Column("id", Int64, nullable=False),
        sa.Column("feed_id", Int64, nullable=True),
        sa.Column("hub_url", sa.Text(), nullable=False),
        sa.Column("topic_url", sa.Text(), nullable=False),
        sa.Column("base_url", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.LargeBinary(), nullable=False),
        sa.Column("secrets", sa.LargeBinary(), nullable=False),
        sa.Column("is_pending", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_denied", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("tries", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("due_at", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("expires_at", Int64, server_default=sa.text("0"), nullable=False),
        sa.ForeignKeyConstraint(
            ["feed_id"], ["feeds.id"], name="hub_subscriptions_feed_id_reference", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="hub_subscriptions_key"),
        sa.UniqueConstraint("feed_id", name="hub_subscriptions_unique_feed_id"),
        sa.UniqueConstraint("token_hash", name="hub_subscriptions_unique_token_hash"),
        sqlite_autoincrement=True,
    )
    op.create_index("hub_subscriptions_by_due_at", "hub_subscriptions", ["due_at"])
    op.create_table(
        "import_chunks",
        sa.Column("job_id", Int64, nullable=False),
        sa.Column("position", Int64, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="import_chunks_job_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("job_id", "position", name="import_chunks_key"),
    )
    op.create_table(
        "job_inputs",
        sa.Column("job_id", Int64, nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.Column("secret", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="job_inputs_job_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("job_id", name="job_inputs_key"),
    )
    op.create_table(
        "job_lines",
        sa.Column("job_id", Int64, nullable=False),
        sa.Column("position", Int64, nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="job_lines_job_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("job_id", "position", name="job_lines_key"),
    )
    op.create_table(
        "shares",
        sa.Column("label_id", Int64, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.LargeBinary(), nullable=True),
        sa.Column("sealed_token", sa.LargeBinary(), nullable=True),
        sa.Column("is_paused", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("shows_highlights", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("shows_notes", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["label_id"], ["labels.id"], name="shares_label_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("label_id", name="shares_key"),
        sa.UniqueConstraint("token_hash", name="shares_unique_token_hash"),
    )
    op.create_table(
        "subscriptions",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("feed_id", Int64, nullable=True),
        sa.Column("category_id", Int64, nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("icon", sa.Text(), nullable=True),
        sa.Column("is_active", sa.Boolean(), server_default=sa.true(), nullable=False),
        sa.Column("full_text", sa.Text(), server_default="auto", nullable=False),
        sa.Column("selector", sa.Text(), nullable=True),
        sa.Column("removed_at", Int64, nullable=True),
        sa.Column("created_at", Int64, nullable=False),
        sa.Column("delivered_up_to", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("total", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("unread", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("favorites", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("last_arrival_at", Int64, server_default=sa.text("0"), nullable=False),
        sa.ForeignKeyConstraint(
            ["category_id"],
            ["categories.id"],
            name="subscriptions_category_id_reference",
            ondelete="SET NULL",
        ),
        sa.ForeignKeyConstraint(["feed_id"], ["feeds.id"], name="subscriptions_feed_id_reference"),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="subscriptions_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="subscriptions_key"),
        sa.UniqueConstraint("user_id", "feed_id", name="subscriptions_unique_user_id_feed_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("subscriptions_by_category_id", "subscriptions", ["category_id"])
    op.create_index("subscriptions_by_feed_id", "subscriptions", ["feed_id"])
    op.create_index(
        "subscriptions_removed",
        "subscriptions",
        ["removed_at"],
        sqlite_where=sa.text("removed_at IS NOT NULL"),
        postgresql_where=sa.text("removed_at IS NOT NULL"),
    )
    op.create_table(
        "hub_pushes",
        sa.Column("id", Int64, nullable=False),
        sa.Column("subscription_id", Int64, nullable=False),
        sa.Column("content_type", sa.Text(), nullable=True),
        sa.Column("size", Int64, nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["subscription_id"],
            ["hub_subscriptions.id"],
            name="hub_pushes_subscription_id_reference",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="hub_pushes_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("hub_pushes_by_subscription_id", "hub_pushes", ["subscription_id"])
    op.create_table(
        "links",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("subscription_id", Int64, nullable=False),
        sa.Column("article_id", Int64, nullable=False),
        sa.Column("shown_id", Int64, nullable=False),
        sa.Column("category_id", Int64, nullable=True),
        sa.Column("sort_at", Int64, nullable=False),
        sa.Column("is_read", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_favorite", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("saved_at", Int64, nullable=True),
        sa.Column("archived_at", Int64, nullable=True),
        sa.Column("has_own_title", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_labelled", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("highlight_count", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("is_hidden", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("position", sa.Float(), server_default=sa.text("0"), nullable=False),
        sa.Column("position_anchor", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.Column("updated_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], name="links_article_id_reference"),
        sa.ForeignKeyConstraint(["shown_id"], ["articles.id"], name="links_shown_id_reference"),
        sa.ForeignKeyConstraint(
            ["subscription_id"], ["subscriptions.id"], name="links_subscription_id_reference"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="links_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="links_key"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "links_all",
        "links",
        ["user_id", "sort_at", "id"],
        sqlite_where=sa.text("is_hidden = 0"),
        postgresql_where=sa.text("NOT is_hidden"),
    )
    op.create_index(
        "links_archived",
        "links",
        ["user_id", "saved_at", "id"],
        sqlite_where=sa.text("archived_at IS NOT NULL"),
        postgresql_where=sa.text("archived_at IS NOT NULL"),
    )
    op.create_index("links_by_arrival", "links", ["user_id", "id"])
    op.create_index("links_by_article", "links", ["article_id", "user_id"])
    op.create_index("links_by_shown", "links", ["shown_id", "user_id", "is_hidden", "sort_at"])
    op.create_index("links_by_subscription", "links", ["subscription_id", "is_hidden", "sort_at", "id"])
    op.create_index(
        "links_favorite",
        "links",
        ["user_id", "sort_at", "id"],
        sqlite_where=sa.text("is_hidden = 0 AND is_favorite = 1"),
        postgresql_where=sa.text("NOT is_hidden AND is_favorite"),
    )
    op.create_index(
        "links_saved_by_date",
        "links",
        ["user_id", "sort_at", "id"],
        sqlite_where=sa.text("is_hidden = 0 AND saved_at IS NOT NULL"),
        postgresql_where=sa.text("NOT is_hidden AND saved_at IS NOT NULL"),
    )
    op.create_index(
        "links_in_category",
        "links",
        ["user_id", "category_id", "sort_at", "id"],
        sqlite_where=sa.text("is_hidden = 0"),
        postgresql_where=sa.text("NOT is_hidden"),
    )
    op.create_index(
        "links_read",
        "links",
        ["user_id", "sort_at", "id"],
        sqlite_where=sa.text("is_hidden = 0 AND is_read = 1"),
        postgresql_where=sa.text("NOT is_hidden AND is_read"),
    )
    op.create_index(
        "links_saved",
        "links",
        ["user_id", "saved_at", "id"],
        sqlite_where=sa.text("saved_at IS NOT NULL AND archived_at IS NULL"),
        postgresql_where=sa.text("saved_at IS NOT NULL AND archived_at IS NULL"),
    )
    op.create_index(
        "links_unread",
        "links",
        ["user_id", "sort_at", "id"],
        sqlite_where=sa.text("is_hidden = 0 AND is_read = 0"),
        postgresql_where=sa.text("NOT is_hidden AND NOT is_read"),
    )
    op.create_index(
        "links_unread_in_category",
        "links",
        ["user_id", "category_id", "sort_at", "id"],
        sqlite_where=sa.text("is_hidden = 0 AND is_read = 0"),
        postgresql_where=sa.text("NOT is_hidden AND NOT is_read"),
    )
    op.create_index(
        "links_unread_in_subscription",
        "links",
        ["subscription_id", "is_hidden", "sort_at", "id"],
        sqlite_where=sa.text("is_hidden = 0 AND is_read = 0"),
        postgresql_where=sa.text("NOT is_hidden AND NOT is_read"),
    )
    op.create_table(
        "newsletter_files",
        sa.Column("article_id", Int64, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("file_hash", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["article_id"], ["articles.id"], name="newsletter_files_article_id_reference", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["file_hash"], ["media.hash"], name="newsletter_files_file_hash_reference"),
        sa.PrimaryKeyConstraint("article_id", "url", name="newsletter_files_key"),
    )
    op.create_index("newsletter_files_by_file_hash", "newsletter_files", ["file_hash"])
    op.create_table(
        "notifying_subscriptions",
        sa.Column("subscription_id", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["subscription_id"],
            ["subscriptions.id"],
            name="notifying_subscriptions_subscription_id_reference",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("subscription_id", name="notifying_subscriptions_key"),
    )
    op.create_table(
        "saved_searches",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("q", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("sort", sa.Text(), nullable=False),
        sa.Column("subscription_id", Int64, nullable=True),
        sa.Column("category_id", Int64, nullable=True),
        sa.Column("label_id", Int64, nullable=True),
        sa.ForeignKeyConstraint(
            ["category_id"],
            ["categories.id"],
            name="saved_searches_category_id_reference",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["label_id"], ["labels.id"], name="saved_searches_label_id_reference", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["subscription_id"],
            ["subscriptions.id"],
            name="saved_searches_subscription_id_reference",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="saved_searches_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="saved_searches_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("saved_searches_by_category_id", "saved_searches", ["category_id"])
    op.create_index("saved_searches_by_label_id", "saved_searches", ["label_id"])
    op.create_index("saved_searches_by_subscription_id", "saved_searches", ["subscription_id"])
    op.create_index("saved_searches_by_user_id", "saved_searches", ["user_id"])
    op.create_table(
        "highlights",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("link_id", Int64, nullable=False),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.Column("prefix", sa.Text(), nullable=False),
        sa.Column("suffix", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("color", sa.Text(), nullable=False),
        sa.Column("ranges", sa.Text(), nullable=True),
        sa.Column("created_at", Int64, nullable=False),
        sa.Column("updated_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["link_id"], ["links.id"], name="highlights_link_id_reference", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="highlights_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="highlights_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("highlights_by_date", "highlights", ["user_id", "created_at", "id"])
    op.create_index("highlights_by_link_id", "highlights", ["link_id"])
    op.create_table(
        "link_files",
        sa.Column("link_id", Int64, nullable=False),
        sa.Column("url_key", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("file_hash", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["file_hash"], ["media.hash"], name="link_files_file_hash_reference"),
        sa.ForeignKeyConstraint(
            ["link_id"], ["links.id"], name="link_files_link_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("link_id", "url_key", name="link_files_key"),
    )
    op.create_index("link_files_by_address", "link_files", ["user_id", "url_key"])
    op.create_index("link_files_by_file_hash", "link_files", ["file_hash"])
    op.create_table(
        "link_labels",
        sa.Column("link_id", Int64, nullable=False),
        sa.Column("label_id", Int64, nullable=False),
        sa.Column("labelled_at", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("sort_at", Int64, nullable=False),
        sa.Column("is_read", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.ForeignKeyConstraint(
            ["label_id"], ["labels.id"], name="link_labels_label_id_reference", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["link_id"], ["links.id"], name="link_labels_link_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("link_id", "label_id", name="link_labels_key"),
    )
    op.create_index("link_labels_by_date", "link_labels", ["label_id", "labelled_at", "link_id"])
    op.create_index("link_labels_by_label", "link_labels", ["label_id", "link_id"])
    op.create_index("link_labels_in_order", "link_labels", ["label_id", "sort_at", "link_id", "is_read"])
    op.create_table(
        "link_spellings",
        sa.Column("id", Int64, nullable=False),
        sa.Column("link_id", Int64, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["link_id"], ["links.id"], name="link_spellings_link_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="link_spellings_key"),
    )
    op.create_index("link_spellings_by_link_id", "link_spellings", ["link_id"])
    op.create_table(
        "notices",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("link_id", Int64, nullable=False),
        sa.Column("rule", sa.Text(), nullable=True),
        sa.Column("created_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["link_id"], ["links.id"], name="notices_link_id_reference", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name="notices_user_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="notices_key"),
        sa.UniqueConstraint("link_id", name="notices_unique_link_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("notices_by_user", "notices", ["user_id", "id"])
    op.create_table(
        "page_fetches",
        sa.Column("id", Int64, nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("round", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("is_asked", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("news", sa.Text(), nullable=True),
        sa.Column("attempts", Int64, server_default=sa.text("0"), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("due_at", Int64, nullable=True),
        sa.Column("lease_holder", Int64, nullable=True),
        sa.Column("lease_until", Int64, server_default=sa.text("0"), nullable=False),
        sa.ForeignKeyConstraint(["id"], ["links.id"], name="page_fetches_id_reference", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="page_fetches_key"),
    )
    op.create_index("page_fetches_by_due_at", "page_fetches", ["due_at"])
    op.create_index("page_fetches_by_host", "page_fetches", ["host", "due_at"])
    op.create_table(
        "private_links",
        sa.Column("link_id", Int64, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["link_id"], ["links.id"], name="private_links_link_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("link_id", "reason", name="private_links_key"),
    )
    op.create_table(
        "summaries",
        sa.Column("link_id", Int64, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("source_hash", sa.Text(), nullable=False),
        sa.Column("is_partial", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("is_cut_off", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("created_at", Int64, nullable=False),
        sa.ForeignKeyConstraint(
            ["link_id"], ["links.id"], name="summaries_link_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("link_id", name="summaries_key"),
    )
    op.create_table(
        "summary_requests",
        sa.Column("id", Int64, nullable=False),
        sa.Column("user_id", Int64, nullable=False),
        sa.Column("asked_at", Int64, nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("error_code", sa.Text(), nullable=True),
        sa.Column("lease_holder", Int64, nullable=True),
        sa.Column("lease_until", Int64, server_default=sa.text("0"), nullable=False),
        sa.ForeignKeyConstraint(
            ["id"], ["links.id"], name="summary_requests_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="summary_requests_key"),
    )
    op.create_index("summary_requests_by_lease", "summary_requests", ["lease_until"])
    op.create_index("summary_requests_by_user_id", "summary_requests", ["user_id"])
    op.create_index(
        "summary_requests_waiting",
        "summary_requests",
        ["asked_at", "id"],
        sqlite_where=sa.text("error IS NULL"),
        postgresql_where=sa.text("error IS NULL"),
    )
