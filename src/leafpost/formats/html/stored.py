"""Quick readings of HTML that `sanitize` produced. They are wrong for any other HTML."""

import re
from collections.abc import Callable
from math import ceil

from leafpost.formats.html.tags import pixels, read_attributes, rewrite_srcset, unescape, write_tag
from leafpost.formats.text import one_line

_WORDS_A_MINUTE = 200
_CJK_CHARACTERS_A_MINUTE = 400
_SMALLEST_LEAD = 100
_BLOCKS = """
    address article aside blockquote br caption center dd details div dl dt fieldset figcaption figure footer
    h1 h2 h3 h4 h5 h6 header hgroup hr legend li main nav ol p pre section summary table tr ul
"""
# What a tag leaves in the text. NUL marks the ends of blocks: sanitised HTML never holds one.
_GAPS = {
    **{slash + name: "\0" for name in _BLOCKS.split() for slash in ("", "/")},
    **dict.fromkeys(("td", "th", "mtd", "img", "audio", "video"), " "),
}
_TAG = re.compile(r"<([^ >]*)[^>]*>")
# Ruby readings would split the words that they annotate; an embed's label isn't the writer's text.
_RUBY_READING = re.compile(r"<r[tp]\b[^>]*>[^<]*")
_EMBED_LABEL = re.compile(r'<a href="[^"]*" data-embed="[^"]*">[^<]*')
_SPACES = re.compile("  +")
_CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]+")
_IMG = re.compile(r"<img( [^>]*)>")
_WITH_IMAGES = re.compile(r"<(img|source|video)( [^>]*)>")
_DECORATION = re.compile(
    r"emoji|emoticon|smil(?:ey|ie)|gravatar\.com|shields\.io|favicon|/(?:avatar|icon|badge|button)s?[/._-]",
    re.IGNORECASE,
)


def text_of(html: str) -> str:
    """The plain text, a line for each block."""
    parts = _TAG.split(html)
    names = parts[1::2]
    if "rt" in names or "rp" in names or ("a" in names and ' data-embed="' in html):
        parts = _TAG.split(_RUBY_READING.sub("", _EMBED_LABEL.sub(" ", html)))
        names = parts[1::2]
    parts[1::2] = [_GAPS.get(name, "") for name in names]
    text = unescape("".join(parts))
    for space in "\n\r\t\f\xa0":
        text = text.replace(space, " ")
    text = "\n".join(filter(None, map(str.strip, text.split("\0"))))
    return _SPACES.sub(" ", text) if "  " in text else text


def excerpt(text: str, limit: int = 300) -> str:
    """The opening words on one line, of at most `limit` characters with the ellipsis."""
    return one_line(text, limit)


def reading_minutes(text: str) -> int:
    return ceil(exact_reading_minutes(text))


def exact_reading_minutes(text: str) -> float:
    """For text from `text_of`. Chinese and Japanese have no spaces, and are counted by characters."""
    if not text or text.isspace():
        return 0
    in_ascii = text.encode("ascii", "ignore")
    words = in_ascii.count(b" ") + in_ascii.count(b"\n") + 1
    is_mostly_ascii = len(in_ascii) > 0.98 * len(text)
    characters = 0 if is_mostly_ascii else sum(map(len, _CJK.findall(text)))
    return words / _WORDS_A_MINUTE + characters / _CJK_CHARACTERS_A_MINUTE


def lead_image(html: str) -> str | None:
    """The first image that could stand for the article: no icon, emoji or avatar."""
    for tag in _IMG.finditer(html):
        attributes = read_attributes(tag[1])
        source = attributes.get("src", "")
        smallest = min(pixels(attributes, side) or _SMALLEST_LEAD for side in ("width", "height"))
        if source.startswith("http") and smallest >= _SMALLEST_LEAD and not _DECORATION.search(source):
            return source
    return None


def image_addresses(html: str) -> list[str]:
    """Each address that `with_images` would rewrite, once, in order."""
    found: dict[str, str] = {}
    with_images(html, lambda address: found.setdefault(address, address))
    return list(found)


def with_images(html: str, rewrite: Callable[[str], str]) -> str:
    """Rewrite the address of every remote image. Audio, video and inline `data:` images are left alone."""

    def rewritten(tag: re.Match[str]) -> str:
        name, attributes = tag[1], read_attributes(tag[2])
        single = "src" if name == "img" else "poster"
        if attributes.get(single, "").startswith("http"):
            attributes[single] = rewrite(attributes[single])
        if "srcset" in attributes:
            attributes["srcset"] = rewrite_srcset(attributes["srcset"], rewrite)
        return write_tag(name, attributes)

    return _WITH_IMAGES.sub(rewritten, html)


def with_one_source_each(html: str) -> str:
    """Drop the other sizes and formats that images offer."""

    def reduced(tag: re.Match[str]) -> str:
        attributes = read_attributes(tag[2])
        if "srcset" not in attributes or (tag[1] == "img" and "src" not in attributes):
            return tag[0]
        kept = {name: value for name, value in attributes.items() if name not in ("srcset", "sizes")}
        return write_tag(tag[1], kept) if "src" in kept else ""

    return _WITH_IMAGES.sub(reduced, html) if "srcset" in html else html
