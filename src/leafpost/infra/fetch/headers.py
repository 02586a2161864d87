"""What an answer's headers say."""

import re
import time
from datetime import UTC
from email.utils import parsedate_to_datetime

from multidict import CIMultiDictProxy

Headers = CIMultiDictProxy[str]

_LONGEST_WAIT_SECONDS = 7 * 86_400
_LONGEST_FRESH_SECONDS = 2**31 - 1
_SENDABLE = re.compile(r"[\t -~\x80-\xff]{1,1024}")
_MAX_AGE = re.compile(r'(?:^|[ ,])max-age="?([0-9]+)')
_NO_CACHING = re.compile(r"\bno-(?:cache|store)\b(?!=)")


def text_of(value: str | None) -> str | None:
    """A header's bytes as Latin-1, which any database can store, or None if they could not be sent back."""
    if value and not value.isascii():
        value = value.encode(errors="surrogateescape").decode("latin-1")
    return value if value and is_sendable(value) else None


def is_sendable(value: str) -> bool:
    return _SENDABLE.fullmatch(value) is not None


def fresh_seconds(headers: Headers) -> int | None:
    cache_control = ",".join(headers.getall("Cache-Control", ())).lower()
    if _NO_CACHING.search(cache_control):
        return None
    if max_age := _MAX_AGE.search(cache_control):
        seconds = _whole_number(max_age[1]) - _whole_number(headers.get("Age", ""))
    else:
        seconds = _seconds_until(headers.get("Expires"), headers)
    return min(seconds, _LONGEST_FRESH_SECONDS) if seconds > 0 else None


def retry_after(headers: Headers) -> int | None:
    value = headers.get("Retry-After", "")
    seconds = _whole_number(value) or _seconds_until(value, headers)
    return min(seconds, _LONGEST_WAIT_SECONDS) if seconds > 0 else None


def _whole_number(text: str) -> int:
    text = text.strip().lstrip("0")
    return int(text[:18]) if text.isascii() and text.isdigit() else 0


def _seconds_until(date: str | None, headers: Headers) -> int:
    """Counted on the site's own clock where it tells the time, since ours may differ."""
    moment = _timestamp(date)
    return 0 if moment is None else round(moment - (_timestamp(headers.get("Date")) or time.time()))


def _timestamp(date: str | None) -> float | None:
    if not date:
        return None
    try:
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
