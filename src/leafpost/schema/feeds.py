from sqlalchemy import (
    Column,
    Float,
    ForeignKey,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    and_,
    text,
)

from leafpost.schema.columns import (
    counter,
    flag,
    key,
    lease,
    metadata,
    number,
    optional_number,
    optional_string,
    partial_index,
    reference,
    sealed,
    string,
    user_reference,
)

categories = Table(
    "categories",
    metadata,
    key(),
    user_reference(),
    string("name"),
    string("folded_name"),
    number("created_at"),
    number("updated_at"),
    UniqueConstraint("user_id", "folded_name"),
    sqlite_autoincrement=True,
)

feeds = Table(
    "feeds",
    metadata,
    key(),
    # A hash of the address and, for a feed with credentials, of its one subscriber.
    string("address_key", unique=True),
    string("url"),
    string("host", index=True),
    optional_number("owner_id"),
    # Never fetched: Leafpost itself puts the items in it.
    flag("is_local"),
    sealed("credentials"),
    string("title", server_default=""),
    optional_string("site_url"),
    optional_string("icon_url"),
    Column("icon_hash", Text, ForeignKey("media.hash"), index=True),
    counter("icon_due_at", index=True),
    optional_string("etag"),
    optional_string("last_modified"),
    optional_number("document_hash"),
    Column("posts_per_week", Float, nullable=False, server_default=text("0")),
    flag("has_stubs"),
    optional_number("mean_gap"),
    optional_number("newest_item_at"),
    optional_number("refresh_hint"),
    optional_number("fresh_hint"),
    optional_number("checked_at"),
    optional_number("succeeded_at"),
    counter("next_check_at"),
    # Overdue, but pushed, paused or unfollowed: until then nobody looks at it.
    optional_number("rests_until"),
    counter("held_until"),
    counter("error_count"),
    optional_string("error"),
    optional_string("error_code"),
    optional_string("warning"),
    # The WebSub hub that it names, and whether that has agreed to push to us.
    optional_string("hub_url"),
    optional_string("topic_url"),
    flag("is_pushed"),
    *lease(),
    number("created_at"),
    sqlite_autoincrement=True,
)

FAILING = feeds.c.error_code.is_not(None)
POLLED = ~feeds.c.is_local & feeds.c.rests_until.is_(None)
RESTING = feeds.c.rests_until.is_not(None)
partial_index("feeds_failing", FAILING, feeds.c.error_code)
partial_index("feeds_polled", POLLED, feeds.c.next_check_at)
partial_index("feeds_resting", RESTING, feeds.c.rests_until)
partial_index("feeds_with_hubs", feeds.c.hub_url.is_not(None), feeds.c.id)
partial_index("feeds_pushed", and_(feeds.c.is_pushed), feeds.c.id)
partial_index("feeds_private", feeds.c.owner_id.is_not(None), feeds.c.owner_id)

# The items of a feed's latest document, as packed pairs of fingerprint and article id.
current_items = Table(
    "current_items",
    metadata,
    reference("feed_id", "feeds.id", "CASCADE", primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)

subscriptions = Table(
    "subscriptions",
    metadata,
    key(),
    user_reference(),
    # With no feed, it is the hidden one on which a user's saved pages hang.
    reference("feed_id", "feeds.id", nullable=True, index=True),
    reference("category_id", "categories.id", "SET NULL", nullable=True, index=True),
    optional_string("name"),
    optional_string("icon"),
    flag("is_active", True),
    string("full_text", server_default="auto"),
    optional_string("selector"),
    # Once unsubscribed, the row stays for as long as it has links, and names their source.
    optional_number("removed_at"),
    number("created_at"),
    # The library keeps the rest, in the transaction that changes the links.
    counter("delivered_up_to"),
    counter("total"),
    counter("unread"),
    counter("favorites"),
    counter("last_arrival_at"),
    UniqueConstraint("user_id", "feed_id"),
    sqlite_autoincrement=True,
)
partial_index("subscriptions_removed", subscriptions.c.removed_at.is_not(None), subscriptions.c.removed_at)
