from sqlalchemy import Table

from leafpost.schema.columns import metadata, number, string

# Sites that have asked us to wait, by name and port.
host_holds = Table("host_holds", metadata, string("host", primary_key=True), number("held_until"))
