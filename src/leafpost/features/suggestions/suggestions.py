"""A draw from the best candidates. Nothing is kept between calls, so a new mark counts at once."""

from collections.abc import Container
from random import Random

from msgspec.structs import astuple

from leafpost.domain.clock import Clock
from leafpost.features.library.loading import load_articles
from leafpost.features.library.values import Article, Selection
from leafpost.features.suggestions.ranking import best_candidates, first_of
from leafpost.formats.resemblance.scoring import Candidate, Reason, Scorer
from leafpost.infra.db import Connection, Database

_DRAWN, _DRAWN_OF_A_FEED = 48, 5


class SuggestedArticle(Article, kw_only=True):
    reason: Reason


class Suggestions:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock
        self._chance = Random()

    async def draw(self, user_id: int, selection: Selection) -> list[SuggestedArticle]:
        """The newest first. Of the selection, only the category counts."""
        return await self._db.scan(self._draw, user_id, selection)

    def _draw(self, connection: Connection, user_id: int, selection: Selection) -> list[SuggestedArticle]:
        pool, scorer = best_candidates(connection, user_id, selection, self._clock())
        # A race with the scores as speeds is a weighted draw without replacement.
        pool.sort(key=lambda candidate: self._chance.expovariate(candidate.score))
        drawn = first_of(pool, _DRAWN, _DRAWN_OF_A_FEED)
        drawn.sort(key=lambda candidate: (candidate.listed_at, candidate.id), reverse=True)
        return _explained(connection, user_id, drawn, scorer)


def strongest(
    connection: Connection, user_id: int, now: int, left_out: Container[int], most: int, most_of_a_feed: int
) -> list[SuggestedArticle]:
    """With no draw, and the best first."""
    pool, scorer = best_candidates(connection, user_id, Selection(), now, left_out)
    return _explained(connection, user_id, first_of(pool, most, most_of_a_feed), scorer)


def _explained(
    connection: Connection, user_id: int, chosen: list[Candidate], scorer: Scorer
) -> list[SuggestedArticle]:
    reasons = {candidate.id: scorer.reason(candidate) for candidate in chosen}
    return [
        SuggestedArticle(*astuple(article), reason=reasons[article.id])
        for article in load_articles(connection, user_id, list(reasons))
    ]
