from sqlalchemy import Column, LargeBinary, Table

from leafpost.schema.columns import metadata, number, sealed, string

# One row, from the first secret on: the key of the keyset that every process seals with.
sealing = Table(
    "sealing",
    metadata,
    number("id", primary_key=True, autoincrement=False),
    number("key_id"),
    # Nothing, sealed with that key. A keyset that opens it opens the secrets.
    Column("proof", LargeBinary, nullable=False),
    # The same of the key before, until a rotation has sealed everything again.
    Column("previous_proof", LargeBinary),
)

# The running processes that a new key does not reach by itself, and the ids of the keys that they have.
keyset_holders = Table(
    "keyset_holders",
    metadata,
    string("process", primary_key=True),
    string("place"),
    string("key_ids"),
    number("seen_at"),
    info={"is_transient": True},
)

sealed_signing_keys = Table(
    "sealed_signing_keys", metadata, string("purpose", primary_key=True), sealed("key", nullable=False)
)
