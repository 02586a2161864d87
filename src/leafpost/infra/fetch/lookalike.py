"""One request with Chrome's TLS and HTTP/2 fingerprint, over wreq. No error of the library gets past here."""

import asyncio
import re
from datetime import timedelta
from ipaddress import ip_address

import wreq
from multidict import CIMultiDict, CIMultiDictProxy
from wreq import exceptions

from leafpost.infra.fetch import errors
from leafpost.infra.fetch.address import Address
from leafpost.infra.fetch.body import Body, cut_short_error
from leafpost.infra.fetch.errors import FetchError
from leafpost.infra.fetch.resolver import Resolver
from leafpost.infra.fetch.settings import FetchSettings
from leafpost.infra.fetch.transport import Reply

_BROWSER = wreq.Emulation.Chrome154
_FAILURES = tuple(getattr(exceptions, name) for name in exceptions.__all__)
# The URL standard reads such a host as an IPv4 address, in octal or hexadecimal too.
_ENDS_IN_A_NUMBER = re.compile(r"(?:^|\.)(?:[0-9]+|0x[0-9a-f]*)\.?$")


class Lookalike:
    def __init__(self, settings: FetchSettings, resolver: Resolver) -> None:
        self._settings = settings
        self._resolver = resolver
        self._runtime = wreq.Runtime(workers=1, thread_name="lookalike")
        # The authorities that the ordinary client trusts, in place of those built into wreq.
        self._authorities = wreq.CertStore(default_paths=True)

    async def get(self, address: Address, headers: dict[str, str], limit: int, deadline: float) -> Reply:
        try:
            async with (
                asyncio.timeout_at(deadline),
                self._client(address.host, await self._checked_addresses(address.host)) as client,
                client.get(str(address.url), headers=headers) as response,
            ):
                status = response.status.as_int()
                received = CIMultiDict((_text(name), _text(value)) for name, value in response.headers)
                body = await _read(response, received, limit) if 200 <= status < 300 else b""
        except TimeoutError:
            raise errors.slow_answer_error(self._settings.total_seconds) from None
        except _FAILURES as error:
            # The library's errors quote the whole address.
            raise self._explained(error, address.host) from None
        return Reply(status, CIMultiDictProxy(received), body, address)

    async def _checked_addresses(self, host: str) -> list[str]:
        addresses = await self._resolver.allowed_addresses(host)
        # wreq dials what it takes for a literal address without asking for ours.
        if _ENDS_IN_A_NUMBER.search(host) and addresses != [host]:
            raise errors.invalid_address_error()
        return addresses

    def _client(self, host: str, addresses: list[str]) -> wreq.Client:
        """A client for one request, since the addresses that it may dial are fixed when it is built."""
        names = wreq.DnsOptions(system_dns=True)
        names.add_resolve(host, [ip_address(address) for address in addresses])
        proxy = self._settings.proxy
        route: wreq.ClientConfig = {"proxies": [wreq.Proxy.all(proxy)]} if proxy else {"no_proxy": True}
        options: wreq.ClientConfig = {
            "runtime": self._runtime,
            "emulation": _BROWSER,
            "dns_options": names,
            "redirect": wreq.Policy.none(),
            "connect_timeout": timedelta(seconds=self._settings.connect_seconds),
            "tls_verify": self._authorities,
            "pool_max_idle_per_host": 0,
        }
        return wreq.Client(**(options | route))

    def _explained(self, error: Exception, host: str) -> FetchError:
        match error:
            case exceptions.TimeoutError():
                return errors.slow_connection_error(host, self._settings.connect_seconds)
            case exceptions.ProxyConnectionError():
                return FetchError("proxy", f"The outbound proxy did not connect to {host}.")
            case exceptions.BuilderError():
                return errors.invalid_address_error()
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return FetchError("tls", f"The certificate of {host} was not accepted.")
        return errors.hang_up_error(host)


async def _read(response: wreq.Response, headers: CIMultiDict[str], limit: int) -> bytes:
    """wreq unpacks what Chrome offers, a piece at a time, and takes those codings out of the headers."""
    body = Body(",".join(headers.getall("Content-Encoding", ())), response.content_length, limit)
    try:
        async with response.stream() as pieces:
            async for piece in pieces:
                if isinstance(piece, memoryview):  # Trailers come this way too.
                    body.add(piece.tobytes())
    except _FAILURES:
        raise cut_short_error() from None
    return body.whole()


def _text(raw: memoryview) -> str:
    """As aiohttp decodes a header, so that the same code reads both."""
    return str(raw, "utf-8", "surrogateescape")
