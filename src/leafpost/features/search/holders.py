"""Which of some articles hold which of some words.

Nothing is ranked here: the databases' own ranks depend on every user's articles.
"""

from sqlalchemy import BigInteger, Text, TextClause, bindparam, text
from sqlalchemy.dialects.postgresql import ARRAY

from leafpost.infra.db import Connection, PerDialect


def _statement(sql: str) -> TextClause:
    return text(sql).bindparams(
        bindparam("words", type_=ARRAY(Text), required=True),
        bindparam("ids", type_=ARRAY(BigInteger), required=True),
    )


_HOLDERS = PerDialect(
    # The plus keeps FTS5 from starting its search again for each id.
    sqlite=_statement("""
        SELECT search_index.rowid, word.value FROM json_each(:words) AS word CROSS JOIN search_index
        WHERE search_index MATCH '"' || word.value || '"' AND search_index.rowid >= :lowest
        AND +search_index.rowid IN (SELECT value FROM json_each(:ids))
    """),
    # All the words, less those that the article lacks. GIN would fetch every user's matches, row by row.
    postgresql=_statement("""
        SELECT id, unnest(tsvector_to_array(
            ts_delete(asked, tsvector_to_array(ts_delete(asked, tsvector_to_array(terms))))
        ))
        FROM search_index, array_to_tsvector(:words) AS asked WHERE id = ANY(:ids)
    """),
)


def holders(connection: Connection, words: list[str], article_ids: list[int]) -> list[tuple[int, str]]:
    """Pairs of an article and a word. The words are as `index_words` gives them."""
    if not words or not article_ids:
        return []
    return connection.all(_HOLDERS, words=words, ids=sorted(article_ids), lowest=min(article_ids))
