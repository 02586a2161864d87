from datetime import datetime
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.domain.clock import DAY, HOUR
from leafpost.formats.timetable import Timetable

DAILY = Timetable("daily", 7, 0, "Europe/Paris")
AT_TWO = Timetable("daily", 2, 0, "Europe/Paris")


def at(text):
    return int(datetime.fromisoformat(text).timestamp())


@pytest.mark.parametrize(
    ("timetable", "now", "due"),
    [
        pytest.param(DAILY, "2025-01-06T06:59+01", "2025-01-06T07:00+01", id="later-today"),
        pytest.param(DAILY, "2025-01-06T07:01+01", "2025-01-07T07:00+01", id="tomorrow"),
        pytest.param(DAILY, "2025-03-29T08:00+01", "2025-03-30T07:00+02", id="into-summer-time"),
        pytest.param(AT_TWO, "2025-03-29T08:00+01", "2025-03-30T03:00+02", id="skipped-hour"),
        pytest.param(AT_TWO, "2025-10-26T02:30+02", "2025-10-27T02:00+01", id="repeated-hour"),
        pytest.param(
            Timetable("weekly", 18, 4, "Asia/Kathmandu"),
            "2024-12-28T00:00Z",
            "2025-01-03T18:00+05:45",
            id="weekly",
        ),
        pytest.param(
            Timetable("monthly", 7, 6, "UTC"), "2025-01-31T00:00Z", "2025-02-02T07:00Z", id="monthly"
        ),
    ],
)
def test_the_first_turn(timetable, now, due):
    assert timetable.next_due(at(now), None) == at(due)


@pytest.mark.parametrize(
    ("changed", "now", "due"),
    [
        pytest.param(
            Timetable("daily", 22, 0, "Europe/Paris"),
            "2025-01-06T08:00+01",
            "2025-01-07T22:00+01",
            id="later-hour",
        ),
        pytest.param(
            Timetable("daily", 20, 0, "America/Los_Angeles"),
            "2025-01-06T08:00+01",
            "2025-01-07T20:00-08",
            id="flew-west",
        ),
        pytest.param(
            Timetable("daily", 0, 0, "Pacific/Auckland"),
            "2025-01-06T08:00+01",
            "2025-01-06T19:00+01",
            id="flew-east",
        ),
        pytest.param(
            Timetable("weekly", 7, 6, "Europe/Paris"),
            "2025-01-06T08:00+01",
            "2025-01-19T07:00+01",
            id="now-weekly",
        ),
        pytest.param(DAILY, "2025-01-04T05:00+01", "2025-01-07T07:00+01", id="clock-set-back"),
    ],
)
def test_a_period_has_no_second_turn(changed, now, due):
    monday = at("2025-01-06T07:00+01")

    assert changed.next_due(at(now), DAILY.claim(monday, monday)) == at(due)


@pytest.mark.parametrize(
    ("back", "due"),
    [
        pytest.param("2025-01-09T09:00+01", "2025-01-10T07:00+01", id="after-the-hour"),
        pytest.param("2025-01-09T23:00+01", "2025-01-10T11:00+01", id="late-at-night"),
        pytest.param("2025-01-09T06:00+01", "2025-01-09T18:00+01", id="before-the-hour"),
    ],
)
def test_missed_turns_become_one(back, due):
    assert DAILY.next_due(at(back), DAILY.claim(at(back), at("2025-01-06T07:00+01"))) == at(due)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from([("daily", 1, 1), ("weekly", 7, 7), ("monthly", 28, 35)]),
    st.integers(0, 23),
    st.integers(0, 6),
    st.sampled_from(["Europe/Paris", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati"]),
)
def test_turns_stay_a_period_apart_all_year(period, hour, weekday, zone):
    frequency, shortest, longest = period
    timetable = Timetable(frequency, hour, weekday, zone)
    turns = [timetable.next_due(at("2025-01-01T00:00Z"), None)]
    while turns[-1] < at("2026-02-01T00:00Z"):
        turns.append(timetable.next_due(turns[-1] + 59, timetable.claim(turns[-1] + 59, turns[-1])))

    assert all(shortest * DAY - HOUR <= b - a <= longest * DAY + HOUR for a, b in pairwise(turns))
