"""A letter as a MIME message. Whatever its fields hold, they add no header and no recipient."""

from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime, parseaddr

import idna
from msgspec import Struct

from leafpost.domain.clock import moment

_HEADER_CHARACTERS = 200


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


def as_message(letter: Letter, sender: str, *, has_utf8: bool) -> bytes:
    """`has_utf8`: the server takes addresses outside ASCII."""
    is_utf8 = has_utf8 and not all(map(str.isascii, addresses_in(letter, sender)))
    message = EmailMessage(policy.SMTPUTF8 if is_utf8 else policy.SMTP.clone(cte_type="7bit"))
    message["From"] = _mailbox(*parseaddr(sender))
    message["To"] = [_mailbox(*parseaddr(recipient)) for recipient in letter.to]
    # An address that cannot go in the header is still in the text.
    if letter.reply_to and (is_utf8 or ascii_domain(letter.reply_to[1]).isascii()):
        message["Reply-To"] = _mailbox(*letter.reply_to)
    message["Subject"] = _plain(letter.subject)
    message["Date"] = format_datetime(moment(letter.written_at))
    message["Message-ID"] = f"<{letter.key}@{ascii_domain(parseaddr(sender)[1]).rpartition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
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


def _mailbox(name: str, address: str) -> Address:
    username, _, domain = ascii_domain(address).rpartition("@")
    return Address(_plain(name), username, domain)


def _plain(text: str) -> str:
    # The header parser would decode what looks like an encoded word, line breaks and all.
    printable = "".join(
        character if character >= " " else " " for character in text[: 2 * _HEADER_CHARACTERS]
    )
    return " ".join(printable.split()).replace("=?", "= ?")[:_HEADER_CHARACTERS]
