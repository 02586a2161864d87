"""When something is due that happens once in each day, week or month of a local calendar."""

from datetime import date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from msgspec import Struct

from leafpost.domain.clock import DAY, HOUR

Frequency = Literal["daily", "weekly", "monthly"]

# About half a period, so that changed settings cannot bring two together across the turn of one.
_LEAST_GAP: dict[Frequency, int] = {"daily": 12 * HOUR, "weekly": 3 * DAY, "monthly": 14 * DAY}


class Claim(Struct, frozen=True):
    """A period that has had its turn."""

    day: date
    at: int


class Timetable(Struct, frozen=True):
    frequency: Frequency
    hour: int
    weekday: int
    """Monday is 0. A monthly turn comes on the first such day of the month."""
    time_zone: str

    def next_due(self, now: int, last: Claim | None) -> int:
        start = self._start_of(self.day_at(now))
        if last:
            start = max(start, self._after(self._start_of(last.day)))
        if self._turn_in(start) <= now:
            start = self._after(start)
        return max(self._turn_in(start), last.at + _LEAST_GAP[self.frequency] if last else 0)

    def claim(self, now: int, due_at: int) -> Claim:
        """The latest period whose turn has come. Those that were missed before it are not made up for."""
        start = self._start_of(self.day_at(now))
        return Claim(self.day_at(now if self._turn_in(start) <= now else due_at), now)

    def day_at(self, at: int) -> date:
        return datetime.fromtimestamp(at, ZoneInfo(self.time_zone)).date()

    def _start_of(self, day: date) -> date:
        if self.frequency == "monthly":
            return day.replace(day=1)
        return day - timedelta(day.weekday() if self.frequency == "weekly" else 0)

    def _after(self, start: date) -> date:
        return self._start_of(start + timedelta({"daily": 1, "weekly": 7, "monthly": 31}[self.frequency]))

    def _turn_in(self, start: date) -> int:
        day = start + timedelta(0 if self.frequency == "daily" else (self.weekday - start.weekday()) % 7)
        # An hour that a change of clocks repeats is taken the first time; one that it skips, just after.
        return int(datetime.combine(day, time(self.hour), ZoneInfo(self.time_zone)).timestamp())
