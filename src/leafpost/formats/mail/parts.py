"""A message as a tree of parts.

The standard library's parser recurses without bound, gives up on a missing boundary, and takes a
broken header line for the start of the body. So it only reads the parameters here.
"""

import binascii
import re
from contextlib import suppress
from email.message import Message
from email.utils import collapse_rfc2231_value

from msgspec import Struct

from leafpost.formats.text import decode, without_controls

_DEEPEST = 20
_MOST_PARTS = 1_000
_LONGEST_FIELD = 4_000
# More lines than the largest message can fill.
_MOST_SOFT_BREAKS = 500_000
_KNOWN_FIELD = rb"(?:from|sender|reply-to|return-path|subject|date|message-id|(?:content|list)-[a-z-]++):"
# A line that is no field belongs to the head only if a well-known field follows it closely.
_HEAD = re.compile(
    rb"(?:(?!https?://)[\w.-]++[ \t]*+:.*+\n?(?:[ \t].*+\n?)*+(?:(?:[^\r\n].*+\n){1,3}?(?=%b))?)*+"
    % _KNOWN_FIELD,
    re.IGNORECASE,
)
_FIELD = re.compile(
    rb"""^( from | sender | reply-to | return-path | subject | date | message-id
    | content-(?:type|transfer-encoding|disposition|id|location|language) | list-(?:id|unsubscribe(?:-post)?)
    ) : (.*+(?:\n[ \t].*+)*+)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_BLANK_LINE = re.compile(rb"\r?\n?")
_BEFORE_MESSAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:From .*+\n)?")
_MEDIA_TYPE = re.compile(r"[\w.+-]++/[\w.+-]++", re.ASCII)
_ANY_BOUNDARY = re.compile(rb"^--(\S.{0,200}+)\n(?=content-)", re.IGNORECASE | re.MULTILINE)
_BASE64_LINES = re.compile(rb"(?:\s*+[^\s<_-]\S*+[ \t\r]*+(?:\n|\Z))*+")
_BASE64_LETTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
_NOT_BASE64 = bytes(set(range(256)) - set(_BASE64_LETTERS))
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]++(?=\r?\n)")


class Part(Struct):
    fields: dict[str, str]
    """By lower-case name; unfolded, but with their encoded words."""
    media_type: str
    data: bytes = b""
    children: list["Part"] = []

    def field(self, name: str) -> str:
        return self.fields.get(name, "")

    def parameter(self, name: str, field: str = "content-type") -> str:
        holder = Message()
        holder[field] = self.field(field)
        # Each of these is raised for some malformed RFC 2231 value.
        with suppress(ValueError, TypeError, LookupError):
            return collapse_rfc2231_value(holder.get_param(name, "", field))
        return ""

    def text(self, most_bytes: int) -> str:
        # Mailers write "us-ascii" by default, whatever they go on to send.
        charset = self.parameter("charset").lower().removeprefix("us-ascii")
        text = decode(self.data[:most_bytes], f"{self.media_type}; charset={charset}")[1]
        return without_controls(text.replace("\r\n", "\n").replace("\r", "\n"))


def parse_message(raw: bytes) -> Part:
    return _Parser().message(memoryview(raw if b"\n" in raw else raw.replace(b"\r", b"\n")), 0)


class _Parser:
    """Works on views, or each level of nesting would copy all that is within it."""

    def __init__(self) -> None:
        self._parts_left = _MOST_PARTS

    def message(self, raw: memoryview, depth: int) -> Part:
        return self._part(raw[_end_of(_BEFORE_MESSAGE, raw) :], depth)

    def _part(self, raw: memoryview, depth: int) -> Part:
        end = _end_of(_HEAD, raw)
        fields = _fields(raw[:end])
        declared = _MEDIA_TYPE.search(fields.get("content-type", "").partition(";")[0])
        part = Part(fields, declared[0].lower() if declared else "text/plain")
        body = raw[end + _end_of(_BLANK_LINE, raw[end:]) :]
        if part.media_type.startswith("multipart/"):
            # A boundary begins with the line end before it.
            sections = self._sections(raw[end - 1 :], part.parameter("boundary")) if depth < _DEEPEST else []
            part.children = [self._part(section, depth + 1) for section in sections]
            if sections:
                return part
            part.media_type = "text/plain"
        data = _decoded(body, part.field("content-transfer-encoding").lower())
        if part.media_type not in ("message/rfc822", "message/global"):
            part.data = bytes(data)
        elif depth < _DEEPEST:
            part.children = [self.message(memoryview(data), depth + 1)]
        else:
            part.media_type, part.data = "text/plain", bytes(data)
        return part

    def _sections(self, body: memoryview, boundary: str) -> list[memoryview]:
        if boundary and (sections := self._split(body, boundary.encode(errors="replace"))):
            return sections
        used = _ANY_BOUNDARY.search(body)
        return self._split(body, used[1]) if used else []

    def _split(self, body: memoryview, boundary: bytes) -> list[memoryview]:
        """Past the limit on parts, the last section holds all the rest."""
        sections, start = [], None
        for line in re.finditer(rb"\n--%b(--)?[ \t\r]*+(?=\n|\Z)" % re.escape(boundary.strip()), body):
            if self._parts_left <= 0:
                break
            self._parts_left -= 1
            if start is not None:
                section = body[start : line.start()]
                sections.append(section[:-1] if section[-1:] == b"\r" else section)
            start = None if line[1] else line.end() + 1
        return sections if start is None else [*sections, body[start:]]


def _fields(head: memoryview) -> dict[str, str]:
    lines: dict[bytes, bytes] = {}
    for found in _FIELD.finditer(head):
        lines.setdefault(found[1].lower(), found[2][:_LONGEST_FIELD].translate(None, b"\r\n"))
    # All at once, since a few words alone say too little about an undeclared character set.
    text = decode(b"".join(b"%b:%b\n" % line for line in lines.items()))[1]
    pairs = (line.partition(":") for line in without_controls(text).split("\n")[:-1])
    return {name: value.strip() for name, _, value in pairs}


def from_base64(letters: bytes) -> bytes:
    """Whatever can be had from it: it may be cut short, or padded on every line."""
    data = bytearray()
    for run in re.finditer(rb"[^=]{2,}+", letters.translate(None, _NOT_BASE64)):
        data += binascii.a2b_base64((run[0][:-1] if len(run[0]) % 4 == 1 else run[0]) + b"==")
    return bytes(data)


def _decoded(body: memoryview, encoding: str) -> bytes | memoryview:
    if "quoted-printable" in encoding:
        return binascii.a2b_qp(_PADDED_SOFT_BREAK.sub(b"=", body, count=_MOST_SOFT_BREAKS))
    if "base64" in encoding:
        # Mailing lists append a footer without encoding it.
        end = _end_of(_BASE64_LINES, body)
        return from_base64(bytes(body[:end])) + bytes(body[end:]).rstrip()
    return body


def _end_of(optional: re.Pattern[bytes], data: memoryview) -> int:
    found = optional.match(data)
    return found.end() if found else 0
