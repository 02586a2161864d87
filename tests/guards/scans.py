"""What counts as a scan."""

from sqlalchemy import Boolean

from leafpost.schema import metadata
from tests.guards.allowed_scans import SMALL_TABLES

# To go by one of these alone is to read a large part of the table, or of a library.
TOO_WIDE = {"links": {"user_id"}, "articles": {"feed_id"}}
# Any other partial index holds little but what its queries want.
WIDE_PARTIAL_INDEXES = {"links_all", "links_in_category", "links_read", "feeds_polled"}
PARTIAL_INDEXES = {
    index.name
    for table in metadata.tables.values()
    for index in table.indexes
    if index.dialect_options["sqlite"]["where"] is not None
}


def is_a_scan(read, statement):
    takes_the_first_rows = read.stops_early and "WHERE" not in statement.sql
    if read.table in SMALL_TABLES or takes_the_first_rows:
        return False
    columns = metadata.tables[read.table].c if read.table in metadata.tables else ()
    useful = set(read.by) - {column.name for column in columns if isinstance(column.type, Boolean)}
    if read.index in PARTIAL_INDEXES - WIDE_PARTIAL_INDEXES:
        return read.table == "links" and not useful
    return not useful or (useful <= TOO_WIDE.get(read.table, set()) and not read.stops_early)
