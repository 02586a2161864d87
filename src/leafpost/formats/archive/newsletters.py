"""What the ZIP holds of newsletters. The messages themselves are articles."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from leafpost.formats.archive.model import Moment

NEWSLETTER_ADDRESSES = "newsletter-addresses.jsonl"
NEWSLETTER_SENDERS = "newsletter-senders.jsonl"
NEWSLETTER_MAILBOXES = "newsletter-mailboxes.jsonl"

_Line = Annotated[str, Meta(max_length=2_000, pattern=r"\A[^\x00-\x1f]*\Z")]
_Uid = Annotated[int, Meta(ge=0, lt=2**32)]


class ArchivedAddress(Struct):
    name: str
    local_part: Annotated[str, Meta(pattern=r"\A[a-z2-7]{16}\Z")]
    created_at: Moment


class ArchivedSender(Struct):
    feed_url: Annotated[str, Meta(pattern=r"\Aleafpost:newsletters/[!-~]{1,170}\Z")]
    name: _Line
    address: _Line
    last_mail_at: Moment
    list_id: _Line | None = None
    unsubscribe_url: (
        Annotated[str, Meta(max_length=10_000, pattern=r"(?i)\Ahttps?://[^\x00-\x1f]+\Z")] | None
    ) = None
    is_one_click: bool = False
    unsubscribe_mailto: (
        Annotated[str, Meta(max_length=10_000, pattern=r"(?i)\Amailto:[^\x00-\x1f]+\Z")] | None
    ) = None
    unsubscribed_at: Moment | None = None


class ArchivedMailbox(Struct):
    """Without its password."""

    host: str
    port: Annotated[int, Meta(ge=1, le=65535)]
    security: Literal["tls", "starttls"]
    username: str
    folder: str
    takes_lists_only: bool = False
    uid_validity: _Uid | None = None
    last_uid: _Uid = 0
