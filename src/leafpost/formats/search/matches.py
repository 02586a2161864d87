"""Where a query's terms stand in a text, by the rules that the index follows.

Compiling a regular expression for a query would cost more than marking a whole page of results.
"""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

from msgspec import Struct

from leafpost.formats.search.letters import UNSPACED
from leafpost.formats.search.query import Query, Term
from leafpost.formats.search.words import LONGEST_WORD, UNSPACED_RUN, fold, folded_lengths

# Start, end, and which of the query's terms.
Match = tuple[int, int, int]

_WORD = re.compile(f"(?<![^ {UNSPACED}])[^ {UNSPACED}]+")
_GAP = re.compile(" *")
# Bounds the time that a text made of near misses can take, for each term.
_MOST_COMPARISONS = 20_000


class Pattern(Struct, frozen=True):
    """A term as it reads in folded text: words, and runs of unspaced script with their pairs joined again."""

    pieces: tuple[str, ...]
    is_run: tuple[bool, ...]
    is_prefix: bool


@lru_cache(maxsize=64)
def patterns_of(query: Query) -> tuple[Pattern, ...]:
    return tuple(map(_pattern, query.terms))


def find_matches(text: str, patterns: tuple[Pattern, ...]) -> list[Match]:
    """In order of their starts. A prefix's match takes in the rest of its word."""
    folded = fold(text)
    matches = []
    for number, pattern in enumerate(patterns):
        first = pattern.pieces[0]
        start = folded.find(first)
        tries = _MOST_COMPARISONS // len(pattern.pieces)
        while start >= 0 and tries:
            if end := _end_of_match(folded, start, pattern):
                matches.append((start, end, number))
            start = folded.find(first, end or start + 1)
            tries -= 1
    matches.sort()
    if matches and not text.isascii() and (lengths := folded_lengths(text)):
        return _in_original(matches, lengths)
    return matches


def _pattern(term: Term) -> Pattern:
    pieces: list[str] = []
    is_run: list[bool] = []
    run_goes_on = False
    for word in term.words:
        if run_goes_on:
            pieces[-1] += word[1:]
        else:
            pieces.append(word)
            is_run.append(UNSPACED_RUN.match(word) is not None)
        run_goes_on = is_run[-1] and len(word) == 2
    return Pattern(tuple(pieces), tuple(is_run), term.is_prefix)


def _end_of_match(folded: str, at: int, pattern: Pattern) -> int | None:
    last = len(pattern.pieces) - 1
    for place, piece in enumerate(pattern.pieces):
        if place:
            gap = _GAP.match(folded, at)
            if not gap or (not gap[0] and pattern.is_run[place - 1] and pattern.is_run[place]):
                return None
            at = gap.end()
        if not folded.startswith(piece, at):
            return None
        if pattern.is_run[place]:
            at += len(piece)
            continue
        word = _WORD.match(folded, at)
        may_go_on = (pattern.is_prefix and place == last) or len(piece) == LONGEST_WORD
        if not word or not (may_go_on or word.end() == at + len(piece)):
            return None
        at = word.end()
    return at


def _in_original(matches: list[Match], lengths: list[int]) -> list[Match]:
    ends = list(accumulate(lengths))
    # A match takes in the accents that follow its last letter, though they fold to nothing.
    return [
        (bisect_right(ends, start), bisect_right(ends, ends[bisect_right(ends, end - 1)]), number)
        for start, end, number in matches
    ]
