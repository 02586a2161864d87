"""The guard's decisions. Nothing here makes a connection or asks a name server."""

import socket

import pytest

from leafpost.infra.fetch import Fetcher, FetchSettings
from leafpost.infra.fetch.guard import refusal

PUBLIC = """
    1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 168.63.129.17
    169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.167.255.255 192.169.0.0
    198.17.255.255 198.20.0.0 223.255.255.255 ::ffff:1.1.1.1 2001:200::1 2003::1 2606:4700::1111 3fff:1000::
"""
PRIVATE = """
    10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.1 100.64.0.1 100.127.255.255 127.0.0.1
    127.255.255.254 ::1 fc00:: fdff::1 ::ffff:127.0.0.1 ::ffff:a00:1
"""
FORBIDDEN = """
    0.0.0.0 0.1.2.3 169.254.169.254 192.0.0.192 198.18.0.0 198.19.255.255 224.0.0.1 240.0.0.1 255.255.255.255
    192.0.2.1 198.51.100.1 203.0.113.1 192.88.99.1 100.100.100.200 168.63.129.16 fd00:ec2::254
    fd00:ec2::254%1 :: fe80::1 fe80::1%eth0 ff02::1 2002:a00:1:: 2001::1 2001:1ff::1 64:ff9b::a00:1
    64:ff9b:1::1 100::1 100:0:0:1::1 2001:db8::1 3fff::1 ::a00:1 5f00::1 fec0::1 ::ffff:169.254.169.254
    ::ffff:100.100.100.200 ::ffff:0:a00:1 127.1 2130706433 0177.0.0.1 no-address
"""


def verdicts(address):
    return tuple(refusal(address, allow_private_networks=allowed) for allowed in (False, True))


@pytest.mark.parametrize("address", PUBLIC.split())
def test_public_addresses_are_allowed(address):
    assert verdicts(address) == (None, None)


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses_need_the_setting(address):
    by_default, when_allowed = verdicts(address)

    assert "FETCH_ALLOW_PRIVATE_NETWORKS" in by_default.message
    assert (by_default.reason, by_default.is_permanent, when_allowed) == ("refused-address", True, None)


@pytest.mark.parametrize("address", FORBIDDEN.split())
def test_no_setting_opens_the_forbidden_ranges(address):
    for refused in verdicts(address):
        assert refused.reason == "refused-address"
        assert "FETCH_ALLOW_PRIVATE_NETWORKS" not in refused.message


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("url", "found", "settings", "is_allowed"),
    [
        pytest.param("https://site.test/", ["1.1.1.1"], {}, True, id="public"),
        pytest.param("https://site.test/", ["10.0.0.1", "::1"], {}, False, id="private"),
        pytest.param("https://site.test/", ["10.0.0.1"], {"allow_private_networks": True}, True, id="opened"),
        pytest.param("https://site.test/", ["10.0.0.1", "1.1.1.1"], {}, True, id="we-pick-the-public-one"),
        pytest.param(
            "https://site.test/",
            ["1.1.1.1", "10.0.0.1"],
            {"proxy": "http://proxy.test"},
            False,
            id="a-proxy-might-pick-the-private-one",
        ),
        pytest.param("https://site.test/", [], {}, True, id="unknown-name"),
        pytest.param("ftp://site.test/", ["1.1.1.1"], {}, False, id="not-http"),
    ],
)
async def test_allows(monkeypatch, url, found, settings, is_allowed):
    def look_up(*_, **__):
        if not found:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [(0, 0, 0, "", (address, 0)) for address in found]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    fetcher = Fetcher(FetchSettings(**settings))

    assert await fetcher.allows(url) is is_allowed
    await fetcher.close()
