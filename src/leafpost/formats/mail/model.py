"""What a message comes to."""

from msgspec import Struct

from leafpost.formats.articles import PreparedArticle

# A name that can never resolve (RFC 6761). The hex SHA-256 of the image's bytes follows it.
INLINE_IMAGES = "https://inline.invalid/"


class InlineImage(Struct, frozen=True):
    url: str
    content_type: str
    data: bytes


class Unsubscribe(Struct, frozen=True):
    """At least one of `url` and `mailto` is set."""

    url: str | None
    is_one_click: bool
    """Whether a POST of `List-Unsubscribe=One-Click` to `url` is enough (RFC 8058)."""
    mailto: str | None
    """The whole `mailto:` address, with any subject that it asks for."""


class Mail(Struct, frozen=True):
    sender_address: str
    """In lower case. Empty if the message names nobody."""
    sender_name: str
    """Empty if the message gives none."""
    list_id: str | None
    """In lower case, without its angle brackets and its description."""
    message_id: str | None
    fingerprint: bytes
    """32 bytes, equal for one message however it travelled."""
    article: PreparedArticle
    images: list[InlineImage]
    """Those that the article shows, each once."""
    unsubscribe: Unsubscribe | None
