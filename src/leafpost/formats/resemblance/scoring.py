"""Points for what an article shares with a taste. Rarity is measured among the user's own unread articles."""

from collections import Counter
from collections.abc import Mapping
from math import log
from typing import Literal

from msgspec import Struct

from leafpost.domain.clock import DAY
from leafpost.formats.resemblance.taste import Taste, as_spelled, tag_key
from leafpost.formats.search.words import index_words

_AUTHOR_WEIGHT = 0.25
_REPEAT_BONUS = 0.5
_TAG_WEIGHT = 1.5
_MOST_FOLDER_POINTS = 1.5
_FRESH_FOR = 15 * DAY
_USUAL_MINUTES = 3
_LENGTH_EFFECT = 0.4
_WORDS_NAMED = 3


class Candidate(Struct, gc=False):
    """An article that shares a word, a tag or a folder with a favourite."""

    id: int
    feed_id: int
    category_id: int | None
    listed_at: int
    reading_minutes: float
    tags: tuple[str, ...]
    """The keys of those that it shares."""
    words: dict[str, float]
    """The shared words, each with the weight of the field in which it stands."""
    score: float = 0


class FavoriteRef(Struct):
    id: int
    title: str


class Reason(Struct):
    kind: Literal["words", "tags", "category"]
    favorite: FavoriteRef
    """The one that it has most in common with."""
    shared: list[str]
    """Up to three words or tags. Empty for a category."""


class Scorer:
    def __init__(self, taste: Taste, candidates: list[Candidate], considered: int, now: int) -> None:
        """`considered` is the number of articles among which the candidates were found."""
        self._taste = taste
        self._now = now

        def rarity(holders: int) -> float:
            return log(1 + considered / holders)

        words = Counter(word for candidate in candidates for word in candidate.words)
        tags = Counter(tag for candidate in candidates for tag in candidate.tags)
        self._words = {word: taste.words[word].strength * rarity(count) for word, count in words.items()}
        self._tags = {
            tag: _TAG_WEIGHT * taste.tags[tag].strength * rarity(count) for tag, count in tags.items()
        }
        self._folders: dict[int | None, float] = {
            key: _MOST_FOLDER_POINTS * liking.weight / (liking.weight + 1)
            for key, liking in taste.folders.items()
        }

    def score(self, candidate: Candidate) -> float:
        """Zero if it shares nothing: freshness alone suggests no article."""
        points = self._folders.get(candidate.category_id, 0)
        if candidate.words:
            points += sum(self._word_points(candidate).values())
        for tag in candidate.tags:
            points += self._tags[tag]
        return points and points + min(1, max(0, 1 - (self._now - candidate.listed_at) / _FRESH_FOR))

    def reason(self, candidate: Candidate) -> Reason:
        taste, words = self._taste, self._word_points(candidate)
        tags = {tag: self._tags[tag] for tag in candidate.tags}
        if not words and not tags:
            favorite = taste.folders[candidate.category_id or 0].favorites[0]
            return Reason("category", FavoriteRef(favorite.id, favorite.title), [])
        is_by_tags = sum(tags.values()) > sum(words.values())
        points, likings = (tags, taste.tags) if is_by_tags else (words, taste.words)
        shared: dict[int, list[str]] = {}
        for key in sorted(points, key=points.__getitem__, reverse=True):
            for favorite in likings[key].favorites:
                shared.setdefault(favorite.id, []).append(key)
        closest, keys = max(shared.items(), key=lambda pair: sum(points[key] for key in pair[1]))
        favorite = next(favorite for favorite in likings[keys[0]].favorites if favorite.id == closest)
        named = FavoriteRef(favorite.id, favorite.title)
        if is_by_tags:
            spelled = {tag_key(tag): tag for tag in favorite.tags}
            return Reason("tags", named, [spelled[key] for key in keys[:_WORDS_NAMED]])
        return Reason("words", named, [as_spelled(key, favorite) for key in keys[:_WORDS_NAMED]])

    def _word_points(self, candidate: Candidate) -> Mapping[str, float]:
        # A long article holds many words by chance.
        damping = 1 + _LENGTH_EFFECT * max(0, candidate.reading_minutes / _USUAL_MINUTES - 1)
        return {word: self._words[word] * weight / damping for word, weight in candidate.words.items()}


def weigh_fields(candidate: Candidate, title: str, summary: str, author: str) -> None:
    """Its words that are in none of these fields are in its content."""
    in_title, in_summary, in_author = (f" {index_words(text)} " for text in (title, summary, author))
    places = {word: (f" {word} " in in_title) + (f" {word} " in in_summary) for word in candidate.words}
    # A few words strewn over a long text are no likeness.
    if not any(places.values()) and len(places) < candidate.reading_minutes / _USUAL_MINUTES:
        places = {}

    def weight(word: str) -> float:
        if places[word]:
            return 1 + _REPEAT_BONUS * (places[word] - 1)
        return _AUTHOR_WEIGHT if f" {word} " in in_author else 1

    candidate.words = {word: weight(word) for word in places}
