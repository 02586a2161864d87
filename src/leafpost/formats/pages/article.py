"""Choosing the element that holds the article, and clearing it of what is not the article."""

from itertools import islice

from lxml.html import HtmlElement

from leafpost.formats.pages.captions import drop_repeated_captions, mark_captions
from leafpost.formats.pages.clutter import Clutter, is_notes
from leafpost.formats.pages.edges import trim_edges
from leafpost.formats.pages.elements import HEADINGS, drop
from leafpost.formats.pages.measure import Amounts, measure

_SHARE_OF_FOUND = 0.8
_SHORTEST_PART = 80
_KEPT_WHOLE = frozenset({"pre", "code", "math", "picture", "video", "audio", "figcaption", "blockquote"})
_NO_CONTAINER = frozenset({"p", "pre", "ul", "ol", "dl", "blockquote", "figure", *HEADINGS})


def article_in(body: HtmlElement, addresses: list[str]) -> HtmlElement:
    """`addresses` are the page's own, by which links within its site are known."""
    amounts = measure(body)
    article = _container(body, amounts)
    notes = _notes_outside(article, body)
    mark_captions(article)
    _prune(article, Clutter(article, amounts, addresses))
    trim_edges(article, amounts)
    drop_repeated_captions(article)
    article.extend(notes)
    return article


def _container(body: HtmlElement, amounts: Amounts) -> HtmlElement:
    """The innermost element with most of the text that was found."""
    enough = _SHARE_OF_FOUND * amounts[body].found
    container = element = body
    while len(element) and enough:
        element = max(element, key=lambda child: amounts[child].found)
        if amounts[element].found < enough or element.tag in _NO_CONTAINER or _is_one_part(element, amounts):
            break
        if element.tag not in ("table", "tbody", "tr"):
            container = element
    return container


def _is_one_part(element: HtmlElement, amounts: Amounts) -> bool:
    """Whether the article goes on beside it, in paragraphs or in an element of the same make."""
    return any(
        amounts[sibling].found >= _SHORTEST_PART
        and (sibling.tag, sibling.get("class"))
        in (("p", None), ("pre", None), (element.tag, element.get("class")))
        for sibling in (*element.itersiblings(), *element.itersiblings(preceding=True))
    )


def _notes_outside(article: HtmlElement, body: HtmlElement) -> list[HtmlElement]:
    """The lists of footnotes that the article links to and doesn't hold."""
    wanted = {href[1:] for link in article.iter("a") if (href := link.get("href", "")).startswith("#")}
    wanted -= {"", *(each.get("id") for each in article.iter())}
    around = set(article.iterancestors())
    notes: dict[HtmlElement, None] = {}
    for target in body.iter() if wanted else ():
        if target.get("id") in wanted:
            holders = [each for each in (target, *islice(target.iterancestors(), 3)) if each not in around]
            if named := list(filter(is_notes, holders)):
                notes[named[-1]] = None
    for each in notes:
        each.tail = None
    return list(notes)


def _prune(article: HtmlElement, clutter: Clutter) -> None:
    waiting = list(article)
    while waiting:
        element = waiting.pop()
        if element.tag in _KEPT_WHOLE:
            continue
        if clutter.includes(element):
            drop(element)
        elif not is_notes(element):
            waiting.extend(element)
