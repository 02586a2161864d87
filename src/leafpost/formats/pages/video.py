"""Pages whose point is one video."""

import re

from leafpost.formats.html.embeds import Embed, embed_of

_YOUTUBE = re.compile(
    r"https?://(?:youtu\.be/|(?:www\.|m\.|music\.)?youtube\.com/(?:shorts/|live/|watch/?\?(?:[^#]*&)?v=))([\w-]+)",
    re.ASCII,
)
_VIMEO = re.compile(
    r"https?://(?:www\.)?vimeo\.com/(?:channels/[\w-]+/|groups/[\w-]+/videos/)?([0-9]+)(?:/([0-9a-f]+))?/?(?:[?#]|\Z)"
)
_SECONDS = re.compile(r"[?&#]t=([0-9]+)s?(?:&|\Z)")


def video_at(url: str) -> Embed | None:
    """The video that an address is the watch page of."""
    if video := _YOUTUBE.match(url):
        start = _SECONDS.search(url)
        return embed_of(f"https://www.youtube.com/embed/{video[1]}" + (f"?start={start[1]}" if start else ""))
    if video := _VIMEO.match(url):
        return embed_of(f"https://player.vimeo.com/video/{video[1]}" + (f"?h={video[2]}" if video[2] else ""))
    return embed_of(url)
