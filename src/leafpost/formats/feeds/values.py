"""The rules for single values, the same in every feed format."""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256

from leafpost.domain.limits import NAME_CHARACTERS, URL_CHARACTERS
from leafpost.formats.feeds.markup import untyped_to_text
from leafpost.formats.feeds.model import Enclosure
from leafpost.formats.text import one_line

_TITLE_CHARACTERS = 1_000
_DESCRIPTION_CHARACTERS = 2_000
_TAG_CHARACTERS = 100
_MOST_TAGS = 50
_MOST_ENCLOSURES = 50
_MAILBOX = r"(?:mailto:)?[^\s@<>()]++@[^\s@<>()]++"
_NAMED_MAILBOX = re.compile(rf"{_MAILBOX} ?\((.+)\)|(.+?) ?[<(]{_MAILBOX}[>)]")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,8}){0,3}", re.IGNORECASE)
_COUNT = re.compile(r"([0-9]{1,18})(?:\.[0-9]*)?")
_DURATION = re.compile(r"(?:(?:([0-9]{1,4}):)?([0-9]{1,5}):)?([0-9]{1,8})(?:\.[0-9]*)?")
_MEDIA_TYPE = re.compile(r"[a-z]{1,20}/[a-z0-9.+-]{1,100}")
_TYPES_BY_ENDING = {
    "aac": "audio/aac",
    "flac": "audio/flac",
    "m4a": "audio/mp4",
    "mp3": "audio/mpeg",
    "ogg": "audio/ogg",
    "opus": "audio/ogg",
    "wav": "audio/wav",
    "m4v": "video/mp4",
    "mov": "video/quicktime",
    "mp4": "video/mp4",
    "webm": "video/webm",
    "avif": "image/avif",
    "gif": "image/gif",
    "jpeg": "image/jpeg",
    "jpg": "image/jpeg",
    "png": "image/png",
    "webp": "image/webp",
    "pdf": "application/pdf",
}
UNKNOWN_TYPE = "application/octet-stream"


def title(text: str) -> str:
    return one_line(text, _TITLE_CHARACTERS)


def description(text: str) -> str:
    return one_line(text, _DESCRIPTION_CHARACTERS)


def guid(text: str) -> str:
    # Cutting a long one short could make two items' guids equal.
    return text if len(text) <= URL_CHARACTERS else sha256(text.encode()).hexdigest()


def author(people: Iterable[str]) -> str | None:
    """The names, joined. RSS wraps a name as `mail@example.com (Name)`."""
    names = dict.fromkeys(name for person in people if (name := _name(person)))
    return one_line(", ".join(names), NAME_CHARACTERS) if names else None


def tags(names: Iterable[str]) -> tuple[str, ...]:
    distinct: dict[str, str] = {}
    for name in names:
        if tag := one_line(untyped_to_text(name), _TAG_CHARACTERS):
            distinct.setdefault(tag.casefold(), tag)
            if len(distinct) == _MOST_TAGS:
                break
    return tuple(distinct.values())


def language(text: str) -> str | None:
    tag = text.strip().replace("_", "-")
    return tag if _LANGUAGE.fullmatch(tag) else None


def count(text: str) -> int | None:
    """A positive whole number. Publishers write 0 for "unknown"."""
    found = _COUNT.fullmatch(text)
    return (int(found[1]) or None) if found else None


def duration(text: str) -> int | None:
    """Seconds, from `3723`, `62:03` or `1:02:03`."""
    found = _DURATION.fullmatch(text)
    if not found:
        return None
    hours, minutes, seconds = map(int, found.groups("0"))
    return hours * 3600 + minutes * 60 + seconds or None


def media_type(declared: str, url: str) -> str:
    found = _MEDIA_TYPE.match(declared.lower())
    if found and found[0] != UNKNOWN_TYPE:
        return found[0]
    ending = url.partition("#")[0].partition("?")[0].rpartition(".")[2]
    return _TYPES_BY_ENDING.get(ending.lower(), UNKNOWN_TYPE)


def enclosures(found: Iterable[Enclosure]) -> tuple[Enclosure, ...]:
    """Each address once; a repeat may supply what its first mention lacked."""
    distinct: dict[str, Enclosure] = {}
    for new in found:
        old = distinct.get(new.url, new)
        distinct[new.url] = Enclosure(
            new.url, old.mime_type, old.length or new.length, old.duration or new.duration
        )
    return tuple(distinct.values())[:_MOST_ENCLOSURES]


@lru_cache(maxsize=64)  # A feed has few authors.
def _name(person: str) -> str:
    name = one_line(untyped_to_text(person), 2 * NAME_CHARACTERS)
    found = _NAMED_MAILBOX.fullmatch(name) if "@" in name else None
    return (found[1] or found[2]).strip('" ') if found else name
