"""Writing XML."""

import re
from collections.abc import Mapping
from functools import partial
from html import escape
from urllib.parse import quote, urlsplit

from leafpost.formats.text import without_controls

_HOST = re.compile(
    r"(?:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?\.)*[a-z](?:[a-z0-9-]*[a-z0-9])?|[0-9]+(?:\.[0-9]+){3}"
)
_LONE_PERCENT = re.compile("%(?![0-9a-fA-F]{2})")
_quoted = partial(quote, safe="%/:@!$&'()*+,;=?")


def text(plain: str) -> str:
    return escape(without_controls(plain))


def element(name: str, attributes: Mapping[str, str], inner: str | None) -> str:
    start = name + "".join([f' {key}="{text(value)}"' for key, value in attributes.items()])
    return f"<{start}/>" if inner is None else f"<{start}>{inner}</{name}>"


def web_address(url: str) -> str | None:
    """As RFC 3986 spells it. Browsers take much that a book may not hold."""
    try:
        parts = urlsplit(_LONE_PERCENT.sub("%25", url))
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not _HOST.fullmatch(host):
        return None
    path, query, fragment = map(_quoted, parts[2:])
    return parts._replace(
        netloc=f"{host}:{port}" if port else host, path=path, query=query, fragment=fragment
    ).geturl()
