"""From a user's favourites to the unread articles that resemble them most."""

from collections import Counter
from collections.abc import Container, Iterable
from functools import cache

import msgspec
from sqlalchemy import bindparam, select

from leafpost.features.library.selection import resolve, total_of
from leafpost.features.library.values import Selection
from leafpost.features.search.holders import holders
from leafpost.features.suggestions.unread import feeds_with_unread, newest_unread
from leafpost.formats.resemblance.scoring import Candidate, Scorer, field_weights
from leafpost.formats.resemblance.taste import Favorite, Taste, tag_key
from leafpost.infra.db import Connection, Row, among
from leafpost.schema.library import FAVORITE, articles, links

_RECENT_FAVORITES = 50
_CONSIDERED, _LEAST_CONSIDERED_OF_A_FEED = 5_000, 5
_SAMPLED = 300
_SHORTLIST, _SHORTLISTED_OF_A_FEED = 240, 20
# With at most ten of a feed among the 96, taking five of each always yields 48.
_POOL, _POOLED_OF_A_FEED = 96, 10

_SHOWN = links.join(articles, articles.c.id == links.c.shown_id)
_LATEST_MARKED_FIRST = (links.c.updated_at.desc(), links.c.id.desc())
_FAVORITE_IDS = (
    select(links.c.id)
    .where(links.c.user_id == bindparam("user_id"), FAVORITE)
    .order_by(*_LATEST_MARKED_FIRST)
    .limit(_RECENT_FAVORITES)
    .correlate(None)
)
_FAVORITES = (
    select(links.c.id, *articles.c["title", "tags"], links.c.category_id)
    .select_from(_SHOWN)
    .where(links.c.id.in_(_FAVORITE_IDS))
    .order_by(*_LATEST_MARKED_FIRST)
)
_TEXTS = (
    select(links.c.id, *articles.c["title", "summary", "author"])
    .select_from(_SHOWN)
    .where(among(links.c.id, "ids"))
)

_tags = msgspec.json.Decoder(list[str]).decode


def best_candidates(
    connection: Connection, user_id: int, selection: Selection, now: int, left_out: Container[int] = ()
) -> tuple[list[Candidate], Scorer]:
    """The best first, and the scorer that can say why."""
    shape, parameters = resolve(connection, user_id, selection)
    favorites = connection.all(_FAVORITES, user_id=user_id)
    taste = Taste([Favorite(row.id, row.title, _tags(row.tags), row.category_id) for row in favorites])
    feeds = connection.all(feeds_with_unread(shape.place), **parameters) if favorites else []
    unread = [
        row
        for row in newest_unread(connection, feeds, _CONSIDERED, _LEAST_CONSIDERED_OF_A_FEED)
        if not row.is_favorite and row.id not in left_out
    ]
    library_size = connection.scalar(total_of(shape._replace(place="everywhere")), **parameters)
    candidates = _candidates(connection, taste, unread, library_size)
    scorer = Scorer(taste, candidates, now)

    # The index says that a word is there. Only the shortlist is read, to see in which field.
    shortlist = {c.id: c for c in _best(candidates, scorer, _SHORTLIST, _SHORTLISTED_OF_A_FEED)}
    for row in connection.all(_TEXTS, ids=[key for key, candidate in shortlist.items() if candidate.words]):
        candidate = shortlist[row.id]
        candidate.words = field_weights(candidate.words, row.title, row.summary, row.author or "")
    return _best(shortlist.values(), scorer, _POOL, _POOLED_OF_A_FEED), scorer


def first_of(in_order: Iterable[Candidate], most: int, most_of_a_feed: int) -> list[Candidate]:
    taken: list[Candidate] = []
    of_feed: Counter[int] = Counter()
    for candidate in in_order:
        if len(taken) == most:
            break
        if of_feed[candidate.feed_id] < most_of_a_feed:
            of_feed[candidate.feed_id] += 1
            taken.append(candidate)
    return taken


def _candidates(
    connection: Connection, taste: Taste, unread: list[Row], library_size: int
) -> list[Candidate]:
    ids = sorted(row.id for row in unread)
    sample = connection.all(_TEXTS, ids=ids[:: len(ids) // _SAMPLED + 1])
    words = taste.words_to_look_up((f"{row.title} {row.summary}" for row in sample), library_size)
    held: dict[int, dict[str, float]] = {row.shown_id: {} for row in unread}
    for article_id, word in holders(connection, words, list(held)):
        held[article_id][word] = 1

    key_of = cache(tag_key)

    @cache
    def shared(tags: str) -> tuple[str, ...]:
        return tuple(taste.tags.keys() & map(key_of, _tags(tags))) if taste.tags else ()

    return [
        Candidate(key, feed_id, category_id, listed_at, minutes, shared(tags), held[shown_id])
        for key, feed_id, category_id, listed_at, _, _, shown_id, minutes, tags in unread
    ]


def _best(candidates: Iterable[Candidate], scorer: Scorer, most: int, most_of_a_feed: int) -> list[Candidate]:
    eligible = []
    for candidate in candidates:
        candidate.score = scorer.score(candidate)
        if candidate.score:
            eligible.append(candidate)
    eligible.sort(key=lambda candidate: (candidate.score, candidate.listed_at, candidate.id), reverse=True)
    return first_of(eligible, most, most_of_a_feed)
