"""Tags in the sanitiser's output. That is canonical, so plain patterns read it exactly.

Names are in lower case, every attribute is written ` name="value"`, and `<`, `>` and `&` are escaped
in text and in values alike.
"""

import re
from collections.abc import Callable

Attributes = dict[str, str]

_CHARACTERS = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&nbsp;": "\xa0"}
_REFERENCE = re.compile("|".join(_CHARACTERS))
_ATTRIBUTE = re.compile(r' ([^\s=]+)="([^"]*)"')
# An address may hold commas; only a comma at its end, or after its descriptor, parts two candidates.
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|\s*+([^,]*+))")
_DESCRIPTOR = re.compile(r"[0-9]+w|[0-9.]+x")


def read_attributes(source: str) -> Attributes:
    return {name: unescape(value) for name, value in _ATTRIBUTE.findall(source)}


def write_tag(name: str, attributes: Attributes) -> str:
    return f"<{name}{write_attributes(attributes)}>"


def write_attributes(attributes: Attributes) -> str:
    return "".join([f' {key}="{escape(value)}"' for key, value in attributes.items()])


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")


def unescape(text: str) -> str:
    return _REFERENCE.sub(lambda found: _CHARACTERS[found[0]], text) if "&" in text else text


def rewrite_srcset(srcset: str, rewrite: Callable[[str], str | None]) -> str:
    """Rewrite each candidate's address, dropping those that come back as None."""
    candidates = []
    for address, descriptor in _CANDIDATE.findall(srcset):
        if url := rewrite(address.rstrip(",")):
            size = _DESCRIPTOR.match(descriptor)
            candidates.append(f"{url} {size[0]}" if size else url)
    return ", ".join(candidates)


def pixels(attributes: Attributes, side: str) -> int | None:
    """The declared width or height, if it is in pixels."""
    value = attributes.get(side, "").strip().removesuffix("px")
    return int(value) if value.isascii() and value.isdecimal() and len(value) <= 5 else None
