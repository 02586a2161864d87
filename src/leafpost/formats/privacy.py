"""Why an article is not for strangers, and what its addresses give away."""

import re
from functools import lru_cache
from ipaddress import ip_address
from typing import Literal
from urllib.parse import unquote, urlsplit

Privacy = Literal["mail", "credentials", "secret_feed", "secret_link", "local_link", "own_copy"]
"""From the gravest. With `own_copy`, only the text is private: it came from a browser or an import."""

_SECRET_NAME = re.compile(
    r"(?:.*[_.-])?(?:auth|key|pass|pwd|sig|sid|jwt|otp|hmac|session|credentials?)"
    r"|.*(?:token|secret|passw(?:or)?d|signature|sess(?:ion)?_?id|(?:api|auth|access|pass|rss|feed)key)"
    r"|auth(?:orization|code)|access_?code"
)
_NAME = re.compile(r"[?&#;]([^?&#;=]{1,64})=[^&#;]")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_SECRET_PART = re.compile(r"[/.](?:private|secret|token)(?![a-z0-9_-])|[0-9]{20}", re.IGNORECASE)
_MIXED_RUN = re.compile(r"[A-Za-z0-9]{12,}")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16,}")
_LONG_BASE64 = re.compile(r"[A-Za-z0-9_-]{20,}")
_CHANGE_OF_KIND = re.compile(r"[0-9](?=[A-Za-z])|[A-Za-z](?=[0-9])")
_CHANGE_OF_CASE = re.compile(r"[a-z](?=[A-Z])|[A-Z](?=[A-Z][a-z])")
_PUBLIC_IDS = re.compile(r"https?://(?:www\.)?youtube\.com/feeds/videos\.xml\?")
# Omnivore makes up this address for a mail, and its export has no other sign of one.
_IMPORTED_MAIL = "https://omnivore.app/no_url"
_LOCAL_NAME = re.compile(r"\.(?:lan|local|localdomain|home|home\.arpa|internal|intranet|corp|ts\.net)\Z")


def privacy_of_link(url: str) -> Privacy | None:
    if url.startswith(_IMPORTED_MAIL):
        return "mail"
    return "secret_link" if _names_a_key(url) else _privacy_of_site(_site_of(url))


def feed_has_secret(url: str) -> bool:
    """Also a part that looks random: in an article's address that is an id, in a feed's often the key."""
    if _names_a_key(url) or _privacy_of_site(_site_of(url)) == "secret_link":
        return True
    if _PUBLIC_IDS.match(url):
        return False
    rest = unquote("/" + url.split("/", 3)[-1])
    return (
        bool(_UUID.search(rest) or _SECRET_PART.search(rest))
        or any(len(_CHANGE_OF_KIND.findall(run)) >= 2 for run in _LONG_RUN.findall(rest))
        or any(_changes(run) >= len(run) / 4 for run in _LONG_BASE64.findall(rest))
        or any(_changes(run) >= len(run) / 3 for run in _MIXED_RUN.findall(rest))
    )


def _changes(run: str) -> int:
    return len(_CHANGE_OF_KIND.findall(run)) + len(_CHANGE_OF_CASE.findall(run))


def _names_a_key(url: str) -> bool:
    return any(_SECRET_NAME.fullmatch(unquote(name).lower()) for name in _NAME.findall(url))


def _site_of(url: str) -> str:
    """At least all that comes before the path."""
    return "/".join(url.split("/", 3)[:3])


@lru_cache(maxsize=8_192)
def _privacy_of_site(site: str) -> Privacy | None:
    try:
        parts = urlsplit(site)
    except ValueError:
        return "secret_link"
    if "@" in parts.netloc:
        return "secret_link"
    return "local_link" if _is_local(parts.hostname or "") else None


def _is_local(host: str) -> bool:
    """Loopback is let through, so that sharing can be tried on one machine."""
    try:
        address = ip_address(host)
    except ValueError:
        name = host.rstrip(".")
        return name != "localhost" and ("." not in name or bool(_LOCAL_NAME.search(name)))
    return not (address.is_global or address.is_loopback)
