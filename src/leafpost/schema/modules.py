from sqlalchemy import Table

from leafpost.schema.columns import flag, metadata, number, string, user_reference

modules = Table(
    "modules",
    metadata,
    user_reference(primary_key=True),
    string("name", primary_key=True),
    flag("is_enabled", True),
    string("config"),
    number("revision"),
)
