"""Where a feed says that its new items can be had at once (WebSub)."""

import re
from collections.abc import Iterable

from leafpost.domain.limits import URL_CHARACTERS
from leafpost.formats.feeds.model import HubLinks
from leafpost.formats.urls import resolve

_LINK = re.compile(r"""<([^<>]*+)>((?:[^"<,]|"(?:[^"\\]|\\.)*+")*+)""")
_PARAMETER = re.compile(r""";\s*+([\w*-]++)\s*+=\s*+(?:"((?:[^"\\]|\\.)*+)"|([^\s;]*+))""")


def hub_links(links: Iterable[tuple[str, str]], base: str | None) -> HubLinks:
    """From pairs of relations and address. Of several hubs, the first that has HTTPS."""
    found: dict[str, list[str]] = {"hub": [], "self": []}
    for relations, reference in links:
        for relation in found.keys() & relations.lower().split():
            if (url := resolve(reference, base)) and len(url) <= URL_CHARACTERS:
                found[relation].append(url)
    hub_url = min(found["hub"], key=lambda url: not url.startswith("https:"), default=None)
    return HubLinks(hub_url, next(iter(found["self"]), None))


def header_links(value: str, base: str) -> HubLinks:
    """From an answer's Link headers, joined by commas (RFC 8288)."""
    return hub_links(((_relations(parameters), url) for url, parameters in _LINK.findall(value)), base)


def chosen_links(in_headers: HubLinks, in_feed: HubLinks, url: str) -> HubLinks:
    """Headers come first. A feed that names no address of its own goes by the one that it came from."""
    if in_headers.hub_url:
        return HubLinks(in_headers.hub_url, in_headers.topic_url or in_feed.topic_url or url)
    if in_feed.hub_url:
        return HubLinks(in_feed.hub_url, in_feed.topic_url or in_headers.topic_url or url)
    return HubLinks()


def _relations(parameters: str) -> str:
    found = _PARAMETER.findall(parameters)
    return next((quoted or bare for name, quoted, bare in found if name.lower() == "rel"), "")
