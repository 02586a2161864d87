"""The pieces from which a query on the index is built."""

from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, FromClause, Select, Text, all_, and_, bindparam, cast, select
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY

from leafpost.formats.search.query import Query, Term
from leafpost.schema.search import postgresql_index, sqlite_index


class Matching(Struct):
    """SQL that takes the parameters of `parameters_of`."""

    table: FromClause
    article_id: ColumnElement[int]
    matches: ColumnElement[bool]
    matches_in_title: ColumnElement[bool]


def matching(dialect: str) -> Matching:
    if dialect == "sqlite":
        index = sqlite_index.c
        in_title = select(index.rowid).where(index.search_index.match(bindparam("in_title"))).correlate(None)
        return Matching(
            sqlite_index, index.rowid, index.search_index.match(bindparam("match")), index.rowid.in_(in_title)
        )
    index = postgresql_index.c
    matches = and_(
        index.terms.bool_op("@@")(cast(bindparam("match", type_=Text), TSQUERY)),
        index.words.like(all_(bindparam("phrases", type_=ARRAY(Text)))),
    )
    return Matching(
        postgresql_index,
        index.article_id,
        matches,
        index.title.like(all_(bindparam("in_title", type_=ARRAY(Text)))),
    )


def highlights_matching(dialect: str) -> Select[int]:
    index = matching(dialect)
    return select(-index.article_id).where(index.matches, index.article_id < 0).correlate(None)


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
