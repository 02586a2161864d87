"""A page as a tree, with only what a reader would see."""

import re

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from leafpost.domain.limits import MARKUP_DEPTH
from leafpost.formats.html.nesting import limit_nesting
from leafpost.formats.pages.elements import drop, length_of
from leafpost.formats.pages.images import reveal_images
from leafpost.formats.pages.model import NOTHING_TO_READ, UnreadablePageError
from leafpost.formats.text import without_controls

_MOST_TAGS = 300_000
# Parsers compare each attribute of a tag with every other.
_MOST_ATTRIBUTES = 1_000
_ATTRIBUTE = r"""[\s/]*+[^\s<>="'/]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+"""
_CROWDED_TAG = re.compile(rf"<[a-zA-Z][\w-]*+\s(?:{_ATTRIBUTE}){{{_MOST_ATTRIBUTES + 1}}}")
# libxml2 stops reading at these end tags, and takes <wbr> for an element with content.
_MISREAD = re.compile(r"</(?:body|html)\s*>|<wbr\s*/?>", re.IGNORECASE)
# lxml reads references to control characters, and then refuses to write what it has read.
_CONTROL_REFERENCE = re.compile(
    r"""&\#(?: 0*+ (?:[1-8]|1[124-9]|2[0-9]|3[01]|6553[45]) (?![0-9])
    | x0*+ (?:[1-8bcef]|1[0-9a-f]|fff[ef]) (?![0-9a-f]) );?""",
    re.IGNORECASE | re.VERBOSE,
)
_NEVER_READ = "script style svg template link meta title select textarea input dialog canvas object nav"
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASS = re.compile(
    r"""sr-only | screen-?reader | visually-?hidden | katex-html
    | cookie[-_]?(?:banner|bar|consent|law|notice) | (?<!\S) (?:hidden|hide|d-none|off-?screen) (?!\S)""",
    re.IGNORECASE | re.VERBOSE,
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_LONGEST_NOTICE = 500


def parse(html: str) -> HtmlElement:
    if html.count("<") > 2 * _MOST_TAGS:
        raise UnreadablePageError(f"The page has more than {_MOST_TAGS:,} elements.")
    if _CROWDED_TAG.search(html):
        raise UnreadablePageError(f"The page has a tag with more than {_MOST_ATTRIBUTES:,} attributes.")
    html = _MISREAD.sub("", without_controls(html))
    root = _parse(html)
    if _reaches(root, MARKUP_DEPTH):
        root = _parse(limit_nesting(html))
        # libxml2 leaves open some elements that a browser closes.
        if _reaches(root, 2 * MARKUP_DEPTH):
            raise UnreadablePageError(f"The page's markup is nested more than {MARKUP_DEPTH} deep.")
    return root


def _reaches(root: HtmlElement, depth: int) -> bool:
    return bool(root.xpath(f"boolean({'/*' * depth})"))


def _parse(html: str) -> HtmlElement:
    parser = HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    try:
        return document_fromstring(_CONTROL_REFERENCE.sub(" ", html).encode(), parser, ensure_head_body=True)
    except etree.ParserError as error:
        raise UnreadablePageError(NOTHING_TO_READ) from error


def visible_body(root: HtmlElement) -> HtmlElement:
    body = root.find("body")
    assert body is not None
    # libxml2 leaves in the head those elements that HTML 4 didn't have, where a page has no <body> tag.
    body[:0] = [each for each in root.iterfind("head/*") if each.tag not in ("noscript", "base")]
    etree.strip_elements(body, *_NEVER_READ.split(), with_tail=False)
    reveal_images(body)
    if hidden := list(filter(_is_hidden, body.iterdescendants())):
        # Some pages hide their whole text until a script has run, or give it only to those without scripts.
        most = max(length_of(body) / 2, _LONGEST_NOTICE)
        for element in hidden:
            if element.find(".//p") is None or length_of(element) < most:
                drop(element)
            else:
                show(element)
    return body


def show(element: HtmlElement) -> None:
    """Undo whatever would have it left out."""
    if element.tag in ("nav", "noscript", "dialog"):
        element.tag = "div"
    if _is_hidden(element):
        element.attrib.clear()


def _is_hidden(element: HtmlElement) -> bool:
    names = element.get("class")
    return element.tag != "img" and bool(
        element.tag == "noscript"
        or element.get("hidden") in ("", "hidden", "true")
        or ((style := element.get("style")) and _HIDING_STYLE.search(style))
        or (names and _HIDING_CLASS.search(names) and not _SHOWN_WHEN_WIDE.search(names))
    )
