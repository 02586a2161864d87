"""How much text each element holds, and how much of that trafilatura takes for the article's."""

import warnings
from dataclasses import dataclass
from unicodedata import normalize

from lxml import etree
from lxml.html import HtmlElement

from leafpost.formats.pages.elements import INLINE, MEDIA

with warnings.catch_warnings():
    # Its downloader, which we never use, warns of a missing proxy library.
    warnings.filterwarnings("ignore", message="SOCKS support")
    from trafilatura import bare_extraction

# Past these sizes trafilatura takes many seconds, and all text counts as found.
_MOST_ELEMENTS = 20_000
_MOST_CHARACTERS = 500_000
_PROBE = 30


@dataclass(slots=True)
class Amount:
    """Characters other than white space, in an element and all below it."""

    text: int = 0
    linked: int = 0
    found: int = 0
    media: int = 0

    def add(self, other: "Amount") -> None:
        self.text += other.text
        self.linked += other.linked
        self.found += other.found
        self.media += other.media


Amounts = dict[HtmlElement, Amount]


def measure(body: HtmlElement) -> Amounts:
    found = _found_text(body)
    amounts: Amounts = {}
    # For each open block, its own text: that which is in no block below it.
    own_texts: list[list[str]] = [[]]
    for event, element in etree.iterwalk(body, events=("start", "end")):
        tag = element.tag
        if event == "start":
            text = _squeezed(element.text)
            amounts[element] = Amount(len(text), media=int(tag in MEDIA))
            if tag not in INLINE:
                own_texts.append([])
            own_texts[-1].append(text)
            continue
        amount = amounts[element]
        if tag not in INLINE:
            own = "".join(own_texts.pop())
            amount.found += len(own) if found is None else _found_length(own, found)
        elif tag == "a" and element.get("href") is not None:
            amount.linked = amount.text
        if element is not body and (holder := element.getparent()) is not None:
            tail = _squeezed(element.tail)
            own_texts[-1].append(tail)
            parent = amounts[holder]
            parent.add(amount)
            parent.text += len(tail)
    return amounts


def _found_text(body: HtmlElement) -> str | None:
    if body.xpath("count(.//*)") > _MOST_ELEMENTS or len(body.text_content()) > _MOST_CHARACTERS:
        return None
    document = bare_extraction(body.getroottree().getroot(), fast=True, include_comments=False)
    if document is None or isinstance(document, dict):
        return None
    return normalize("NFC", _squeezed("".join(document.body.itertext()))) or None


def _found_length(own: str, found: str) -> int:
    """Trafilatura may leave out a few words of a block, so the start, middle and end are sought apart."""
    text = normalize("NFC", own)
    if len(text) <= 2 * _PROBE:
        return len(own) if text in found else 0
    starts = (0, (len(text) - _PROBE) // 2, len(text) - _PROBE)
    return len(own) if sum(text[start : start + _PROBE] in found for start in starts) >= 2 else 0


def _squeezed(text: str | None) -> str:
    return "".join(text.split()) if text else ""
