"""The search indexes. Each database has its own make, so the migration creates them in plain SQL."""

from typing import NamedTuple

from sqlalchemy import BigInteger, TableClause, Text, column, table


class SearchIndex(NamedTuple):
    sqlite: TableClause
    """Contentless FTS5. The column that bears the table's name takes queries and commands."""
    postgresql: TableClause
    """`terms` is generated from `words` and indexed by GIN. It has no positions, of which PostgreSQL
    keeps too few for a long article; phrases are confirmed against `words`."""


def _index(name: str) -> SearchIndex:
    fields = (column(field, Text) for field in ("title", "author", "text", name))
    return SearchIndex(
        table(name, column("rowid", BigInteger), *fields, column("rank")),
        table(name, column("id", BigInteger), column("title", Text), column("words", Text), column("terms")),
    )


article_index = _index("search_index")
# Apart, or finding the few highlights that match would take as long as finding all the articles.
highlight_index = _index("search_index_of_highlights")
INDEX_NAMES = (article_index.sqlite.name, highlight_index.sqlite.name)
