"""What a backup holds. It follows the schema, so a new table needs no word here."""

from sqlalchemy import Table

from leafpost.schema import REVISION, metadata

TRANSIENT = {name for name, table in metadata.tables.items() if table.info.get("is_transient")}
# What a server writes before anyone has used it.
NOT_DATA = {"signing_keys", "setup_links", "sealing", *TRANSIENT}


def tables_at(revision: str) -> dict[str, Table]:
    """Each comes after those that it refers to."""
    schema = metadata
    if revision != REVISION:
        from leafpost.infra.db.migrate import schema_at

        schema = schema_at(revision)
    return {table.name: table for table in schema.sorted_tables if table.name not in TRANSIENT}
