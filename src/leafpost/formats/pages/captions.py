"""Captions: marked as such, and said once."""

import re
from itertools import islice

from lxml.html import HtmlElement

from leafpost.formats.pages.elements import INLINE, MEDIA, drop, holds, is_within, names_of, words_of

_CAPTION = re.compile(r"\b(?:thumb)?caption\b")
_LONGEST = 1_000
_OPENING = 60


def mark_captions(article: HtmlElement) -> None:
    """Many sites name a caption only by its class, which the sanitiser removes."""
    for element in list(article.iterdescendants("div", "p", "span")):
        if not _CAPTION.search(names_of(element)) or _shows_something(element):
            continue
        if not is_within(element, "figcaption", "p", "pre") and len(words_of(element)) < _LONGEST:
            near = list(islice(element.iterancestors(), 3))
            if any(map(_shows_something, near)):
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


def _shows_something(element: HtmlElement) -> bool:
    return holds(element, *MEDIA, "pre", "table")
