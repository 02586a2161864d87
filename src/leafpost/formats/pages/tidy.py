"""Last touches to the chosen markup."""

import re
from itertools import islice

from lxml.html import HtmlElement

from leafpost.formats.pages.tree import words_of

_NOT_LETTERS = re.compile(r"\W+")
_LANGUAGE = re.compile(r"(?<!\S)(?:language|lang|highlight-source|highlight)-([\w+#]+)(?!\S)")
_NEEDS_CONTENT = ("div", "section", "p", "span", "figure", "ul", "ol", "li", "header", "footer", "aside", "i")


def tidy(article: HtmlElement, title: str) -> None:
    _drop_title(article, title)
    for code in article.iter("pre"):
        _name_language(code)
    for element in reversed(list(article.iterdescendants(*_NEEDS_CONTENT))):
        is_target = element.get("id") and element.tag == "span"
        if not len(element) and not (element.text or "").strip() and not is_target:
            # White space between two inline elements counts, above all in code.
            if element.tag in ("span", "i"):
                element.drop_tag()
            elif next(element.iterancestors("pre"), None) is None:
                element.tail = f" {element.tail or ''}"
                element.drop_tree()


def _drop_title(article: HtmlElement, title: str) -> None:
    letters = _letters(title)
    for element in list(islice(article.iterdescendants("h1", "h2", "h3", "p"), 5)):
        if letters and _letters(words_of(element)) == letters and words_of(element) != words_of(article):
            element.drop_tree()


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def _name_language(code: HtmlElement) -> None:
    """Site generators name the language on a wrapper, which the sanitiser strips of its class."""
    for element in (code, *islice(code.iterancestors(), 2)):
        if language := _LANGUAGE.search(element.get("class", "")):
            code.set("class", f"language-{language[1]}")
            return
