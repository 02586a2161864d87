"""The tables, a file for each owner, and the migrations. Times are Unix seconds."""

from leafpost.schema import (
    accounts,
    admin,
    digests,
    feeds,
    forms,
    highlights,
    hosts,
    infra,
    keys,
    library,
    modules,
    newsletters,
    notifications,
    privacy,
    rules,
    saving,
    search,
    sharing,
    summaries,
    transfer,
    websub,
)
from leafpost.schema.columns import metadata

# The newest migration. Knowing it spares an ordinary start the import of Alembic.
REVISION = "0001"

__all__ = [
    "REVISION",
    "accounts",
    "admin",
    "digests",
    "feeds",
    "forms",
    "highlights",
    "hosts",
    "infra",
    "keys",
    "library",
    "metadata",
    "modules",
    "newsletters",
    "notifications",
    "privacy",
    "rules",
    "saving",
    "search",
    "sharing",
    "summaries",
    "transfer",
    "websub",
]
