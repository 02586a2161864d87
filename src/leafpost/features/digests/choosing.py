"""What goes into a digest."""

from collections import defaultdict
from collections.abc import Set

from msgspec import Struct

from leafpost.features.suggestions.suggestions import strongest
from leafpost.features.suggestions.unread import feeds_with_unread, newest_unread
from leafpost.formats.resemblance.scoring import Reason
from leafpost.infra.db import Connection, Row

_SUGGESTED, _SUGGESTED_OF_A_FEED = 5, 2
_BEST = 10
_CONSIDERED, _FEEDS_AT_ONCE = 2_000, 200
_READS_IN_A_FAVORITE = 5
# As if every feed had these too, so that one read article out of one does not make it the best.
_IMAGINED_ARTICLES = 10


class Contents(Struct):
    suggested: dict[int, Reason] = {}
    unread: list[int] = []

    @property
    def ids(self) -> list[int]:
        return [*self.suggested, *self.unread]

    def without(self, ids: Set[int]) -> "Contents":
        return Contents(
            {key: reason for key, reason in self.suggested.items() if key not in ids},
            [key for key in self.unread if key not in ids],
        )


def choose(connection: Connection, user_id: int, now: int, since: int, left_out: Set[int]) -> Contents:
    """Suggestions may be of any age. The rest has arrived `since`."""
    suggested = strongest(connection, user_id, now, left_out, _SUGGESTED, _SUGGESTED_OF_A_FEED)
    reasons = {article.id: article.reason for article in suggested}
    return Contents(reasons, _best_unread(connection, user_id, since, left_out | reasons.keys()))


def _best_unread(connection: Connection, user_id: int, since: int, left_out: Set[int]) -> list[int]:
    """The feeds take turns, the best liked first, and each gives its newest."""
    feeds = sorted(
        connection.all(feeds_with_unread("everywhere"), user_id=user_id), key=_liking, reverse=True
    )
    liking = {feed.id: _liking(feed) for feed in feeds}
    by_feed: defaultdict[int, list[Row]] = defaultdict(list)
    for start in range(0, len(feeds), _FEEDS_AT_ONCE):
        for row in newest_unread(connection, feeds[start : start + _FEEDS_AT_ONCE], _CONSIDERED, _BEST):
            if row.created_at >= since and row.id not in left_out and not row.is_favorite:
                by_feed[row.subscription_id].append(row)
        if len(by_feed) >= _BEST:  # No later feed would get a turn.
            break
    ranked = sorted(
        (turn, -liking[feed_id], -row.sort_at, row.id)
        for feed_id, rows in by_feed.items()
        for turn, row in enumerate(sorted(rows, key=lambda row: (row.sort_at, row.id), reverse=True))
    )
    return [key for *_, key in ranked[:_BEST]]


def _liking(feed: Row) -> float:
    """Of two feeds that were never read, the quieter wins."""
    read = feed.total - feed.unread
    return float((read + _READS_IN_A_FAVORITE * feed.favorites + 1) / (feed.total + _IMAGINED_ARTICLES))
