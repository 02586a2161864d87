from sqlalchemy import Column, LargeBinary, Table

from leafpost.schema.columns import flag, metadata, number, reference, sealed, string

shares = Table(
    "shares",
    metadata,
    reference("label_id", "labels.id", "CASCADE", primary_key=True),
    # Names the feed and its entries, whatever its address is.
    string("public_id"),
    # Visitors are found by the hash; the sealed token lets the owner see the address again.
    # A share that came from an export has neither.
    Column("token_hash", LargeBinary, unique=True),
    sealed("sealed_token"),
    flag("is_paused"),
    flag("shows_highlights"),
    flag("shows_notes"),
    number("created_at"),
)
