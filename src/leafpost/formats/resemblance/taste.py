"""What some favourites have in common: the words of their titles and tags, their tags and their folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import exp, log, sqrt

from msgspec import Struct

from leafpost.formats.resemblance.filler import FILLER
from leafpost.formats.search.words import fold, index_words

# A favourite counts half as much as the one that is this many places more recent.
_HALF_LIFE = 25
_MOST_WORDS = 120
_MOST_TAGS_OF_ONE = 12
# How many times longer an article usually is than its title and summary.
_WHOLE_TO_OPENING = 7
# Looking a word up costs a step for each article that holds it.
_MOST_INDEX_STEPS = 80_000
# What blog engines put on a post that has no tag.
_NO_TAG = frozenset({"", "uncategorized", "uncategorised", "non classe", "allgemein", "sin categoria"})
_SPELLED_WORD = re.compile(r"\w+")


class Favorite(Struct):
    id: int
    title: str
    tags: list[str]
    category_id: int | None


class Liking(Struct):
    favorites: list[Favorite] = []
    weight: float = 0

    @property
    def strength(self) -> float:
        """Ten favourites on one subject must leave room for the others."""
        return sqrt(self.weight)


def tag_key(tag: str) -> str:
    return " ".join(fold(tag).split())


class Taste:
    def __init__(self, latest_first: Sequence[Favorite]) -> None:
        self.words: defaultdict[str, Liking] = defaultdict(Liking)
        self.tags: defaultdict[str, Liking] = defaultdict(Liking)
        self.folders: defaultdict[int, Liking] = defaultdict(Liking)
        for place, favorite in enumerate(latest_first):
            tags = [key for key in map(tag_key, favorite.tags[:_MOST_TAGS_OF_ONE]) if key not in _NO_TAG]
            words = index_words(" ".join([favorite.title, *tags])).split()
            for liking in (
                *(self.words[word] for word in dict.fromkeys(words) if _is_telling(word)),
                *(self.tags[tag] for tag in dict.fromkeys(tags)),
                *([self.folders[favorite.category_id]] if favorite.category_id else []),
            ):
                liking.favorites.append(favorite)
                liking.weight += 0.5 ** (place / _HALF_LIFE)

    def words_to_look_up(self, sample: Sequence[str], library_size: int) -> list[str]:
        """The most telling ones that can be afforded. `sample` is some articles' titles and summaries."""
        counts = Counter(index_words(" ".join(sample)).split())
        # The share of articles that are expected to hold each.
        shares = {
            word: 1 - exp(-_WHOLE_TO_OPENING * (counts[word] + 0.5) / (len(sample) + 1))
            for word in self.words
        }
        chosen: list[str] = []
        steps = 0.0
        for word in sorted(shares, key=lambda word: -self.words[word].weight * log(1 + 1 / shares[word])):
            cost = shares[word] * library_size
            if not chosen or steps + cost <= _MOST_INDEX_STEPS:
                chosen.append(word)
                steps += cost
        return chosen[:_MOST_WORDS]


def as_spelled(word: str, favorite: Favorite) -> str:
    """The index has dropped its capitals and accents."""
    spellings = _SPELLED_WORD.findall(" ".join([favorite.title, *favorite.tags]))
    return next((spelling for spelling in spellings if index_words(spelling) == word), word)


def _is_telling(word: str) -> bool:
    return len(word) > 1 and not word.isdigit() and word not in FILLER
