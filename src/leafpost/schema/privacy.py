from sqlalchemy import Table

from leafpost.schema.columns import metadata, reference, string

# Why a link is private, where neither its feed nor its address says so.
private_links = Table(
    "private_links",
    metadata,
    reference("link_id", "links.id", "CASCADE", primary_key=True),
    string("reason", primary_key=True),
)
