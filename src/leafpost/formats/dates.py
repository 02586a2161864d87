"""Dates as feeds spell them."""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_DAY = 86_400
_LONGEST = 100
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3], name[:4])
}
# As Java writes them in Chinese.
_MONTHS |= {f"{name}月": n for n, name in enumerate([*"一二三四五六七八九十", "十一", "十二"], start=1)}
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_ORDINALS = frozenset({"st", "nd", "rd", "th"})
# Trying all of dateparser's 200 languages takes seconds.
_LANGUAGES = "fr de es pt it nl ru pl sv da nb fi cs sk hu ro tr el uk bg hr sl sr ca lt lv et id ar he hi th"
# Where a name has several meanings, RFC 822's wins, then the one with the most publishers.
_ZONE_NAMES = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "mst pdt",
    -6: "cst mdt",
    -5: "est cdt",
    -4: "ast edt",
    -3.5: "nst",
    -3: "adt brt art",
    -2.5: "ndt",
    -2: "brst",
    1: "cet met mez bst west wat",
    2: "cest mest mesz eet sast cat",
    3: "eest msk eat idt trt",
    4: "msd",
    5: "pkt",
    5.5: "ist",
    7: "ict wib",
    8: "hkt sgt awst pht myt",
    9: "jst kst",
    9.5: "acst",
    10: "aest",
    10.5: "acdt",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
_ZONES = {name: int(hours * 3600) for hours, names in _ZONE_NAMES.items() for name in names.split()}
_TIME = re.compile(
    r"""(?: (?<=\d)t | (?<!\d) )
    (?P<hour>\d\d?) [:h] (?P<minute>\d\d) (?: :(?P<second>\d\d) (?:[.,]\d+)? )?
    \s* (?: (?P<half>[ap]) \.?m\b\.? )?
    \s* \(? (?P<zone>[a-z]{1,4}\b)?
    \s* (?: (?P<sign>[-+−]) (?P<hours>\d\d??) (?: :?(?P<minutes>\d\d) )? (?!\d) )?""",
    re.VERBOSE,
)
# Italian, Danish and Finnish servers write 14.30.00, after the year.
_DOTTED_TIME = re.compile(r"(?<=\d{4}[ t])(\d\d?)\.(\d\d)\.(\d\d)\b")
_PLACE = re.compile(r"(?<=\d) ([A-Z][a-z]+(?:/[A-Z][\w-]+)+)\Z", re.ASCII)
# RFC 822 as servers write it in Chinese, Japanese, Korean and Vietnamese.
_NUMBERED_MONTH = re.compile(r"\d \d+[月월]|\d (?:thg|tháng) \d")
_PARTS = re.compile(r"\d+|[^\d\s.,;:/()|+'-]+")


def parse_date(text: str) -> int | None:
    """Unix seconds; None for nonsense, placeholders and an ambiguous 01/02/2024. No zone means UTC."""
    text = text.strip()
    if not text or len(text) > _LONGEST:
        return None
    try:
        seconds = _seconds(text)
    except (ValueError, OverflowError):
        return None
    # Generators write year 1 or the epoch, in their own zone, when they have no date.
    if seconds is None or abs(seconds) < _DAY or not _EARLIEST <= seconds <= _LATEST:
        return None
    return seconds


def _seconds(text: str) -> int | None:
    if text.isdecimal() and len(text) in (10, 13):
        return int(text[:10])
    if "/" in text and (place := _PLACE.search(text)):
        local = _seconds(text[: place.start()])
        return local and local - _offset_in(place[1], local)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return _spelled_out(_DOTTED_TIME.sub(r"\1:\2:\3", text.lower()) if "." in text else text.lower())
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def _offset_in(place: str, local: int) -> int:
    """PHP can name the zone as `Europe/Paris`. Like any other unknown zone, an unknown place is UTC."""
    try:
        offset = ZoneInfo(place).utcoffset(datetime.fromtimestamp(local, UTC).replace(tzinfo=None))
    except (ZoneInfoNotFoundError, OSError):
        return 0
    return int((offset or timedelta()).total_seconds())


def _spelled_out(text: str) -> int | None:
    clock = _TIME.search(text)
    day = _day(f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text)
    if day is None:
        return None
    return _midnight(day) + (_since_midnight(clock) if clock else 0)


def _since_midnight(clock: re.Match[str]) -> int:
    hour, minute, second = int(clock["hour"]), int(clock["minute"]), int(clock["second"] or 0)
    if hour > 24 or minute > 59 or second > 60:
        raise ValueError("no such time")
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    if clock["sign"]:
        offset = int(clock["hours"]) * 3600 + int(clock["minutes"] or 0) * 60
        offset *= 1 if clock["sign"] == "+" else -1
    else:
        offset = _ZONES.get(clock["zone"], 0)
    return hour * 3600 + minute * 60 + second - offset


def _day(text: str) -> date | None:
    parts = _PARTS.findall(text)
    numbers = [part for part in parts if part.isdecimal()]
    if len(numbers) >= 3:
        return _numeric_day(numbers, text)
    if len(numbers) < 2:
        return None
    # The word after the day comes first: before it, "mar" is also Tuesday in Spanish and French.
    first = parts.index(numbers[0])
    words = [word for word in parts[first:] if not word.isdecimal() and word not in _ORDINALS]
    month = _month(words[:2]) or _month(parts[:first][-1:])
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return date(_year(year), month, int(day)) if month else None


def _numeric_day(numbers: list[str], text: str) -> date | None:
    first, second, third = map(int, numbers[:3])
    if len(numbers[0]) == 4:
        return date(first, second, third)
    year = _year(numbers[2])
    if first > 12 or first == second or f"{numbers[0]}." in text or _NUMBERED_MONTH.search(text):
        return date(year, second, first)
    if second > 12:
        return date(year, first, second)
    # Drupal writes "Fri, 03/01/2024": the weekday may tell which number is the month.
    readings = (date(year, first, second), date(year, second, first))
    fitting = [day for day in readings if text.startswith(_WEEKDAYS[day.weekday()])]
    return fitting[0] if len(fitting) == 1 else None


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < 69 else 1900)


def _month(words: list[str]) -> int | None:
    for word in words:
        if month := _MONTHS.get(word) or (len(word) >= 3 and _foreign_month(word)):
            return month
    return None


@lru_cache(maxsize=1024)
def _foreign_month(word: str) -> int | None:
    import dateparser

    found = dateparser.parse(
        f"15 {word} 2000",
        languages=_LANGUAGES.split(),
        settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]},
    )
    return found.month if found and (found.day, found.year) == (15, 2000) else None


def _midnight(day: date) -> int:
    return int(datetime.combine(day, time(), UTC).timestamp())


_EARLIEST = _midnight(date(1000, 1, 1))
_LATEST = _midnight(date(9999, 1, 1))
