"""Web addresses: resolving them, reading what a person typed, and the keys that compare them."""

import re
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urljoin, urlsplit, urlunsplit

from leafpost.domain.errors import InvalidError
from leafpost.domain.limits import URL_CHARACTERS

# Signed media addresses outgrow the limit on what a person may type.
_LONGEST_LINK = 4 * URL_CHARACTERS
_DEFAULT_PORTS = {"http": 80, "https": 443}
_WEB_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_WEB_ADDRESS = re.compile(r"https?://[^/?#\\\s:]", re.IGNORECASE)
# In "example.com:8080/feed" and "example.com:x", what precedes the colon is a host.
_SCHEME = re.compile(r"[a-z][a-z0-9+-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_FEED_SCHEME = re.compile(r"\Afeed:(?://)?", re.IGNORECASE)
_HOST = re.compile(r"(?:(?:[a-z0-9_-]|[^\x00-\xa0\s])++\.?)++|[0-9a-f.]*+:[0-9a-f:.]++")
_SEGMENT = r"[^/?#.:;][^/?#:;]*+"
_PLAIN_BASE = re.compile(
    rf"(?P<origin>https?://[^/?#]++)(?P<directory>(?:/{_SEGMENT}(?=/))*+)(?:/(?:{_SEGMENT})?)?(?:[?#]|\Z)"
)
_PLAIN_PATH = re.compile(
    rf"(?:(?P<root>/)|(?P<up>(?:\.\./)*+))(?P<rest>{_SEGMENT}(?:/{_SEGMENT})*+/?(?:\?[^#]++)?(?:#.++)?)"
)
_UNPRINTED = re.compile("[\x00-\x1f\x7f\u200b\ufeff\ud800-\udfff]")
_CAMPAIGN = re.compile(
    r"(?:utm|pk|mtm)_.*|fbclid|gclid|gclsrc|dclid|gbraid|wbraid|msclkid|twclid|ttclid|yclid|igshid"
    r"|mc_cid|mc_eid|mkt_tok|_hsenc|_hsmi|_ga|_gl",
    re.IGNORECASE,
)


class InvalidAddressError(InvalidError):
    message = "This is not a web address."


def resolve(reference: str | None, base: str | None = None) -> str | None:
    """The absolute http(s) address that a document's reference means, if it means one."""
    if not reference:
        return None
    url = (reference if reference.isprintable() else _UNPRINTED.sub("", reference)).strip()
    if not url or len(url) > _LONGEST_LINK:
        return None
    if not _WEB_ADDRESS.match(url):
        if _WEB_SCHEME.match(url):
            return None
        try:
            url = _join(base or "https:", url)
        except ValueError:
            return None
        if not _WEB_ADDRESS.match(url):
            return None
    if not url.startswith(("https:", "http:")):
        scheme, _, rest = url.partition(":")
        url = f"{scheme.lower()}:{rest}"
    return url.replace(" ", "%20")


def normalize_url(url: str) -> str:
    """The key under which spellings of one page are equal. It is for comparing, never for fetching."""
    try:
        parts = urlsplit(url.strip())
        host = _host_and_port(parts)
    except ValueError:
        return url
    if parts.scheme not in _DEFAULT_PORTS or not host:
        return url
    key = f"https://{host.removeprefix('www.')}{parts.path.rstrip('/')}"
    query = _without_campaign(parts.query) if parts.query else ""
    return f"{key}?{query}" if query else key


def guid_identity(guid: str) -> str:
    """A guid as it is compared within its feed: a move to https changes nothing."""
    guid = guid.strip()
    scheme = _WEB_SCHEME.match(guid)
    return guid[scheme.end() - 2 :] if scheme else guid


def link_identity(url: str) -> str:
    """A link as it is compared within its feed. The fragment counts: a changelog's items differ by it."""
    link = guid_identity(url)
    if "?" not in link:
        return link
    rest, hash_sign, fragment = link.partition("#")
    path, _, query = rest.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not pair.lower().startswith("utm_"))
    return f"{path}{'?' if kept else ''}{kept}{hash_sign}{fragment}"


def feed_address(typed: str) -> str:
    """The address to fetch for what a person typed or pasted."""
    text = _FEED_SCHEME.sub("", _UNPRINTED.sub("", typed).strip().strip("<>\"'“”").strip())
    if not text:
        raise InvalidAddressError("The address is empty.")
    if not _SCHEME.match(text):
        text = f"https://{text.removeprefix('//')}"
    try:
        parts = urlsplit(text)
    except ValueError as error:
        raise InvalidAddressError("The address has no valid host name.") from error
    if parts.scheme not in _DEFAULT_PORTS:
        raise InvalidAddressError("The address must start with http:// or https://.")
    if not _HOST.fullmatch(parts.hostname or ""):
        raise InvalidAddressError("The address has no valid host name.")
    try:
        host = _host_and_port(parts)
    except ValueError as error:
        raise InvalidAddressError("The address's port must be a number from 1 to 65535.") from error
    userinfo, at, _ = parts.netloc.rpartition("@")
    address = urlunsplit((parts.scheme, f"{userinfo}{at}{host}", parts.path or "/", parts.query, ""))
    address = address.replace(" ", "%20")
    if len(address) > URL_CHARACTERS:
        raise InvalidAddressError(f"The address is longer than {URL_CHARACTERS:,} characters.")
    return address


def split_credentials(url: str) -> tuple[str, str | None, str | None]:
    """The address without `user:password@`, then the user name and the password, decoded."""
    parts = urlsplit(url)
    if parts.username is None:
        return url, None, None
    bare = urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2]))
    if not parts.username and not parts.password:
        return bare, None, None
    return bare, unquote(parts.username), None if parts.password is None else unquote(parts.password)


def origin_of(url: str) -> str:
    """Scheme, host and port, as in `https://example.com:8443`; empty if the address has none."""
    try:
        parts = urlsplit(url)
        host = _host_and_port(parts)
    except ValueError:
        return ""
    return f"{parts.scheme}://{host}" if host else ""


def _join(base: str, reference: str) -> str:
    # urljoin costs more than the rest of sanitising a link, so the usual shapes take a short cut.
    place, path = _PLAIN_BASE.match(base), _PLAIN_PATH.fullmatch(reference)
    if not place or not path:
        return urljoin(base, reference)
    if path["root"]:
        return place["origin"] + reference
    directory = place["directory"].rsplit("/", len(path["up"]) // len("../"))[0]
    return f"{place['origin']}{directory}/{path['rest']}"


def _host_and_port(parts: SplitResult) -> str:
    host, port = parts.hostname or "", parts.port
    if port == 0:
        raise ValueError("port 0")
    if ":" in host:
        host = f"[{host}]"
    return host if port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f"{host}:{port}"


def _without_campaign(query: str) -> str:
    # Unknown parameters stay, as does the order of repeated ones and every byte that is not UTF-8:
    # merging two pages is worse than missing a duplicate.
    pairs = parse_qsl(query, keep_blank_values=True, errors="surrogateescape")
    kept = sorted((pair for pair in pairs if not _CAMPAIGN.fullmatch(pair[0])), key=lambda pair: pair[0])
    return urlencode(kept, errors="surrogateescape")


def with_hosts_only(text: str) -> str:
    """For a name that may be, or hold, an address with a key in it."""
    return re.sub(r"://(?:[^\s/?#]*@)?([^\s/?#]*)\S*", r"://\1", text)
