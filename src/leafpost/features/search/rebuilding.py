"""Filling an empty index from what is stored. SQLite's keeps no text, so it cannot be copied."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Select, bindparam, select

from leafpost.features.search.index import add_to_index, index_highlight
from leafpost.formats.articles import Words, words_of
from leafpost.formats.bodies import unpack_body
from leafpost.formats.html.stored import excerpt, text_of
from leafpost.infra.db import Connection, Row
from leafpost.schema.highlights import highlights
from leafpost.schema.library import articles, bodies

_CHUNK = 100

_ARTICLES = select(*articles.c["id", "title", "title_key", "author", "summary"], bodies.c.packed).join_from(
    articles, bodies
)
_HIGHLIGHTS = select(*highlights.c["id", "quote", "note"])


def fill_index(connection: Connection) -> None:
    for rows in _in_chunks(connection, _ARTICLES):
        add_to_index(connection, {row.id: _words(row) for row in rows})
    for rows in _in_chunks(connection, _HIGHLIGHTS):
        for row in rows:
            index_highlight(connection, row.id, row.quote, row.note)


def _words(article: Row) -> Words:
    text = text_of(unpack_body(article.packed))
    # What only stands in for a missing title or teaser was not indexed as one.
    teaser = "" if article.summary == excerpt(text) else article.summary.removesuffix("…")
    return words_of(article.title if article.title_key else "", article.author, teaser, text)


def _in_chunks(connection: Connection, query: Select[*tuple[Any, ...]]) -> Iterator[list[Row]]:
    key = query.selected_columns.id
    chunk, after = query.where(key > bindparam("after")).order_by(key).limit(_CHUNK), 0
    while rows := connection.all(chunk, after=after):
        yield rows
        after = rows[-1].id
