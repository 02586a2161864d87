"""Telling a site's furniture from the article that it stands in. No rule names a site."""

import re

from lxml.html import HtmlElement

from leafpost.formats.pages import phrases
from leafpost.formats.pages.elements import HEADINGS, INLINE, holds, is_within, names_of, words_of
from leafpost.formats.pages.measure import Amounts

_LONGEST_TEASER = 250
_SHORTEST_HEADLINE = 20
_CONTROLS = frozenset({"button", "label"})
_PARTS = frozenset({"td", "th", "tr", "tbody", "thead", "li", "dd", "dt"})
_WIDGET = re.compile(r"\b(?:ads?|like|share|follow|subscribe|newsletters?|signup|comments?)(?:\b|_)")
_FILE = re.compile(r"\.(?:pdf|zip|gz|csv|jpe?g|png|gif|mp[34]|epub)\Z", re.IGNORECASE)
_QUOTED_OR_SHOWN = ("blockquote", "pre", "table", "iframe", "video", "audio", "math")
_WRAPPERS = frozenset({"div", "section", "header", "center", "aside", "footer", "article"})
_PROSE = ("p", "li", "dd", "figcaption", *HEADINGS, *_QUOTED_OR_SHOWN)


class Clutter:
    def __init__(self, article: HtmlElement, amounts: Amounts, addresses: list[str]) -> None:
        self._amounts = amounts
        self._whole = amounts[article]
        self._hosts = set(map(_host, addresses))

    def includes(self, element: HtmlElement) -> bool:
        amount = self._amounts[element]
        if amount.found > self._whole.found / 2 or amount.text > self._whole.text * 0.8:
            return False
        if element.tag in _CONTROLS:
            return not (amount.media or _is_in_sentence(element) or is_within(element, *HEADINGS))
        if element.tag in INLINE:
            return self._is_named_furniture(element) and not _is_in_sentence(element)
        if element.tag == "form" or self._is_named_furniture(element):
            return True
        if element.tag == "iframe":
            return bool(_WIDGET.search(element.get("src", "").partition("?")[0]))
        if element.tag in _PARTS:
            return False
        return (
            self._is_label(element)
            or self._points_elsewhere(element)
            or self._is_teaser(element)
            or self._is_stray(element)
        )

    def _is_label(self, element: HtmlElement) -> bool:
        amount = self._amounts[element]
        if not 0 < amount.text <= _LONGEST_TEASER or element.tag not in ("p", *_WRAPPERS):
            return False
        words = words_of(element)
        if amount.linked and not amount.media and phrases.NEWSLETTER_OFFER.search(words):
            return True
        return bool(
            phrases.ADVERT_LABEL.fullmatch(words) or (not amount.media and phrases.LABEL.fullmatch(words))
        )

    def _is_teaser(self, element: HtmlElement) -> bool:
        """A box with another article's headline and its first words."""
        amount = self._amounts[element]
        if (
            amount.found
            or not amount.linked
            or amount.text > 2 * _LONGEST_TEASER
            or element.tag not in _WRAPPERS
        ):
            return False
        return any(
            self._is_other_page_of_site(link) and (holds(link, *HEADINGS) or is_within(link, *HEADINGS))
            for link in element.iter("a")
        )

    def _is_named_furniture(self, element: HtmlElement) -> bool:
        amount = self._amounts[element]
        # An id is often made from a heading's words, so it counts only where nothing was found.
        names = names_of(element, with_id=not amount.found and element.tag not in HEADINGS)
        if not names or is_notes(element):
            return False
        if phrases.FURNITURE.search(names):
            return amount.found <= self._whole.found / 3 and element.find(".//blockquote") is None
        return bool(
            not amount.found
            and element.tag not in INLINE
            and phrases.LIKELY_FURNITURE.search(names)
            and not holds(element, *_QUOTED_OR_SHOWN, "figure", "figcaption")
            and not is_within(element, "table")
        )

    def _points_elsewhere(self, element: HtmlElement) -> bool:
        """A block of links to the site's other articles."""
        amount = self._amounts[element]
        if amount.linked < _SHORTEST_HEADLINE or amount.linked < amount.text / 2:
            return False
        if element.tag == "figure" or holds(element, *_QUOTED_OR_SHOWN):
            return False
        if (
            amount.text <= _LONGEST_TEASER
            and phrases.POINTER.match(text := words_of(element))
            and ":" in text[:40]
        ):
            return True
        if is_notes(element) or holds(element, "figcaption"):
            return False
        links = [link for link in element.iter("a") if self._amounts[link].text]
        is_internal = 2 * sum(map(self._is_other_page_of_site, links)) > len(links)
        if element.tag in _WRAPPERS:
            return not amount.found and (is_internal or not holds(element, "p"))
        return is_internal and amount.linked > amount.text * 0.9

    def _is_other_page_of_site(self, link: HtmlElement) -> bool:
        href = link.get("href", "#")
        if "#" in href or _FILE.search(href[-6:]):
            return False
        return _host(href) in self._hosts if "//" in href else ":" not in href

    def _is_stray(self, element: HtmlElement) -> bool:
        """Words that were not found, and have none of the markup that writers use."""
        amount = self._amounts[element]
        if amount.found or amount.media or element.tag not in _WRAPPERS or is_notes(element):
            return False
        if element.tag in ("footer", "header"):
            return not is_within(element, "blockquote", "figure") and not holds(element, *HEADINGS)
        return amount.text <= _LONGEST_TEASER and not holds(element, *_PROSE)


def is_notes(element: HtmlElement) -> bool:
    return bool(phrases.NOTES.search(names_of(element, with_id=True))) or element.get("role", "").startswith(
        "doc-"
    )


def _host(address: str) -> str:
    return address.partition("//")[2].partition("/")[0].lower().removeprefix("www.")


def _is_in_sentence(element: HtmlElement) -> bool:
    previous, parent = element.getprevious(), element.getparent()
    before = previous.tail if previous is not None else parent is not None and parent.text
    return any(text and any(map(str.isalpha, text)) for text in (before, element.tail))
