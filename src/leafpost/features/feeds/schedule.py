"""When to come back to a feed."""

from collections.abc import Iterable

from msgspec import Struct

from leafpost.domain.clock import DAY, HOUR, WEEK

_LONGEST = DAY
_WITHOUT_HISTORY = 6 * HOUR
_WEEKLY_AFTER = _GONE = 30 * DAY
# A month of back-off holds more tries than this. A month of being paused or switched off holds none.
_WEEKLY_AFTER_FAILURES = 25
_RECENT_ITEMS = 10


class Rhythm(Struct):
    """How often a feed posts, judged by its last few items."""

    mean_gap: int | None
    newest_item_at: int | None
    posts_per_week: float


def rhythm_of(dates: Iterable[int], now: int) -> Rhythm:
    recent = sorted(min(date, now) for date in dates)[-_RECENT_ITEMS:]
    if not recent:
        return Rhythm(None, None, 0)
    mean_gap = (recent[-1] - recent[0]) // (len(recent) - 1) if len(recent) > 1 else None
    # A few items say little about a rate; ten within an hour do.
    span = max(now - recent[0], HOUR if len(recent) == _RECENT_ITEMS else WEEK)
    return Rhythm(mean_gap, recent[-1], round(len(recent) * WEEK / span, 2))


def usual_wait(rhythm: Rhythm, hints: Iterable[int | None], shortest: int, now: int) -> int:
    if rhythm.newest_item_at is None:
        base = _WITHOUT_HISTORY
    else:
        base = max(rhythm.mean_gap or 0, now - rhythm.newest_item_at) // 2
    return max(shortest, min(max(base, *(hint or 0 for hint in hints)), _LONGEST))


def wait_after_failure(
    usual: int, failures: int, failing_for: int, status: int | None, retry_after: int | None
) -> int:
    if status == 410:
        return _GONE
    is_weekly = failing_for >= _WEEKLY_AFTER and failures >= _WEEKLY_AFTER_FAILURES
    back_off = WEEK if is_weekly else max(usual, min(usual << min(failures - 1, 20), _LONGEST))
    return max(back_off, retry_after or 0)
