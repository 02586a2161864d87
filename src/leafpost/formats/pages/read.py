"""The way in. Heavy libraries load only when a document of their kind is read."""

import re
from urllib.parse import unquote

from leafpost.domain.errors import InvalidFieldError, TooLargeError
from leafpost.domain.limits import PAGE_BYTES, in_words
from leafpost.formats.html.tags import write_tag
from leafpost.formats.images import image_type
from leafpost.formats.pages.model import NOTHING_TO_READ, Page, UnreadablePageError
from leafpost.formats.pages.walls import is_challenge
from leafpost.formats.text import decode, without_controls

__all__ = ["check_selector", "is_challenge", "read_document"]

_SELECTOR_CHARACTERS = 500
_HEAD = 1024
_PDF = re.compile(rb"[^<]{0,1024}?%PDF-\d")
_BINARY = re.compile("[\x00-\x08]")
_DOCUMENT = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_FEED = re.compile(r"(?>\s+|<\?.*?\?>|<!--.*?-->)*+<(?:rss|feed|rdf:RDF)[\s>]", re.DOTALL)
_TAG = re.compile(r"<(?:!--|!doctype|/?(?:html|head|body|meta|title|article|div|p|h1|br)\b)", re.IGNORECASE)
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNTOLD_TYPES = ("", "application/octet-stream", "binary/octet-stream", "application/xml", "text/xml")


def read_document(
    data: bytes, url: str | None, content_type: str | None, selector: str | None = None
) -> Page:
    """The article in an HTML page, a PDF, a text or an image. Content is trusted over the declared type."""
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if _PDF.match(data) and (data.startswith(b"%PDF") or not media_type.startswith("text/")):
        from leafpost.formats.pages.pdf import read_pdf

        return read_pdf(data)
    if image_type(data):
        return _image(url)
    if len(data) > PAGE_BYTES:
        raise TooLargeError(f"The page is larger than {in_words(PAGE_BYTES)}.")
    _, text = decode(data, content_type)
    if not text.strip():
        raise UnreadablePageError(NOTHING_TO_READ)
    head = text[:_HEAD]
    if _FEED.match(head):
        raise UnreadablePageError("This is a feed, not a page. Subscribe to it instead.")
    is_untold = media_type in _UNTOLD_TYPES
    if _DOCUMENT.match(head) or ((is_untold or media_type in _HTML_TYPES) and _TAG.search(head)):
        return _html(text, url, selector)
    if not _BINARY.search(head):
        if media_type in _HTML_TYPES or (is_untold and head.startswith("<")):
            return _html(text, url, selector)
        if is_untold or media_type.startswith("text/"):
            from leafpost.formats.pages.plain import read_text

            return read_text(without_controls(text), url, is_markdown=media_type.endswith("markdown"))
    named = "" if is_untold else f" ({media_type[:100]})"
    raise UnreadablePageError(f"This file{named} is not a web page, a text, a PDF or an image.")


def check_selector(selector: str) -> None:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    if len(selector) > _SELECTOR_CHARACTERS:
        raise InvalidFieldError("selector", f"A selector has at most {_SELECTOR_CHARACTERS} characters.")
    try:
        LexborHTMLParser("<p>").css(selector)
    except (SelectolaxError, UnicodeError) as error:
        raise InvalidFieldError("selector", "This is not a CSS selector, such as article .body.") from error


def _html(text: str, url: str | None, selector: str | None) -> Page:
    from leafpost.formats.pages.web_page import read_html

    if selector:
        check_selector(selector)
    return read_html(text, url, selector)


def _image(url: str | None) -> Page:
    from leafpost.formats.feeds import values
    from leafpost.formats.html.sanitize import sanitize

    if not url:
        raise UnreadablePageError("This is an image, and it has no address to be shown from.")
    name = without_controls(unquote(re.split("[?#]", url)[0].rpartition("/")[2]))
    return Page(sanitize(write_tag("img", {"src": url}), url), title=values.title(name), image_url=url)
