"""YouTube's channels, which Google Takeout lists by id."""

import re
from typing import Any

from leafpost.formats.exports import values
from leafpost.formats.exports.layout import SkippedError

CHANNEL_ID = re.compile(r"UC[\w-]{22}", re.ASCII)


def channel_feed(channel: Any) -> str:
    if not CHANNEL_ID.fullmatch(values.text(channel)):
        raise SkippedError(f"{values.quoted(channel)} is not the id of a YouTube channel.")
    return f"https://www.youtube.com/feeds/videos.xml?channel_id={values.text(channel)}"
