"""Keeping the index in step with the articles, in their transaction."""

from collections.abc import Mapping

from sqlalchemy import bindparam, delete, func, insert, select

from leafpost.formats.articles import Words
from leafpost.formats.search.words import index_words, single_spaced
from leafpost.infra.db import Connection, Database, PerDialect, bound
from leafpost.schema.search import SearchIndex, article_index, highlight_index

_MERGED_PAGES = 64
_CHANGES = select(func.total_changes())


class Index:
    def __init__(self, tables: SearchIndex) -> None:
        self.tables = sqlite, postgresql = tables
        self._add_to_sqlite = insert(sqlite).values(bound("rowid", "title", "author", "text"))
        self._add_to_postgresql = insert(postgresql).values(bound("id", "title", "words"))
        self._remove = PerDialect(
            sqlite=delete(sqlite).where(sqlite.c.rowid == bindparam("key")),
            postgresql=delete(postgresql).where(postgresql.c.id == bindparam("key")),
        )
        self._merge = insert(sqlite).values({sqlite.name: "merge", "rank": _MERGED_PAGES})

    def add(self, connection: Connection, words: Mapping[int, Words]) -> None:
        # FTS5 writes a new segment at each savepoint, and each time that the ids stop rising.
        in_order = sorted(words.items())
        if connection.dialect == "sqlite":
            rows = [
                {"rowid": key, "title": w.title, "author": w.author, "text": w.text} for key, w in in_order
            ]
            connection.run_each_later(self._add_to_sqlite, rows)
        else:
            # No word holds a bar, so no phrase runs from one field into the next.
            rows = [
                {
                    "id": key,
                    "title": f" {w.title} ",
                    "words": f" {w.title} | {w.author} | {single_spaced(w.text)} ",
                }
                for key, w in in_order
            ]
            connection.run_each_later(self._add_to_postgresql, rows)

    def remove(self, connection: Connection, ids: list[int]) -> None:
        connection.run_each_later(self._remove, [{"key": key} for key in sorted(ids)])

    def empty(self, connection: Connection) -> None:
        sqlite, postgresql = self.tables
        connection.run(
            PerDialect(
                sqlite=insert(sqlite).values({sqlite.name: "delete-all"}), postgresql=delete(postgresql)
            )
        )

    def merge_some(self, connection: Connection) -> bool:
        before = connection.scalar(_CHANGES)
        connection.run(self._merge)
        # FTS5's documented sign that there was something to merge.
        return bool(connection.scalar(_CHANGES) - before >= 2)


OF_ARTICLES, OF_HIGHLIGHTS = Index(article_index), Index(highlight_index)
add_to_index, remove_from_index = OF_ARTICLES.add, OF_ARTICLES.remove
remove_highlights_from_index = OF_HIGHLIGHTS.remove


def index_highlight(connection: Connection, highlight_id: int, quote: str, note: str) -> None:
    OF_HIGHLIGHTS.add(connection, {highlight_id: words_of_highlight(quote, note)})


def words_of_highlight(quote: str, note: str) -> Words:
    return Words(index_words(note), "", index_words(quote))


async def merge_index(db: Database) -> None:
    """Fold FTS5's segments together, a little at a time. PostgreSQL looks after its own indexes."""
    while db.dialect == "sqlite" and await db.write_bulk(_merge_some):
        pass
    await db.tidy()


def _merge_some(connection: Connection) -> bool:
    return OF_ARTICLES.merge_some(connection) or OF_HIGHLIGHTS.merge_some(connection)
