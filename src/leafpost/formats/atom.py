"""Writing Atom."""

from xml.etree.ElementTree import Element, SubElement, tostring

from leafpost.domain.clock import moment
from leafpost.formats.text import without_controls


def new_feed(feed_id: str, title: str, updated: int, attributes: dict[str, str]) -> Element:
    feed = Element("feed", {"xmlns": "http://www.w3.org/2005/Atom", **attributes})
    _describe(feed, feed_id, title, updated)
    return feed


def add_entry(
    feed: Element, entry_id: str, title: str, *, published: int, updated: int, author: str, html: str
) -> Element:
    entry = SubElement(feed, "entry")
    _describe(entry, entry_id, title, updated)
    add_text(entry, "published", moment(published).isoformat())
    add_author(entry, author)
    add_text(entry, "content", html).set("type", "html")
    return entry


def add_author(parent: Element, name: str) -> None:
    add_text(SubElement(parent, "author"), "name", name)


def add_text(parent: Element, name: str, text: str) -> Element:
    element = SubElement(parent, name)
    element.text = text
    return element


def written(feed: Element) -> bytes:
    return without_controls(tostring(feed, encoding="unicode")).encode()


def _describe(parent: Element, identifier: str, title: str, updated: int) -> None:
    add_text(parent, "id", identifier)
    add_text(parent, "title", title)
    add_text(parent, "updated", moment(updated).isoformat())
