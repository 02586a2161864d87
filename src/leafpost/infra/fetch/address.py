"""Addresses as they go on the wire."""

import re
from urllib.parse import quote, unquote_to_bytes, urljoin, urlsplit

from msgspec import Struct
from yarl import URL

from leafpost.infra.fetch.credentials import basic_auth
from leafpost.infra.fetch.errors import FetchError, invalid_address_error

# Escapes stay as they were written: signed addresses break when `%2F` becomes `/`.
_LEFT_ALONE = "%/?:@!$&'()*+,;=[]"
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|[0-9a-f.]*:[0-9a-f:.]+")
# Most addresses need no repair, and a round of polls reads hundreds.
_PLAIN = re.compile(
    r"https?://(?:[a-z0-9-]{1,63}\.)+[a-z0-9-]{1,63}(?::[1-9][0-9]{1,4})?"
    r"(?:/(?!\.)[\w~%:@!$&'()*+,;=.-]*)+(?:\?[\w~%/?:@!$&'()*+,;=.-]+)?",
    re.ASCII,
)


class Address(Struct, frozen=True):
    url: URL  # Without user name, password and fragment.
    host: str
    port: int
    is_secure: bool
    authorization: str | None  # From `user:password@`.

    @classmethod
    def parse(cls, text: str) -> "Address":
        try:
            url, authorization = (
                (URL(text, encoded=True), None) if _PLAIN.fullmatch(text) else _repaired(text)
            )
            return cls(url, url.raw_host or "", url.port or 0, url.scheme == "https", authorization)
        except ValueError:
            raise invalid_address_error() from None

    @property
    def origin(self) -> tuple[bool, str, int]:
        return self.is_secure, self.host, self.port

    @property
    def authority(self) -> str:
        """The host in ASCII, with its port unless that is the scheme's own."""
        return self.url.host_port_subcomponent or ""

    def follow(self, location: str) -> "Address":
        try:
            return Address.parse(urljoin(str(self.url), location.strip()))
        except (FetchError, ValueError):
            raise FetchError(
                "redirects", "The site redirected to something that is not an http or https address."
            ) from None


def _repaired(text: str) -> tuple[URL, str | None]:
    parts = urlsplit(text.strip())
    user, _, host_and_port = parts.netloc.rpartition("@")
    origin = URL(f"{parts.scheme}://{host_and_port}")
    if parts.scheme not in ("http", "https") or not _HOST_NAME.fullmatch(origin.raw_host or ""):
        raise ValueError
    if not origin.port:
        raise ValueError
    path = _escaped(parts.path) or "/"
    if "/." in path:
        path = urljoin("http://host", f"/.{path}").removeprefix("http://host")
    query = f"?{_escaped(parts.query)}" if parts.query else ""
    authorization = basic_auth(unquote_to_bytes(user if ":" in user else f"{user}:")) if user else None
    return URL(f"{origin}{path}{query}", encoded=True), authorization


def _escaped(text: str) -> str:
    return quote(text, safe=_LEFT_ALONE, errors="surrogateescape")
