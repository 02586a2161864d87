"""A stream as Atom, which is how newsboat reads it."""

from typing import Any
from xml.etree.ElementTree import SubElement

from leafpost.formats.atom import add_entry, add_text, new_feed, written
from leafpost.formats.bodies import html_of
from leafpost.web.dialects.greader.names import READ, STATE

_SCHEME = "http://www.google.com/reader/"


def as_atom(stream: dict[str, Any]) -> bytes:
    origins = {item["origin"]["title"] for item in stream["items"]}
    feed = new_feed(
        f"tag:google.com,2005:reader/{stream['id']}",
        origins.pop() if len(origins) == 1 and stream["id"].startswith("feed/") else stream["id"],
        stream["updated"],
        {"xmlns:gr": "http://www.google.com/schemas/reader/atom/"},
    )
    if "continuation" in stream:
        add_text(feed, "gr:continuation", stream["continuation"])
    for item in stream["items"]:
        entry = add_entry(
            feed,
            item["id"],
            item["title"],
            published=item["published"],
            updated=item["updated"],
            author=item["author"],
            html=html_of(item["summary"]["content"]),
        )
        SubElement(entry, "link", item["alternate"][0], rel="alternate")
        for file in item.get("enclosure", ()):
            SubElement(entry, "link", file, rel="enclosure")
        # Without "fresh", newsboat never turns an item back to unread.
        for term in [*item["categories"], *([] if READ in item["categories"] else [STATE + "fresh"])]:
            # It reads a state from the label alone, so a folder called "read" must not have one.
            label = {"label": term.removeprefix(STATE)} if term.startswith(STATE) else {}
            SubElement(entry, "category", label, scheme=_SCHEME, term=term)
    return written(feed)
