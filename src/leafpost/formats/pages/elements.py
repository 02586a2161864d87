"""Small readings of a page's elements."""

import re
from html import escape

from lxml.html import HtmlElement, tostring

_INLINE = """a abbr acronym b bdi bdo big br cite code data del dfn em font i img ins kbd label mark nobr
    q rp rt ruby s samp small span strike strong sub sup time tt u var wbr"""
DROPPED = "dropped"
INLINE = frozenset({*_INLINE.split(), DROPPED})
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
MEDIA = ("img", "iframe", "video", "audio", "embed", "math")

_BETWEEN_NAMES = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
# These say what an element has or how it is filed, not what it is.
_NO_NAME = re.compile(r"(?<!\S)(?:tag|category|has|with|no|is)-\S*")


def inner_html(element: HtmlElement) -> str:
    return escape(element.text or "") + "".join(tostring(child, encoding="unicode") for child in element)


def drop(element: HtmlElement) -> None:
    """Leave an empty tag for the sanitiser to remove: joining the text around each would be quadratic."""
    gap = None if element.tag in INLINE else " "
    element.clear(keep_tail=True)
    element.tag, element.text = DROPPED, gap


def names_of(element: HtmlElement, *, with_id: bool = False) -> str:
    """The words in its classes: `storyBody__share-bar` gives "story body share bar"."""
    names = element.get("class", "") + (f" {name}" if with_id and (name := element.get("id")) else "")
    return names and _BETWEEN_NAMES.sub(" ", _NO_NAME.sub("", names)).lower()


def words_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())


def length_of(element: HtmlElement) -> int:
    return int(element.xpath("string-length(normalize-space())"))


def holds(element: HtmlElement, *tags: str) -> bool:
    """Whether it is, or contains, one of these."""
    return next(element.iter(*tags), None) is not None


def is_within(element: HtmlElement, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None
