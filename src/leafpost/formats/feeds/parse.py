"""Reading a feed of any format. Its content decides which, never its media type."""

import re

from msgspec.structs import replace

from leafpost.domain.limits import FEED_BYTES, in_words
from leafpost.formats.feeds.json_feed import read_json_feed
from leafpost.formats.feeds.model import Feed, InvalidFeedError
from leafpost.formats.feeds.xml_feed import read_xml_feed
from leafpost.formats.text import decode

# PHP prints its warnings ahead of the document, and people paste a comment or a code fence there.
_BEFORE_JSON = re.compile(r"(?:[\s\ufeff]|<br />|(?:<b>)?(?:Warning|Notice|Deprecated|//|```).*+)*+(?=\{)")
_REPLACEMENT = "\ufffd"


def parse_feed(data: bytes, *, url: str | None = None, content_type: str | None = None) -> Feed:
    """`url` is where the bytes came from, after redirects. Raises InvalidFeedError, naming the cause."""
    if len(data) > FEED_BYTES:
        raise InvalidFeedError(f"The feed is larger than {in_words(FEED_BYTES)}.")
    encoding, text = decode(data, content_type)
    start = _BEFORE_JSON.match(text)
    feed = read_json_feed(text[start.end() :], url) if start else read_xml_feed(text, url)
    if _fits(encoding, data, text):
        return feed
    return replace(
        feed, warning=f"Some characters are garbled: the feed's encoding label, {encoding}, is wrong."
    )


def _fits(encoding: str, data: bytes, text: str) -> bool:
    """Only for the warning: the text stays as a browser would read it."""
    if _REPLACEMENT in text and _REPLACEMENT.encode() not in data:
        return False
    # Text in a legacy encoding is hardly ever valid UTF-8 as well.
    return encoding.startswith("utf") or data.isascii() or _REPLACEMENT in data.decode(errors="replace")
