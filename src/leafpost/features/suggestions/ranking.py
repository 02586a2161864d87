"""From a user's favourites to the unread articles that resemble them most."""

from collections import Counter
from collections.abc import Collection, Container, Iterable
from functools import cache
from operator import attrgetter

import msgspec
from sqlalchemy import bindparam, select

from leafpost.features.library.counters import LIBRARY_SIZE
from leafpost.features.library.selection import resolve
from leafpost.features.library.values import Selection
from leafpost.features.search.holders import holders
from leafpost.features.suggestions.unread import feeds_with_unread, newest_unread
from leafpost.formats.resemblance.scoring import Candidate, Scorer, weigh_fields
from leafpost.formats.resemblance.taste import Favorite, Taste, tag_key
from leafpost.infra.db import Connection, Row, among
from leafpost.schema.library import FAVORITE, VISIBLE, articles, links

_RECENT_FAVORITES, _SEARCHED_FAVORITES = 50, 5_000
_CONSIDERED, _LEAST_CONSIDERED_OF_A_FEED = 2_500, 3
_MANY_FEEDS = 2_000
_SAMPLED = 300
_SHORTLIST, _SHORTLISTED_OF_A_FEED = 240, 20
# With at most ten of a feed among the 96, taking five of each always yields 48.
_POOL, _POOLED_OF_A_FEED = 96, 10

_SHOWN = links.join(articles, articles.c.id == links.c.shown_id)
# Asking for the order of the favourites' own index is what makes SQLite walk that one.
_NEWEST_FAVORITES = (
    select(*links.c["id", "updated_at"])
    .where(links.c.user_id == bindparam("user_id"), FAVORITE)
    .order_by(links.c.sort_at.desc(), links.c.id.desc())
    .limit(_SEARCHED_FAVORITES)
    .subquery()
)
_FAVORITE_IDS = (
    select(_NEWEST_FAVORITES.c.id)
    .order_by(_NEWEST_FAVORITES.c.updated_at.desc(), _NEWEST_FAVORITES.c.id.desc())
    .limit(_RECENT_FAVORITES)
)
_FAVORITES = (
    select(links.c.id, *articles.c["title", "tags"], links.c.category_id)
    .select_from(_SHOWN)
    .where(links.c.id.in_(_FAVORITE_IDS))
    .order_by(links.c.updated_at.desc(), links.c.id.desc())
)
_SAMPLE = (
    select(*articles.c["title", "summary"])
    .select_from(_SHOWN)
    .where(links.c.user_id == bindparam("user_id"), VISIBLE)
    .order_by(links.c.sort_at.desc(), links.c.id.desc())
    .limit(_SAMPLED)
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
    least_of_each = _LEAST_CONSIDERED_OF_A_FEED if len(feeds) <= _MANY_FEEDS else 1
    unread = [
        row
        for row in newest_unread(connection, feeds, _CONSIDERED, least_of_each)
        if not row.is_favorite and row.id not in left_out
    ]
    candidates = _candidates(connection, taste, _words(connection, user_id, taste), unread) if unread else []
    scorer = Scorer(taste, candidates, len(unread), now)

    # The index says that a word is there. Only the shortlist is read, to see in which field.
    shortlist = {c.id: c for c in _best(candidates, scorer, _SHORTLIST, _SHORTLISTED_OF_A_FEED)}
    for row in connection.all(_TEXTS, ids=[key for key, candidate in shortlist.items() if candidate.words]):
        weigh_fields(shortlist[row.id], row.title, row.summary, row.author or "")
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


def _words(connection: Connection, user_id: int, taste: Taste) -> list[str]:
    sample = [f"{title} {summary}" for title, summary in connection.all(_SAMPLE, user_id=user_id)]
    return taste.words_to_look_up(sample, connection.scalar(LIBRARY_SIZE, user_id=user_id))


def _candidates(connection: Connection, taste: Taste, words: list[str], unread: list[Row]) -> list[Candidate]:
    """Those that share anything at all."""
    held: dict[int, dict[str, float]] = {}
    for article_id, word in holders(connection, words, [row.shown_id for row in unread]):
        held.setdefault(article_id, {})[word] = 1
    key_of = cache(tag_key)

    @cache
    def shared_of(tags: str) -> tuple[str, ...]:
        return tuple(taste.tags.keys() & map(key_of, _tags(tags))) if taste.tags else ()

    candidates = []
    for key, feed_id, category_id, listed_at, _, _, shown_id, minutes, tags in unread:
        shared = shared_of(tags)
        if shared or shown_id in held or category_id in taste.folders:
            words_held = held.get(shown_id, {})
            candidates.append(Candidate(key, feed_id, category_id, listed_at, minutes, shared, words_held))
    return candidates


def _best(
    candidates: Collection[Candidate], scorer: Scorer, most: int, most_of_a_feed: int
) -> list[Candidate]:
    for candidate in candidates:
        candidate.score = scorer.score(candidate)
    in_order = sorted(candidates, key=attrgetter("score", "listed_at", "id"), reverse=True)
    return first_of(filter(attrgetter("score"), in_order), most, most_of_a_feed)
