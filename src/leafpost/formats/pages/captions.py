"""Captions: marked as such, and said once."""

import re
from itertools import islice, takewhile

from lxml.html import HtmlElement

from leafpost.formats.pages.elements import INLINE, MEDIA, drop, is_within, length_of, names_of, words_of

_CAPTION = re.compile(r"\b(?:thumb)?caption\b")
_LONGEST = 1_000
_OPENING = 60


def mark_captions(article: HtmlElement) -> None:
    """Many sites name a caption only by its class, which the sanitiser removes."""
    showing = _elements_showing_something(article)
    for element in list(article.iterdescendants("div", "p", "span")):
        if element in showing or not _CAPTION.search(names_of(element)):
            continue
        is_beside_picture = not showing.isdisjoint(islice(element.iterancestors(), 3))
        if (
            is_beside_picture
            and not is_within(element, "figcaption", "p", "pre")
            and length_of(element) < _LONGEST
        ):
            element.tag = "figcaption"


def drop_repeated_captions(article: HtmlElement) -> None:
    """A gallery holds each caption in full, cut short, and again for its enlarged view."""
    seen: set[str] = set()
    for caption in list(article.iter("figcaption")):
        for part in [each for each in caption.iter() if all(child.tag in INLINE for child in each)]:
            opening = words_of(part)[:_OPENING]
            if part.tag in INLINE or len(opening) < _OPENING:
                continue
            if opening in seen:
                drop(part)
            seen.add(opening)


def _elements_showing_something(article: HtmlElement) -> set[HtmlElement]:
    showing: set[HtmlElement] = set()
    for shown in article.iter(*MEDIA, "pre", "table"):
        showing.update(takewhile(lambda holder: holder not in showing, shown.iterancestors()))
    return showing
