"""Where a quoted passage lies in an article, as Annotator.js describes it: XPaths with offsets."""

from bisect import bisect_right
from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser


class _Block(NamedTuple):
    path: str
    before: int
    """How far into the path's element its text begins."""
    text: str


class Ranges:
    """White space is left out of every comparison, since each app gathers it in its own way."""

    def __init__(self, html: str) -> None:
        self._blocks: list[_Block] = []
        self._starts = [0]
        seen: Counter[str] = Counter()
        body, before = LexborHTMLParser(f"<body>{html}").body, 0
        for node in body.iter(include_text=True) if body else ():
            name, text = node.tag or "", node.text()
            seen[name] += 1
            is_bare = name == "-text"
            self._blocks.append(_Block("" if is_bare else f"/{name}[{seen[name]}]", before * is_bare, text))
            self._starts.append(self._starts[-1] + len(_solid(text)))
            before += _units(text)
        self._text = "".join(_solid(block.text) for block in self._blocks)

    def of(self, quote: str, prefix: str, suffix: str) -> list[dict[str, Any]]:
        """One range, or none if the passage is not there."""
        quote, prefix, suffix = _solid(quote), _solid(prefix), _solid(suffix)
        for lead, tail in ((prefix, suffix), (prefix, ""), ("", suffix), ("", "")) if quote else ():
            if (found := self._text.find(lead + quote + tail)) >= 0:
                first = found + len(lead)
                start, start_offset = self._place(first, is_after=False)
                end, end_offset = self._place(first + len(quote) - 1, is_after=True)
                return [{"start": start, "startOffset": start_offset, "end": end, "endOffset": end_offset}]
        return []

    def _place(self, character: int, is_after: bool) -> tuple[str, int]:
        index = bisect_right(self._starts, character) - 1
        block = self._blocks[index]
        places = (place for place, letter in enumerate(block.text) if not letter.isspace())
        place = next(islice(places, character - self._starts[index], None))
        return block.path, block.before + _units(block.text[: place + is_after])


def _solid(text: str) -> str:
    return "".join(text.split())


def _units(text: str) -> int:
    """Its length in JavaScript."""
    return len(text.encode("utf-16-le")) // 2
