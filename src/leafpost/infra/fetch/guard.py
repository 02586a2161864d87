"""Which addresses may be dialled. The flags of `ipaddress` miss several of these ranges."""

from enum import Enum
from ipaddress import IPv6Address, ip_address, ip_network

from leafpost.infra.fetch.errors import FetchError


class Reach(Enum):
    PUBLIC = "public"
    PRIVATE = "private"
    FORBIDDEN = "forbidden"


# The first row that holds an address decides.
_RANGES = (
    # Cloud metadata services outside link-local space.
    (Reach.FORBIDDEN, "100.100.100.200/32 168.63.129.16/32 fd00:ec2::254/128"),
    (Reach.PRIVATE, "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 127.0.0.0/8 ::1/128 fc00::/7"),
    # This network, link-local, protocol assignments, benchmarking, multicast and reserved.
    (Reach.FORBIDDEN, "0.0.0.0/8 169.254.0.0/16 192.0.0.0/24 198.18.0.0/15 224.0.0.0/4 240.0.0.0/4"),
    # Documentation.
    (Reach.FORBIDDEN, "192.0.2.0/24 198.51.100.0/24 203.0.113.0/24 2001:db8::/32 3fff::/20"),
    # 6to4 and Teredo (among IPv6's protocol assignments) wrap an IPv4 address.
    (Reach.FORBIDDEN, "192.88.99.0/24 2002::/16 2001::/23"),
    # The rest of IPv6, with NAT64, link-local and multicast, is forbidden by being left out.
    (Reach.PUBLIC, "0.0.0.0/0 2000::/3"),
)
_NETWORKS = tuple((ip_network(network), reach) for reach, row in _RANGES for network in row.split())


def reach_of(address: str) -> Reach:
    try:
        parsed = ip_address(address.partition("%")[0])
    except ValueError:
        return Reach.FORBIDDEN
    if isinstance(parsed, IPv6Address):
        parsed = parsed.ipv4_mapped or parsed
    return next((reach for network, reach in _NETWORKS if parsed in network), Reach.FORBIDDEN)


def refusal(address: str, *, allow_private_networks: bool) -> FetchError | None:
    """Why the IP address may not be dialled, if so. It is not quoted: that would map the local network."""
    reach = reach_of(address)
    if reach is Reach.FORBIDDEN:
        return FetchError(
            "refused-address",
            "This address is link-local, reserved or a cloud metadata service, and is never fetched.",
        )
    if reach is Reach.PRIVATE and not allow_private_networks:
        return FetchError(
            "refused-address",
            "This address is on a private network. "
            "The server's operator can allow those with FETCH_ALLOW_PRIVATE_NETWORKS=true.",
        )
    return None
