"""A stream as Atom, which is how newsboat reads it."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from leafpost.domain.clock import moment
from leafpost.formats.text import without_controls
from leafpost.web.dialects.greader.names import READ, STATE

_SCHEME = "http://www.google.com/reader/"


def as_atom(stream: dict[str, Any]) -> bytes:
    feed = Element(
        "feed",
        {"xmlns": "http://www.w3.org/2005/Atom", "xmlns:gr": "http://www.google.com/schemas/reader/atom/"},
    )
    _add(feed, "id", f"tag:google.com,2005:reader/{stream['id']}")
    origins = {item["origin"]["title"] for item in stream["items"]}
    _add(
        feed,
        "title",
        origins.pop() if len(origins) == 1 and stream["id"].startswith("feed/") else stream["id"],
    )
    _add(feed, "updated", moment(stream["updated"]).isoformat())
    if "continuation" in stream:
        _add(feed, "gr:continuation", stream["continuation"])
    for item in stream["items"]:
        entry = SubElement(feed, "entry")
        _add(entry, "id", item["id"])
        _add(entry, "title", item["title"])
        for name in ("published", "updated"):
            _add(entry, name, moment(item[name]).isoformat())
        _add(SubElement(entry, "author"), "name", item["author"])
        SubElement(entry, "link", item["alternate"][0], rel="alternate")
        for file in item.get("enclosure", ()):
            SubElement(entry, "link", file, rel="enclosure")
        # Without "fresh", newsboat never turns an item back to unread.
        for term in [*item["categories"], *([] if READ in item["categories"] else [STATE + "fresh"])]:
            # It reads a state from the label alone, so a folder called "read" must not have one.
            label = {"label": term.removeprefix(STATE)} if term.startswith(STATE) else {}
            SubElement(entry, "category", label, scheme=_SCHEME, term=term)
        _add(entry, "content", item["summary"]["content"]).set("type", "html")
    return without_controls(tostring(feed, encoding="unicode")).encode()


def _add(parent: Element, name: str, text: str) -> Element:
    element = SubElement(parent, name)
    element.text = text
    return element
