"""What a message comes to."""

from msgspec import Struct

from leafpost.domain.limits import KIB
from leafpost.formats.articles import PreparedArticle


class MailFile(Struct, frozen=True):
    url: str
    content_type: str
    data: bytes


def download_type(data: bytes) -> str:
    """Never the type that its sender claims, which a browser might run."""
    return "application/pdf" if b"%PDF-" in data[:KIB] else "application/octet-stream"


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
    fingerprint: bytes
    """32 bytes, equal for one message however it travelled."""
    article: PreparedArticle
    files: list[MailFile]
    """The images that the article shows, and the attachments that it links to, each once."""
    unsubscribe: Unsubscribe | None
