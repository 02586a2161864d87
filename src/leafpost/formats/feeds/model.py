"""A feed as read from its document. Addresses are absolute http(s); no string holds NUL or a surrogate."""

from typing import Literal

from msgspec import Struct

from leafpost.domain.errors import InvalidError


class InvalidFeedError(InvalidError):
    code = "INVALID_FEED"
    message = "This is not a feed."


class Enclosure(Struct, frozen=True):
    url: str
    mime_type: str
    length: int | None = None
    """In bytes."""
    duration: int | None = None
    """In seconds."""


class Item(Struct, frozen=True):
    guid: str = ""
    url: str | None = None
    title: str = ""
    author: str | None = None
    published_at: int | None = None
    """Unix seconds: when it was published, or else updated."""
    tags: tuple[str, ...] = ()
    content: str = ""
    """The fullest body, as HTML that is not yet sanitised."""
    summary: str = ""
    """A separate teaser, as HTML that is not yet sanitised."""
    base_url: str | None = None
    """What relative addresses in the content are resolved against."""
    image_url: str | None = None
    enclosures: tuple[Enclosure, ...] = ()
    language: str | None = None


class HubLinks(Struct, frozen=True):
    hub_url: str | None = None
    topic_url: str | None = None
    """The address that the hub knows the feed by."""


class Feed(Struct, frozen=True):
    kind: Literal["rss", "atom", "json"]
    title: str = ""
    site_url: str | None = None
    description: str = ""
    icon_url: str | None = None
    language: str | None = None
    refresh_seconds: int | None = None
    """How long the publisher asks readers to wait between fetches."""
    items: list[Item] = []
    """In the document's order, repeats included."""
    warning: str | None = None
    """A fault that did not stop the reading, in plain words."""
    hub: HubLinks = HubLinks()
