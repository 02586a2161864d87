"""The addresses by which a stored message refers to the files that came in it."""

import hashlib
import re
from collections.abc import Callable
from html import escape
from urllib.parse import quote

# A name that can never resolve (RFC 6761). The hex SHA-256 of the file follows it, then an attachment's name.
MAIL_FILES = "https://inline.invalid/"

_ATTACHMENT = re.compile(rf"{re.escape(MAIL_FILES)}[0-9a-f]{{64}}/([\w.~%-]++)", re.ASCII)
_LINK = re.compile(rf'<a href="({_ATTACHMENT.pattern})"', re.ASCII)
_LONGEST_NAME = 100


def image_address(data: bytes) -> str:
    return MAIL_FILES + hashlib.sha256(data).hexdigest()


def attachment_address(data: bytes, name: str) -> str:
    plain = re.sub(r"[/\\]", "_", name[-_LONGEST_NAME:]).strip(". ") or "attachment"
    return f"{image_address(data)}/{quote(plain, safe='')}"


def attachment_name(url: str) -> str | None:
    """Percent-encoded, and so fit for a header."""
    found = _ATTACHMENT.fullmatch(url)
    return found[1] if found else None


def with_attachments(html: str, rewrite: Callable[[str], str]) -> str:
    """Rewrite each link to an attachment, in HTML that `sanitize` produced."""
    return _LINK.sub(lambda link: f'<a href="{escape(rewrite(link[1]))}"', html)
