"""Last touches to the chosen markup."""

import re
from itertools import islice

from lxml.html import HtmlElement

from leafpost.formats.html.embeds import embed_of
from leafpost.formats.pages.elements import DROPPED, HEADINGS, drop, holds, is_within, names_of, words_of
from leafpost.formats.urls import origin_of, resolve

_OPENING_BLOCKS = 4
_WORD = re.compile(r"\w+")
_LETTER = re.compile(r"[^\d\s]")
_LANGUAGE = re.compile(r"(?<!\S)(?:language|lang|highlight-source|highlight)-([\w+#]+)(?!\S)")
_NEEDS_CONTENT = (
    "div",
    "section",
    "p",
    "figure",
    "figcaption",
    "ul",
    "ol",
    "li",
    "header",
    "footer",
    "aside",
)
_LINE_NUMBERS = re.compile(r"\b(?:gutter|linenos?|lnt?|line numbers rows)\b")
_PERMALINK_SIGNS = ("#", "¶", "§", "🔗")


def tidy(article: HtmlElement, title: str) -> None:
    _drop_title(article, title)
    for code in list(article.iter("pre")):
        _name_language(code)
    for frame in article.iter("iframe"):
        _name_frame(frame)
    for element in list(article.iterdescendants("td", "span", "a")):
        if _is_permalink(element) or _numbers_lines(element):
            drop(element)
    for element in reversed(list(article.iterdescendants(*_NEEDS_CONTENT))):
        if _is_empty(element) and not is_within(element, "pre"):
            drop(element)


def _name_frame(frame: HtmlElement) -> None:
    """The sanitiser makes a link of it, which would otherwise read as a long address."""
    source = resolve(frame.get("src")) or ""
    if not frame.get("title") and not embed_of(source):
        frame.set("title", origin_of(source).partition("//")[2])
    # What a frame holds is shown only by browsers that have no frames.
    frame.text = None


def _is_permalink(element: HtmlElement) -> bool:
    return element.tag == "a" and element.text in _PERMALINK_SIGNS and is_within(element, *HEADINGS, "dt")


def _numbers_lines(element: HtmlElement) -> bool:
    is_code = holds(element, "pre") if element.tag == "td" else is_within(element, "pre")
    return (
        is_code
        and bool(_LINE_NUMBERS.search(names_of(element)))
        and not _LETTER.search(element.text_content())
    )


def _is_empty(element: HtmlElement) -> bool:
    return not (element.text or "").strip() and all(
        child.tag in (DROPPED, "span", "i")
        and not (child.tail or "").strip()
        and not child.get("id")
        and _is_empty(child)
        for child in element
    )


def _drop_title(article: HtmlElement, title: str) -> None:
    """The reader shows the title itself. A page's one <h1> often words it a little differently."""
    words = _words(title)
    has_one_headline = len(article.findall(".//h1")) == 1
    opening = (each for each in article.iterdescendants(*HEADINGS, "p") if words_of(each))
    for element in list(islice(opening, _OPENING_BLOCKS)):
        own = _words(words_of(element))
        is_reworded = element.tag == "h1" and has_one_headline and 2 * len({*own} & {*words}) >= len(own)
        if words and (own == words or is_reworded) and words_of(element) != words_of(article):
            drop(element)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _name_language(code: HtmlElement) -> None:
    """Site generators name the language on a wrapper, which the sanitiser strips of its class."""
    for element in (code, *islice(code.iterancestors(), 2)):
        if language := _LANGUAGE.search(element.get("class", "")):
            code.set("class", f"language-{language[1]}")
            return
