"""Telling a site's furniture from the article that it stands in."""

import re

from lxml.html import HtmlElement

from leafpost.formats.pages.measure import Amount

_FURNITURE = re.compile("share|social|related|newsletter|comment|sidebar|advert|promo|byline", re.IGNORECASE)


def is_clutter(element: HtmlElement, amount: Amount, whole: Amount) -> bool:
    if amount.found > whole.found / 2:
        return False
    if element.tag in ("button", "form", "aside", "footer"):
        return True
    if _FURNITURE.search(element.get("class", "")):
        return True
    return element.tag in ("div", "ul", "section") and not amount.found and amount.linked > amount.text / 2
