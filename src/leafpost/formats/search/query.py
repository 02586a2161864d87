"""What a person types in the search box. Only words come out, so no operator can reach a database."""

import re

from msgspec import Struct

from leafpost.domain.errors import InvalidFieldError
from leafpost.formats.search.words import UNSPACED_RUN, index_words

MOST_TERMS = 20
MOST_CHARACTERS = 200
# A shorter prefix matches so many words that a large library takes a second to search.
_SHORTEST_PREFIX = 3

_QUOTES = '"“”„‟«»＂「」『』'
_QUOTED_OR_BARE = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]?|([^\s{_QUOTES}、，。]+)")


class Term(Struct, frozen=True):
    """Tokens that must be adjacent and in order. If `is_prefix`, the last need only begin a token."""

    words: tuple[str, ...]
    is_prefix: bool


class Query(Struct, frozen=True):
    """Every term must match."""

    terms: tuple[Term, ...]


def parse_query(q: str) -> Query:
    if len(q) > MOST_CHARACTERS:
        raise InvalidFieldError("q", f"A search can have at most {MOST_CHARACTERS} characters.")
    typed = (term_of(quoted or bare, is_exact=not bare) for quoted, bare in _QUOTED_OR_BARE.findall(q))
    terms = tuple(dict.fromkeys(term for term in typed if term))
    if not terms:
        raise InvalidFieldError("q", "A search needs at least one letter or digit.")
    return Query(terms[:MOST_TERMS])


def term_of(text: str, *, is_exact: bool) -> Term | None:
    words = tuple(index_words(text).split())
    if not words:
        return None
    if not UNSPACED_RUN.match(words[-1]):
        return Term(words, is_prefix=not is_exact and len(words[-1]) >= _SHORTEST_PREFIX)
    # In an article the run may go on. Its last pair is enough; a lone character begins some pair.
    if len(words) > 1 and len(words[-2]) == 2 and UNSPACED_RUN.match(words[-2]):
        return Term(words[:-1], is_prefix=False)
    return Term(words, is_prefix=True)
