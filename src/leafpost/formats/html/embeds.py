"""The video players that a reader may frame, after a click."""

import re
from typing import NamedTuple

_YOUTUBE = re.compile(
    r"https?://(?:www\.|m\.)?youtube(?:-nocookie)?\.com/(?:embed|v)/([\w-]{1,64})(?=[/?&#]|\Z)", re.ASCII
)
_VIMEO = re.compile(r"https?://player\.vimeo\.com/video/([0-9]{1,20})(?=[/?#]|\Z)")
_PLAYLIST = re.compile(r"[?&]list=([\w-]{1,64})", re.ASCII)
_START = re.compile(r"[?&]start=([0-9]{1,6})")
_UNLISTED_KEY = re.compile(r"[?&]h=([0-9a-f]{1,32})")


class Embed(NamedTuple):
    watch_url: str
    embed_url: str
    label: str


def embed_of(url: str) -> Embed | None:
    """Both addresses are built anew from the video's id, so that a publisher chooses nothing else."""
    if video := _YOUTUBE.match(url):
        watch, embed = f"watch?v={video[1]}", video[1]
        if embed == "videoseries" and (playlist := _PLAYLIST.search(url)):
            watch, embed = f"playlist?list={playlist[1]}", f"videoseries?list={playlist[1]}"
        elif start := _START.search(url):
            watch, embed = f"{watch}&t={start[1]}", f"{embed}?start={start[1]}"
        return Embed(
            f"https://www.youtube.com/{watch}",
            f"https://www.youtube-nocookie.com/embed/{embed}",
            "Watch on YouTube",
        )
    if video := _VIMEO.match(url):
        watch = embed = video[1]
        if key := _UNLISTED_KEY.search(url):
            watch, embed = f"{watch}/{key[1]}", f"{embed}?h={key[1]}"
        return Embed(
            f"https://vimeo.com/{watch}", f"https://player.vimeo.com/video/{embed}", "Watch on Vimeo"
        )
    return None
