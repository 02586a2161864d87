import re
from base64 import b64encode

from msgspec import Struct

from leafpost.domain.errors import InvalidFieldError
from leafpost.domain.limits import KIB, in_words

_MOST_BYTES = 16 * KIB
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_HEADER_VALUE = re.compile(r"[\t -~]*")
_UNSENDABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
# These frame the message, choose the site or decide how much of the answer comes.
_RESERVED_HEADER = re.compile(
    r"accept-encoding|connection|content-length|expect|host|keep-alive|range|te|trailer|transfer-encoding"
    r"|upgrade|if-.*|proxy-.*",
    re.IGNORECASE,
)


class Credentials(Struct, frozen=True, forbid_unknown_fields=True):
    username: str | None = None
    password: str | None = None
    cookie: str | None = None
    headers: dict[str, str] = {}

    def __repr__(self) -> str:
        return "Credentials(...)"

    def __rich_repr__(self) -> list[tuple[str, str]]:
        return []

    def check(self) -> None:
        if problem := self._problem():
            raise InvalidFieldError("credentials", problem)

    def as_headers(self) -> dict[str, str]:
        headers = {name: value.strip() for name, value in self.headers.items()}
        if self.username or self.password:
            headers["Authorization"] = basic_auth(f"{self.username or ''}:{self.password or ''}".encode())
        if self.cookie:
            headers["Cookie"] = self.cookie.strip()
        return headers

    def _problem(self) -> str | None:
        if ":" in (self.username or ""):
            return "The user name cannot contain a colon."
        if _UNSENDABLE.search(f"{self.username}{self.password}"):
            return "The user name and password cannot contain control characters."
        if not _HEADER_VALUE.fullmatch((self.cookie or "").strip()):
            return "The cookie must be one line of ASCII text."
        if sum(len(name) + len(value) for name, value in self.as_headers().items()) > _MOST_BYTES:
            return f"The credentials are longer than {in_words(_MOST_BYTES)}."
        given = {"authorization": bool(self.username or self.password), "cookie": bool(self.cookie)}
        for name, value in self.headers.items():
            if not _HEADER_NAME.fullmatch(name):  # Not quoted: it may be a whole pasted header.
                return "A header's name can hold letters, digits and hyphens, but no space or colon."
            if _RESERVED_HEADER.fullmatch(name):
                return f"The {name} header is reserved."
            if not _HEADER_VALUE.fullmatch(value.strip()):
                return f"The value of the {name} header must be one line of ASCII text."
            if given.get(name.lower()):
                return f"The {name} header is given twice, or is already set by another field."
            given[name.lower()] = True
        return None


def basic_auth(name_and_password: bytes) -> str:
    return f"Basic {b64encode(name_and_password).decode()}"
