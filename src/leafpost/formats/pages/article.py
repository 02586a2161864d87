"""Choosing the element that holds the article, and clearing it of what is not the article."""

from lxml.html import HtmlElement

from leafpost.formats.pages.clutter import is_clutter
from leafpost.formats.pages.measure import INLINE, Amounts, measure

_SHARE_OF_FOUND = 0.85
_KEPT_WHOLE = frozenset({"pre", "code", "math", "picture", "video", "audio"})
_NO_CONTAINER = frozenset({"p", "pre", "ul", "ol", "dl", "blockquote", "figure", "h1", "h2", "h3"})


def article_in(body: HtmlElement) -> HtmlElement:
    amounts = measure(body)
    article = _container(body, amounts)
    _prune(article, amounts)
    return article


def _container(body: HtmlElement, amounts: Amounts) -> HtmlElement:
    enough = _SHARE_OF_FOUND * amounts[body].found
    container = element = body
    while len(element) and enough:
        element = max(element, key=lambda child: amounts[child].found)
        if amounts[element].found < enough or element.tag in _NO_CONTAINER:
            break
        if element.tag not in ("table", "tbody", "tr"):
            container = element
    return container


def _prune(article: HtmlElement, amounts: Amounts) -> None:
    waiting = list(article)
    while waiting:
        element = waiting.pop()
        if element.tag in _KEPT_WHOLE:
            continue
        if is_clutter(element, amounts[element], amounts[article]):
            if element.tag not in INLINE:
                element.tail = f" {element.tail or ''}"
            element.drop_tree()
        else:
            waiting.extend(element)
