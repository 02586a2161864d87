"""Making the index again from what is stored. SQLite's keeps no text, so it cannot be copied."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import Select, except_, select

from leafpost.features.search.index import OF_ARTICLES, OF_HIGHLIGHTS, Index, words_of_highlight
from leafpost.features.search.matching import matching
from leafpost.formats.articles import Words, words_of
from leafpost.formats.bodies import html_of, intact_json
from leafpost.formats.html.stored import excerpt, text_of
from leafpost.infra.db import Connection, Row, among
from leafpost.infra.db.chunks import in_chunks
from leafpost.schema.highlights import highlights
from leafpost.schema.library import articles, bodies

CHUNK = 100


class Indexed(NamedTuple):
    entries: Index
    rows: Select[*tuple[Any, ...]]
    words_of: Callable[[Row], Words]

    def out_of_step(self, connection: Connection) -> list[int]:
        """The ids that the index lacks, and those that only it has."""
        stored = self.rows.with_only_columns(self.rows.selected_columns.id)
        indexed = select(matching(connection.dialect, self.entries.tables).id)
        return [*connection.scalars(except_(stored, indexed)), *connection.scalars(except_(indexed, stored))]

    def bring_in_step(self, connection: Connection, ids: list[int]) -> None:
        self.entries.remove(connection, ids)
        these = self.rows.where(among(self.rows.selected_columns.id, "ids"))
        self.add(connection, connection.all(these, ids=ids))

    def add(self, connection: Connection, rows: list[Row]) -> None:
        self.entries.add(connection, {row.id: self.words_of(row) for row in rows})


def _words_of_article(article: Row) -> Words:
    body = intact_json(article.hash, article.packed)
    text = "" if body is None else text_of(html_of(body))
    # What only stands in for a missing title or teaser was not indexed as one.
    teaser = "" if article.summary == excerpt(text) else article.summary.removesuffix("…")
    return words_of(article.title if article.title_key else "", article.author, teaser, text)


_ARTICLES = select(*articles.c["id", "title", "title_key", "author", "summary"], *bodies.c["hash", "packed"])
_HIGHLIGHTS = select(*highlights.c["id", "quote", "note"])
INDEXED = (
    Indexed(OF_ARTICLES, _ARTICLES.join_from(articles, bodies), _words_of_article),
    Indexed(OF_HIGHLIGHTS, _HIGHLIGHTS, lambda row: words_of_highlight(row.quote, row.note)),
)


def fill_index(connection: Connection) -> None:
    """It must be empty."""
    for indexed in INDEXED:
        for rows in in_chunks(connection, indexed.rows, CHUNK):
            indexed.add(connection, rows)


def empty_index(connection: Connection) -> None:
    for indexed in INDEXED:
        indexed.entries.empty(connection)
