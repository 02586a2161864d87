"""Keeps HTML shallow before it is parsed: a parser's time grows with the square of the depth."""

import re
from collections import Counter

from leafpost.domain.limits import MARKUP_DEPTH

_TOKEN = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | <(?P<verbatim>script|style|textarea|title|xmp)[\s>/] .*? (?:</(?P=verbatim)|\Z)
    | <(?P<slash>/?) (?P<name>[a-z][^\s/>]*+) (?: =\s*+"[^"]*+" | =\s*+'[^']*+' | [^>] )*+ >?""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
VOID_ELEMENTS = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
)
_FORMATTING = frozenset(
    {"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}
)
_INLINE = _FORMATTING | {"a", "span", "abbr", "cite", "kbd", "mark", "q", "sub", "sup"}
_END_TAG_OPTIONAL = frozenset({"p", "li", "dt", "dd", "td", "th", "tr", "tbody", "thead", "option"})
# A parser opens every unclosed formatting element again in each later paragraph.
_MOST_UNCLOSED_FORMATTING = 16


def limit_nesting(html: str) -> str:
    """Drop the tags that lie too deep, and keep their text."""
    tags = html.count("<")
    if tags <= MARKUP_DEPTH or tags - html.count("</") <= MARKUP_DEPTH:
        return html
    return _TOKEN.sub(_Depth().filter, html)


class _Depth:
    """Follows the parser's stack of open elements roughly, erring on the deep side."""

    def __init__(self) -> None:
        self._open: list[str] = []
        self._dropped: Counter[str] = Counter()
        self._unclosed: list[str] = []

    def filter(self, token: re.Match[str]) -> str:
        name = (token["name"] or "").lower()
        if not name or name in VOID_ELEMENTS or (self._end(name) if token["slash"] else self._start(name)):
            return token[0]
        # An empty comment keeps a "<" before the tag from joining the text after it.
        return "<!---->" if name in _INLINE else " "

    def _start(self, name: str) -> bool:
        if name in _END_TAG_OPTIONAL or name == "a":
            self._close(name, same_block=True)
        is_formatting = name in _FORMATTING
        if len(self._open) >= MARKUP_DEPTH or (
            is_formatting and len(self._unclosed) >= _MOST_UNCLOSED_FORMATTING
        ):
            self._dropped[name] += 1
            return False
        self._open.append(name)
        if is_formatting:
            self._unclosed.append(name)
        return True

    def _end(self, name: str) -> bool:
        if self._dropped.get(name):
            self._dropped[name] -= 1
            return False
        if name in self._unclosed:
            self._unclosed.remove(name)
        self._close(name, same_block=name in _INLINE)
        return True

    def _close(self, name: str, *, same_block: bool) -> None:
        """Close the nearest such element, if all that is open within it would close too."""
        for depth in range(len(self._open) - 1, -1, -1):
            inner = self._open[depth]
            if inner == name:
                del self._open[depth:]
                return
            closes_too = inner in _END_TAG_OPTIONAL and not (same_block and name in _INLINE)
            if inner not in _INLINE and not closes_too:
                return
