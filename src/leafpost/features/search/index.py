"""Keeping the index in step with the articles, in their transaction."""

from collections.abc import Mapping

from sqlalchemy import bindparam, delete, func, insert, select

from leafpost.formats.articles import Words
from leafpost.formats.search.words import index_words
from leafpost.infra.db import Connection, Database, PerDialect, bound
from leafpost.schema.search import postgresql_index, sqlite_index

_MERGED_PAGES = 64

_ADD_TO_SQLITE = insert(sqlite_index).values(bound("rowid", "title", "author", "text"))
_ADD_TO_POSTGRESQL = insert(postgresql_index).values(bound("article_id", "title", "words"))
_REMOVE = PerDialect(
    sqlite=delete(sqlite_index).where(sqlite_index.c.rowid == bindparam("key")),
    postgresql=delete(postgresql_index).where(postgresql_index.c.article_id == bindparam("key")),
)
_MERGE = insert(sqlite_index).values(search_index="merge", rank=_MERGED_PAGES)
_CHANGES = select(func.total_changes())


def add_to_index(connection: Connection, words: Mapping[int, Words]) -> None:
    # FTS5 writes a new segment at each savepoint, and each time that the ids stop rising.
    in_order = sorted(words.items())
    if connection.dialect == "sqlite":
        rows = [{"rowid": key, "title": w.title, "author": w.author, "text": w.text} for key, w in in_order]
        connection.run_each_later(_ADD_TO_SQLITE, rows)
    else:
        # No word holds a bar, so no phrase runs from one field into the next.
        rows = [
            {"article_id": key, "title": f" {w.title} ", "words": f" {w.title} | {w.author} | {w.text} "}
            for key, w in in_order
        ]
        connection.run_each(_ADD_TO_POSTGRESQL, rows)


def remove_from_index(connection: Connection, article_ids: list[int]) -> None:
    connection.run_each_later(_REMOVE, [{"key": key} for key in sorted(article_ids)])


def index_highlight(connection: Connection, highlight_id: int, quote: str, note: str) -> None:
    """Highlights share the index, under their ids negated."""
    add_to_index(connection, {-highlight_id: Words(index_words(note), "", index_words(quote))})


def remove_highlights_from_index(connection: Connection, highlight_ids: list[int]) -> None:
    remove_from_index(connection, [-key for key in highlight_ids])


async def merge_index(db: Database) -> None:
    """Fold FTS5's segments together, a little at a time. PostgreSQL looks after its own index."""
    while db.dialect == "sqlite" and await db.write_bulk(_merge_some):
        pass
    await db.tidy()


def _merge_some(connection: Connection) -> bool:
    before = connection.scalar(_CHANGES)
    connection.run(_MERGE)
    # FTS5's documented sign that there was something to merge.
    return bool(connection.scalar(_CHANGES) - before >= 2)
