"""Ranks the articles that matched, the same way whichever database found them.

This is BM25 with two fields. It has no rarity of terms, since every candidate holds all of them.
"""

from itertools import pairwise

from leafpost.formats.html.stored import text_of
from leafpost.formats.search.query import Query, Term
from leafpost.formats.search.snippets import outside_tag
from leafpost.formats.search.words import index_words

_SATURATION = 1.2
_LENGTH_EFFECT = 0.75
_USUAL_TITLE_WORDS = 8
_USUAL_BODY_WORDS = 500
_TITLE_WEIGHT = 1.5
_PREFIX_WEIGHT = 0.4
_ADJACENT_WEIGHT = 0.6
# A book is judged by its opening, so that a few of them cannot slow a search.
_MOST_HTML = 50_000


def score(query: Query, title: str, html: str) -> float:
    """Higher is better. Scores compare only within one query."""
    if len(html) > _MOST_HTML:
        html = html[: outside_tag(html, _MOST_HTML)]
    in_title = _field_score(query, title, _USUAL_TITLE_WORDS)
    return _TITLE_WEIGHT * in_title + _field_score(query, text_of(html), _USUAL_BODY_WORDS)


def _field_score(query: Query, text: str, usual_words: int) -> float:
    words = f" {index_words(text)} "
    length = words.count(" ") - 1
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / usual_words)

    def saturated(term: Term) -> float:
        frequency = _frequency(term, words)
        return frequency / (frequency + damping)

    pairs = (Term(first.words + second.words, second.is_prefix) for first, second in pairwise(query.terms))
    return sum(map(saturated, query.terms)) + _ADJACENT_WEIGHT * sum(map(saturated, pairs))


def _frequency(term: Term, words: str) -> float:
    phrase = f" {' '.join(term.words)}"
    # Two in a row share the space between them, which `count` gives to only one.
    whole = words.replace(phrase, f" {phrase}").count(f"{phrase} ")
    return whole + _PREFIX_WEIGHT * (words.count(phrase) - whole) if term.is_prefix else whole
