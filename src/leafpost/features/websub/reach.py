"""Whether a hub could call this server back."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from leafpost.infra.fetch.guard import Reach, reach_of

# Reserved for local use or for examples, or never delegated because so many networks use them.
_LOCAL_ENDINGS = frozenset(
    {"localhost", "local", "internal", "arpa", "test", "invalid", "example", "onion"}
    | {"lan", "home", "corp", "intranet", "private", "localdomain"}
)


def is_public(base_url: str) -> bool:
    """By its name alone: from inside a network, a public name often resolves to a private address."""
    host = (urlsplit(base_url).hostname or "").rstrip(".")
    try:
        ip_address(host)
    except ValueError:
        return "." in host and host.rpartition(".")[2] not in _LOCAL_ENDINGS
    return reach_of(host) is Reach.PUBLIC


def callback_origin(base_url: str, allows_private_networks: bool) -> str:
    """Empty if no hub could reach it. A private one is given only to hubs that are private too."""
    return base_url.rstrip("/") if allows_private_networks or is_public(base_url) else ""
