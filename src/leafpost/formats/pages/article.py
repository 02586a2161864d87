"""Choosing the element that holds the article, and clearing it of what is not the article."""

from itertools import islice

from lxml.html import HtmlElement

from leafpost.formats.pages import phrases
from leafpost.formats.pages.captions import drop_repeated_captions, mark_captions
from leafpost.formats.pages.clutter import Clutter, is_notes
from leafpost.formats.pages.edges import trim_edges
from leafpost.formats.pages.elements import HEADINGS, drop, names_of, words_of
from leafpost.formats.pages.measure import Amounts, measure

_SHARE = 0.8
_SHARE_IF_NAMED = 0.6
_LONGEST_LEAD_IN = 40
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
    whole = amounts[body].found
    container = element = body
    while len(element) and whole:
        element = max(element, key=lambda child: amounts[child].found)
        share = amounts[element].found / whole
        if share < _SHARE_IF_NAMED or element.tag in _NO_CONTAINER or _is_one_part(element, amounts):
            break
        if element.tag not in ("table", "tbody", "tr") and (share >= _SHARE or _is_named_body(element)):
            container = element
    return container


def _is_named_body(element: HtmlElement) -> bool:
    return element.get("itemprop") == "articleBody" or bool(phrases.ARTICLE_BODY.search(names_of(element)))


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
            _drop_lead_in(element)
            drop(element)
        elif not is_notes(element):
            waiting.extend(element)


def _drop_lead_in(links: HtmlElement) -> None:
    """The "Related stories" above a list that goes."""
    above = links.getprevious()
    if above is None or above.tag not in ("p", *HEADINGS) or links.find(".//a") is None:
        return
    words = words_of(above)
    if len(words) <= _LONGEST_LEAD_IN and phrases.POINTER.match(words) and not words.endswith("."):
        drop(above)
