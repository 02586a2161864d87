"""A letter as a MIME message. Whatever its fields hold, they add no header and no recipient."""

import re
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, parseaddr, quote

import idna
from msgspec import Struct

from leafpost.domain.clock import moment

_HEADER_CHARACTERS = 200
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# Headers are written here and never refolded. In many releases of Python, refolding drops the quotes
# around a long name, which turns what the name holds into further addresses.
_POLICY = policy.SMTPUTF8.clone(refold_source="none")


class Letter(Struct):
    to: list[str]
    subject: str
    text: str
    html: str
    key: str
    """Makes the Message-ID, so that a letter which is sent twice is seen to be one."""
    written_at: int
    reply_to: tuple[str, str] | None = None
    """A name and an address."""
    unsubscribe_url: str | None = None
    """In ASCII. A POST to it must unsubscribe, with no further step (RFC 8058)."""


def as_message(letter: Letter, sender: str, *, has_utf8: bool) -> bytes:
    """`has_utf8`: the server takes addresses outside ASCII."""
    message = EmailMessage(_POLICY)
    message.set_raw("From", _mailbox(*parseaddr(sender)))
    message.set_raw("To", ",\n ".join(_mailbox(*parseaddr(recipient)) for recipient in letter.to))
    # An address that cannot go in the header is still in the text.
    if letter.reply_to and (has_utf8 or ascii_domain(letter.reply_to[1]).isascii()):
        message.set_raw("Reply-To", _mailbox(*letter.reply_to))
    subject = _plain(letter.subject)
    message.set_raw("Subject", subject if subject.isascii() else _encoded(subject))
    message.set_raw("Message-ID", f"<{letter.key}@{domain_of(parseaddr(sender)[1])}>")
    message["Date"] = format_datetime(moment(letter.written_at))
    message["Auto-Submitted"] = "auto-generated"
    if letter.unsubscribe_url:
        message.set_raw("List-Unsubscribe", f"<{printable(letter.unsubscribe_url)}>")
        message.set_raw("List-Unsubscribe-Post", "List-Unsubscribe=One-Click")
    message.set_content(letter.text, cte="quoted-printable")
    message.add_alternative(letter.html, subtype="html", cte="quoted-printable")
    return message.as_bytes()


def addresses_in(letter: Letter, sender: str) -> list[str]:
    """The sender's, then the recipients', then the one for replies."""
    mailboxes = [parseaddr(mailbox)[1] for mailbox in (sender, *letter.to)]
    return [ascii_domain(address) for address in (*mailboxes, *(letter.reply_to or ())[1:])]


def ascii_domain(address: str) -> str:
    name, _, domain = address.rpartition("@")
    return address if domain.isascii() else f"{name}@{idna.encode(domain, uts46=True).decode()}"


def domain_of(address: str) -> str:
    return ascii_domain(address).rpartition("@")[2]


def printable(text: str) -> str:
    """On one line, without control characters and lone surrogates."""
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def _mailbox(name: str, address: str) -> str:
    name, address = _plain(name), ascii_domain(address)
    if not name:
        return address
    return f'"{quote(name)}" <{address}>' if name.isascii() else f"{_encoded(name)}\n <{address}>"


def _encoded(text: str) -> str:
    return Header(text, "utf-8", header_name="Reply-To").encode()  # The longest name that precedes one.


def _plain(text: str) -> str:
    # Mail programs would decode what looks like an encoded word, line breaks and all.
    return printable(text).replace("=?", "= ?")[:_HEADER_CHARACTERS].rstrip()
