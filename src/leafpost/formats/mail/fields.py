"""What a message's head says."""

import re
from contextlib import suppress
from email.policy import default

from leafpost.domain.limits import NAME_CHARACTERS
from leafpost.formats.dates import parse_date
from leafpost.formats.mail.model import Unsubscribe
from leafpost.formats.mail.parts import Part
from leafpost.formats.text import one_line, without_controls
from leafpost.formats.urls import resolve

_LONGEST_ADDRESS = 254
_BRACKETED = re.compile(r"<([^<>]*+)>")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_COMMENT = re.compile(r"\(([^()]*+)\)")
_ADDRESS = re.compile(r"""(?<![^\s<>(),;:"])[^\s<>(),;:"@]++@[^\s<>(),;:"@]++""")


def words(value: str) -> str:
    """With its encoded words (RFC 2047) decoded, on one line."""
    if "=?" in value:
        # Raised for character sets that name one of Python's other codecs.
        with suppress(ValueError, LookupError):
            value = str(default.header_factory("subject", value))
    return " ".join(without_controls(value).split())


def sender(message: Part) -> tuple[str, str]:
    """The address and the name. Names are often left unquoted, commas and all, which `parseaddr` misreads."""
    value = next(filter(None, map(message.field, ("from", "sender", "reply-to", "return-path"))), "")
    if "@" not in value:
        value = words(value)
    # A quoted name may itself look like an address.
    masked = _QUOTED.sub(lambda quoted: " " * len(quoted[0]), value)
    if bracketed := next((each for each in _BRACKETED.finditer(masked) if "@" in each[1]), None):
        address, name = value[bracketed.start(1) : bracketed.end(1)], value[: bracketed.start()]
    elif bare := _ADDRESS.search(masked):
        comment = _COMMENT.search(value, bare.end())
        address, name = bare[0], comment[1] if comment else value[: bare.start()]
    else:
        address, name = "", value.replace("<>", "")
    name = _QUOTED.sub(lambda quoted: re.sub(r"\\(.)", r"\1", quoted[1]), name)
    return address.strip().lower()[:_LONGEST_ADDRESS], one_line(words(name), NAME_CHARACTERS)


def identifier(value: str) -> str | None:
    """Of a Message-ID, Content-ID or List-Id: what is in the last angle brackets, or else all of it."""
    inner: str = (_BRACKETED.findall(value) or [value])[-1]
    return "".join(inner.split())[:_LONGEST_ADDRESS] or None


def sent_at(message: Part) -> int | None:
    return parse_date(_COMMENT.sub("", message.field("date")))


def unsubscribe(message: Part) -> Unsubscribe | None:
    value = words(message.field("list-unsubscribe"))
    # White space within the brackets comes from folding (RFC 2369).
    offered = ["".join(each.split()) for each in _BRACKETED.findall(value) or value.split(",")]
    urls = [url for each in offered if each.lower().startswith("http") and (url := resolve(each))]
    url = min(urls, key=lambda each: not each.startswith("https:"), default=None)
    mailto = next((f"mailto:{each[7:]}" for each in offered if re.match("(?i)mailto:[^@]+@.", each)), None)
    if not url and not mailto:
        return None
    is_one_click = "list-unsubscribe=one-click" in message.field("list-unsubscribe-post").lower()
    return Unsubscribe(url, is_one_click and (url or "").startswith("https:"), mailto)


def file_name(part: Part) -> str:
    name = part.parameter("filename", "content-disposition") or part.parameter("name")
    return one_line(words(name), NAME_CHARACTERS)
