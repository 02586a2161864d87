"""A page as a tree, with only what a reader would see."""

import re
from html import escape

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring, tostring

from leafpost.domain.limits import MARKUP_DEPTH
from leafpost.formats.html.nesting import limit_nesting
from leafpost.formats.pages.images import reveal_images
from leafpost.formats.pages.model import NOTHING_TO_READ, UnreadablePageError

_MOST_TAGS = 300_000
# Browsers read on after these, and libxml2 doesn't.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_NEVER_READ = """script style svg template link meta title select textarea input dialog canvas
    object noscript nav"""
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_FOR_SCREEN_READERS = re.compile(
    r"sr-only|screen-?reader|visually-?hidden|(?<!\S)(?:hidden|hide)(?!\S)", re.IGNORECASE
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl):(?:block|flex|grid|inline|table)")
_TOO_DEEP = etree.XPath("boolean(" + "/*" * MARKUP_DEPTH + ")")


def parse(html: str) -> HtmlElement:
    if html.count("<") > 2 * _MOST_TAGS:
        raise UnreadablePageError(f"The page has more than {_MOST_TAGS:,} elements.")
    html = _EARLY_END.sub("", html)
    root = _parse(html)
    if _TOO_DEEP(root):
        root = _parse(limit_nesting(html))
    return root


def _parse(html: str) -> HtmlElement:
    parser = HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    try:
        return document_fromstring(html.encode(), parser, ensure_head_body=True)
    except etree.ParserError as error:
        raise UnreadablePageError(NOTHING_TO_READ) from error


def visible_body(root: HtmlElement) -> HtmlElement:
    body = root.find("body")
    assert body is not None
    # libxml2 leaves in the head those elements that HTML 4 didn't have, where a page has no <body> tag.
    body[:0] = [each for each in root.iterfind("head/*") if each.tag not in ("noscript", "base")]
    reveal_images(body)
    etree.strip_elements(body, *_NEVER_READ.split(), with_tail=False)
    hidden = [element for element in body.iterdescendants() if _is_hidden(element)]
    whole = len(body.text_content()) if hidden else 0
    for element in hidden:
        # Some pages hide everything until a script has run.
        if len(element) < 3 or len(element.text_content()) < whole / 3:
            element.drop_tree()
    return body


def _is_hidden(element: HtmlElement) -> bool:
    names = element.get("class")
    return (
        bool(
            element.get("hidden") in ("", "hidden", "true")
            or ((style := element.get("style")) and _HIDING_STYLE.search(style))
            or (names and _FOR_SCREEN_READERS.search(names) and not _SHOWN_WHEN_WIDE.search(names))
        )
        and element.tag != "img"
    )


def inner_html(element: HtmlElement) -> str:
    return escape(element.text or "") + "".join(tostring(child, encoding="unicode") for child in element)


def words_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())
