from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafpost.formats.dates import parse_date


@pytest.mark.parametrize(
    "text",
    [
        "Tue, 05 Mar 2024 14:30:00 GMT",
        "Tue, 5 Mar 24 14:30 UT",
        "Tuesday, 05-Mar-24 14:30:00 GMT",
        "Mon, 05 MAR 2024 14:30:00",
        "05 March 2024 06:30:00 PST",
        "5 Mar 2024 16:30:00 CEST",
        "5 Mar 2024 20:00:00 IST",
        "5 Mar 2024 23:30:00+0900",
        "5 Mar 2024 20:00:00 +05:30",
        "5 Mar 2024 20:00:00 +530",
        "5 Mar 2024 16:30:00 GMT+2",
        "5 Mar 2024 09:30:00 -0500 (EST)",
        "Tue Mar 05 2024 15:30:00 GMT+0100 (Central European Standard Time)",
        "Tue Mar  5 09:30:00 EST 2024",
        "Tue Mar 05 14:30:00 +0000 2024",
        "March 5th, 2024 at 2:30 p.m.",
        "Mar 5, 2024 9:30AM EST",
        "Mar 6, 2024 12:30 AM +1000",
        "2024-03-05T14:30:00Z",
        "2024-03-05t14:30:00.123456789z",
        "2024-03-05 15:30:00 +0100 CET",
        "2024-03-05T14:30",
        "2024-3-5 14:30:00 UTC",
        "2024-03-05T15:30:00+01:00Z",
        "20240305T143000Z",
        "2024/03/05 14:30:00",
        "05.03.2024 14:30",
        "Tue, 03/05/2024 - 14:30",
        "2024年3月5日 14:30",
        "星期二, 05 3月 2024 22:30:00 +0800",
        "星期二, 05 三月 2024 22:30:00 +0800",
        "mar, 05 mar 2024 15.30.00 +0100",
        "5.3.2024 14.30.00",
        "Tue, 05 Mar 2024 15:30:00 Europe/Paris",
        "2024-03-05 06:30:00 America/Los_Angeles",
        "5 Mar 2024 14:30:00 No/Such_Place",
        "1709649000",
        "1709649000000",
        "mar., 05 mars 2024 15:30:00 +0100",
        "Di, 05 Mär 2024 15:30:00 MEZ",
        "5 de marzo de 2024 14:30",
        "Вт, 05 марта 2024 17:30:00 +0300",
        "Ter, 05 Março 2024 11:30:00 -0300",
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_date(text) == 1709649000


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-05", "2024-03-05T00:00:00"),
        ("Sept 5, 2024", "2024-09-05T00:00:00"),
        ("25/03/2024", "2024-03-25T00:00:00"),
        ("03/25/2024", "2024-03-25T00:00:00"),
        ("mar, 09 ene 2024 10:00:00 +0000", "2024-01-09T10:00:00"),
        ("Seg, 24 Set 2018 19:42:40 -0300", "2018-09-24T22:42:40"),
        ("31 Dec 99 24:00:00 GMT", "2000-01-01T00:00:00"),
        ("1 Jan 1950 00:00:00 GMT", "1950-01-01T00:00:00"),
    ],
)
def test_other_moments(text, moment):
    assert parse_date(text) == datetime.fromisoformat(f"{moment}Z").timestamp()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "soon",
        "yesterday",
        "2 days ago",
        "01/02/2024",
        "30 Feb 2024",
        "5 Mar 2024 99:00",
        "5 Blah 2024",
        "0000-00-00 00:00:00",
        "Mon, 01 Jan 0001 00:00:00 +0000",
        "Thu, 01 Jan 1970 01:00:00 +0100",
        "Wed, 30 Nov -0001 00:00:00 +0000",
        "1 Jan 99999",
        "9" * 5000,
    ],
)
def test_no_date(text):
    assert parse_date(text) is None


@given(st.integers(200_000, 4_000_000_000), st.integers(-48, 56))
@settings(derandomize=True, deadline=None)
def test_standard_spellings_round_trip(seconds, quarter_hours):
    moment = datetime.fromtimestamp(seconds, UTC).astimezone(timezone(timedelta(minutes=15 * quarter_hours)))

    assert parse_date(format_datetime(moment)) == parse_date(moment.isoformat()) == seconds
