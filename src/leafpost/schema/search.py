"""The search index. It has another make on each database, so the migration creates it in plain SQL."""

from sqlalchemy import BigInteger, Text, column, table

# Contentless FTS5. The column that bears the table's name takes queries and commands.
sqlite_index = table(
    "search_index",
    column("rowid", BigInteger),
    column("title", Text),
    column("author", Text),
    column("text", Text),
    column("search_index", Text),
    column("rank"),
)

# `terms` is generated from `words` and indexed by GIN. It has no positions, of which PostgreSQL
# keeps too few for a long article; phrases are confirmed against `words`.
postgresql_index = table(
    "search_index",
    column("article_id", BigInteger),
    column("title", Text),
    column("words", Text),
    column("terms"),
)
