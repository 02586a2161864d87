"""A publisher's HTML made safe to show, with one parse."""

import re

from leafpost.formats.html.allowed import CLEANER
from leafpost.formats.html.nesting import limit_nesting
from leafpost.formats.html.rewriting import rewrite_tags
from leafpost.formats.text import without_controls

# The parser takes what is inside these elements as raw text, so they are dealt with before it runs.
_RAW_TEXT = re.compile(
    r"""<(?: (?P<frame>iframe) (?=[\s/>])
    | noscript> (?=\s*+<(?:img|picture|iframe)\b)
    | (?:script|style|title|textarea)\b [^<>]*+ (?<=/)> )""",
    re.IGNORECASE | re.VERBOSE,
)
_FRAME_FALLBACK = re.compile(r">[^<>]*+</iframe>", re.IGNORECASE)
# The cleaner looks through the rest of a text at each no-break space or Latin-1 symbol that it writes.
_LONG_TEXT_CHARACTERS = 50_000
_LONG_TEXT = re.compile(rf"(?<![^<>])[^<>]{{{_LONG_TEXT_CHARACTERS},}}+")
_FROM_A_SYMBOL = re.compile(r"[&\x80-\xbf].{0,5000}+", re.DOTALL)


def sanitize(html: str, base_url: str | None) -> str:
    """Keep what is on the allow-list, with absolute addresses. The result is canonical: see `tags`."""
    html, changes = _RAW_TEXT.subn(_replacement, html)
    if changes:
        html = _FRAME_FALLBACK.sub(">", html)
    html = limit_nesting(html)
    if len(html) >= _LONG_TEXT_CHARACTERS:
        html = _LONG_TEXT.sub(lambda text: _FROM_A_SYMBOL.sub(r"<!---->\g<0>", text[0]), html)
    try:
        clean = CLEANER.clean(html)
    except UnicodeEncodeError:
        clean = CLEANER.clean(without_controls(html))
    return rewrite_tags(clean, base_url).strip()


def _replacement(tag: re.Match[str]) -> str:
    # <embed> has no content, so a frame left open can't swallow the article, as <script/> would too.
    return "<embed" if tag["frame"] else "<!---->"
