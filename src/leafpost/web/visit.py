"""What is known of a request before it reaches its route."""

import ipaddress
import re
from functools import cached_property
from typing import Any

from litestar._parsers import parse_cookie_string

from leafpost.domain.errors import UnauthenticatedError
from leafpost.features.accounts.tokens import Caller, Device
from leafpost.web.settings import WebSettings

_GZIP = re.compile(r"gzip(?!\s*;\s*q=0(?!\.0*[1-9]))", re.IGNORECASE)


class Visit:
    def __init__(self, scope: Any, receive: Any, settings: WebSettings) -> None:
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.query: bytes = scope["query_string"]
        self.receive = receive
        self.parameters: object = None
        """Where a dialect keeps the form, since a body can be read only once."""
        self._raw_headers: list[tuple[bytes, bytes]] = scope["headers"]
        self._headers: dict[bytes, bytes] = dict(self._raw_headers)
        self._settings = settings
        self.address = self._client_address(scope["client"][0] if scope.get("client") else "")
        self.is_https = scope["scheme"] == "https" or self.header(b"x-forwarded-proto").startswith("https")
        self.caller: Caller | None = None
        self.new_cookies: dict[str, bytes] = {}
        self.more_headers: tuple[tuple[bytes, bytes], ...] = ()

    def header(self, name: bytes) -> str:
        return self._headers.get(name, b"").decode("latin-1")

    @cached_property
    def cookies(self) -> dict[str, str]:
        """As the browser will have them after this answer."""
        return dict(parse_cookie_string(self.header(b"cookie")))

    @cached_property
    def origin(self) -> str:
        """This server's address, for links that must be absolute."""
        return self._settings.base_url or f"{'https' if self.is_https else 'http'}://{self.header(b'host')}"

    @property
    def device(self) -> Device:
        return Device(self.address, self.header(b"user-agent"))

    @property
    def bearer_token(self) -> str | None:
        """Other schemes are none of ours: a proxy in front may ask for its own password."""
        scheme, _, token = self.header(b"authorization").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else None

    @property
    def is_write(self) -> bool:
        return self.method not in ("GET", "HEAD", "OPTIONS")

    @property
    def is_from_another_origin(self) -> bool:
        """By what browsers say. A program sends neither header, and no other site can drive it."""
        if site := self.header(b"sec-fetch-site"):
            return site not in ("same-origin", "none")
        origin, host = self.header(b"origin"), self.header(b"host")
        return origin not in ("", self._settings.base_url, f"http://{host}", f"https://{host}")

    @property
    def accepts_gzip(self) -> bool:
        return bool(_GZIP.search(self.header(b"accept-encoding")))

    def signed_in(self) -> Caller:
        if self.caller is None:
            raise UnauthenticatedError
        return self.caller

    def set_cookie(self, name: str, value: str, max_age: int | None = None) -> None:
        """The value is one of our tokens, which need no quoting. An empty one clears the cookie."""
        max_age = max_age if value else 0
        lifetime = "" if max_age is None else f"; Max-Age={max_age}"
        secure = "; Secure" if self.is_https or self._settings.base_url.startswith("https:") else ""
        self.new_cookies[name] = f"{name}={value}; Path=/{lifetime}; HttpOnly; SameSite=Lax{secure}".encode()
        self.cookies[name] = value

    def _client_address(self, peer: str) -> str:
        """Each of our proxies appends what it saw, so only entries counted from the right can be trusted."""
        count = self._settings.trusted_proxy_count
        if not count:
            return peer.removeprefix("::ffff:")
        hops = b",".join(value for name, value in self._raw_headers if name == b"x-forwarded-for").split(b",")
        hop = hops[-count].strip().decode("latin-1") if len(hops) >= count else ""
        try:
            address = ipaddress.ip_address(_without_port(hop).partition("%")[0])
        except ValueError:
            return peer.removeprefix("::ffff:")
        return str(getattr(address, "ipv4_mapped", None) or address)


def _without_port(hop: str) -> str:
    """Some proxies add the client's."""
    if hop.startswith("["):
        return hop[1:].partition("]")[0]
    return hop.partition(":")[0] if hop.count(":") == 1 else hop
