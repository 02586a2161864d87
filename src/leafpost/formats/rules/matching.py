"""Many rules against one article, with one pass over each field however many rules look at it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, Protocol
from urllib.parse import unquote

import msgspec

from leafpost.domain.limits import RULE_TEXT_CHARACTERS
from leafpost.formats.rules.conditions import Reading, patterns_of
from leafpost.formats.rules.model import Condition, Quantifier
from leafpost.formats.rules.patterns import search_for_all
from leafpost.formats.search.words import loose_words


class Stored(Protocol):
    title: str
    author: str | None
    url: str | None
    tags: str
    reading_minutes: float


class _Pass(NamedTuple):
    is_folded: bool
    search: Callable[[bytes], list[int] | None]
    bits: list[int]
    """The condition of each pattern."""


class Matcher:
    """Each condition is one bit, so a rule is decided by comparing two numbers."""

    def __init__(self, rules: Iterable[tuple[Quantifier, Sequence[Condition]]]) -> None:
        self.rules: list[tuple[bool, int]] = []
        self.lengths: list[tuple[float, int]] = []
        self.negated = 0
        sought: defaultdict[Reading, list[tuple[str, int]]] = defaultdict(list)
        bit = 1
        for quantifier, conditions in rules:
            first = bit
            for condition in conditions:
                self.negated |= bit * condition.is_negated
                if condition.field == "length":
                    self.lengths.append((float(condition.value), bit))
                else:
                    for reading, pattern in patterns_of(condition):
                        sought[reading].append((pattern, bit))
                bit <<= 1
            self.rules.append((quantifier == "all" or not conditions, bit - first))
        self.passes: list[tuple[str, int, _Pass]] = []
        for (field, is_folded), pairs in sought.items():
            bits = [bit for _, bit in pairs]
            search = search_for_all(pattern for pattern, _ in pairs)
            self.passes.append((field, sum(set(bits)), _Pass(is_folded, search, bits)))


class Sieve:
    """Some of a matcher's rules, by their numbers. Fields that only the others look at are not read."""

    def __init__(self, matcher: Matcher, numbers: Iterable[int]) -> None:
        rules = [(number, *matcher.rules[number]) for number in numbers]
        wanted = sum(mask for _, _, mask in rules)
        self._lengths = [pair for pair in matcher.lengths if pair[1] & wanted]
        passes: defaultdict[str, list[_Pass]] = defaultdict(list)
        for field, mask, one_pass in matcher.passes:
            if mask & wanted:
                passes[field].append(one_pass)
        self.needs_text = "text" in passes
        self._finders: dict[str, Callable[[str], int]] = {}
        for field, of_field in passes.items():
            find = partial(_find, field, of_field)
            # A feed has few authors and sets of tags, and often none.
            self._finders[field] = lru_cache(16)(find) if field in ("author", "tags") else find
        # Most articles are alike in which conditions they meet.
        self._decide = lru_cache(256)(partial(_decide, rules, matcher.negated))

    def met_by(self, article: Stored, text: str) -> list[int]:
        """`text` matters only if `needs_text`."""
        found = 0
        for minutes, bit in self._lengths:
            if article.reading_minutes > minutes:
                found |= bit
        for field, find in self._finders.items():
            found |= find((text if field == "text" else _FIELDS[field](article))[:RULE_TEXT_CHARACTERS])
        return self._decide(found)


def _find(field: str, passes: list[_Pass], text: str) -> int:
    found = 0
    for is_folded, search, bits in passes:
        for number in search(_folded(field, text) if is_folded else text.encode()) or ():
            found |= bits[number]
    return found


def _decide(rules: list[tuple[int, bool, int]], negated: int, found: int) -> list[int]:
    held = found ^ negated
    return [
        number for number, needs_all, mask in rules if (held & mask == mask if needs_all else held & mask)
    ]


def _folded(field: str, text: str) -> bytes:
    if field == "tags":  # No phrase runs from one tag into the next.
        return b" %b " % b" | ".join(map(loose_words, text.splitlines()))
    return b" %b " % loose_words(text)


def _address(article: Stored) -> str:
    """As it is sent, and as browsers show it."""
    url = article.url or ""
    return f"{url}\n{unquote(url)}" if "%" in url else url


_FIELDS: dict[str, Callable[[Stored], str]] = {
    "title": lambda article: article.title,
    "author": lambda article: article.author or "",
    "url": _address,
    "tags": lambda article: "\n".join(msgspec.json.decode(article.tags)),
}
