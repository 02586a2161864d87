"""The pieces from which a query on the index is built."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, FromClause, Select, Text, all_, and_, bindparam, cast, exists, select
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY

from leafpost.formats.search.query import Query, Term
from leafpost.schema.search import SearchIndex, article_index, highlight_index


class Matching(Struct):
    """SQL that takes the parameters of `parameters_of`."""

    table: FromClause
    id: ColumnElement[int]
    matches: ColumnElement[bool]
    matches_in_title: ColumnElement[bool]
    has_title: Callable[[ColumnElement[int]], ColumnElement[bool]]
    """The same, for an id in a query that does not join the table."""


def matching(dialect: str, tables: SearchIndex = article_index) -> Matching:
    if dialect == "sqlite":
        key, asked = tables.sqlite.c["rowid", tables.sqlite.name]
        in_title = select(key).where(asked.match(bindparam("in_title"))).correlate(None)
        return Matching(
            tables.sqlite,
            key,
            asked.match(bindparam("match")),
            key.in_(in_title),
            lambda other: other.in_(in_title),
        )
    index = tables.postgresql.c
    matches = and_(
        index.terms.bool_op("@@")(cast(bindparam("match", type_=Text), TSQUERY)),
        index.words.like(all_(bindparam("phrases", type_=ARRAY(Text)))),
    )
    in_title_too = index.title.like(all_(bindparam("in_title", type_=ARRAY(Text))))
    return Matching(
        tables.postgresql,
        index.id,
        matches,
        in_title_too,
        lambda other: exists().where(index.id == other, in_title_too),
    )


def highlights_matching(dialect: str) -> Select[int]:
    index = matching(dialect, highlight_index)
    return select(index.id).where(index.matches).correlate(None)


def parameters_of(query: Query, dialect: str) -> dict[str, Any]:
    """A word holds only letters, marks and digits, so it needs no escaping in any of these syntaxes."""
    if dialect == "sqlite":
        match = " ".join(f'"{" ".join(term.words)}"{"*" * term.is_prefix}' for term in query.terms)
        return {"match": match, "in_title": f"title: ({match})"}
    return {
        "match": " & ".join(
            " & ".join(f"'{word}'" for word in term.words) + ":*" * term.is_prefix for term in query.terms
        ),
        "phrases": [_like(term) for term in query.terms if len(term.words) > 1],
        "in_title": [_like(term) for term in query.terms],
    }


def _like(term: Term) -> str:
    return f"% {' '.join(term.words)}{'' if term.is_prefix else ' '}%"
