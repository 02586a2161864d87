"""One request and its reply, over aiohttp. No error of the library gets past here."""

import asyncio
import math
import os
import ssl
from collections.abc import Awaitable, Callable
from functools import partial

import aiohttp
from yarl import URL

from leafpost.infra.fetch import errors
from leafpost.infra.fetch.address import Address
from leafpost.infra.fetch.body import Body, cut_short_error
from leafpost.infra.fetch.connections import Connector, Request, tls_context
from leafpost.infra.fetch.errors import FetchError
from leafpost.infra.fetch.resolver import Resolver
from leafpost.infra.fetch.settings import FetchSettings
from leafpost.infra.fetch.transport import Reply

# Some sites' Content-Security-Policy is longer than aiohttp's 8 KiB.
_LONGEST_HEADER = 64 * 1024


class Client:
    def __init__(self, settings: FetchSettings, resolver: Resolver, most_idle: int) -> None:
        self._settings = settings
        self._resolver = resolver
        self._proxy = URL(settings.proxy) if settings.proxy else None
        self._tls: ssl.SSLContext | None = None
        self._session = aiohttp.ClientSession(
            connector=Connector(None if self._proxy else resolver, most_idle),
            request_class=Request,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(connect=settings.connect_seconds, ceil_threshold=math.inf),
            proxy=self._proxy,
            trust_env=False,
            auto_decompress=False,
            max_line_size=_LONGEST_HEADER,
            max_field_size=_LONGEST_HEADER,
        )

    async def get(self, address: Address, headers: dict[str, str], limit: int, deadline: float) -> Reply:
        read = partial(_whole_if_successful, limit)
        return await self._request(
            "GET", address, headers, None, read, deadline, self._settings.total_seconds
        )

    async def post(
        self, address: Address, headers: dict[str, str], body: bytes, limit: int, seconds: float
    ) -> Reply:
        deadline = asyncio.get_running_loop().time() + seconds
        return await self._request("POST", address, headers, body, partial(_start, limit), deadline, seconds)

    async def close(self) -> None:
        await self._session.close()

    async def _request(
        self,
        method: str,
        address: Address,
        headers: dict[str, str],
        body: bytes | None,
        read: Callable[[aiohttp.ClientResponse], Awaitable[bytes]],
        deadline: float,
        seconds_allowed: float,
    ) -> Reply:
        try:
            async with asyncio.timeout_at(deadline):
                if self._proxy:
                    await self._resolver.allowed_addresses(address.host)
                response = await self._session.request(
                    method,
                    address.url,
                    headers=headers,
                    data=body,
                    allow_redirects=False,
                    ssl=self._tls_for(address),
                )
                try:
                    return Reply(response.status, response.headers, await read(response), address)
                finally:
                    response.release()
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            # The library's errors quote the whole address and the request's headers.
            raise self._explained(error, address.host, seconds_allowed) from None

    def _tls_for(self, address: Address) -> ssl.SSLContext | bool:
        if not address.is_secure and not (self._proxy and self._proxy.scheme == "https"):
            return True  # aiohttp's default, which goes unused.
        self._tls = self._tls or tls_context()
        return self._tls

    def _explained(self, error: Exception, host: str, seconds_allowed: float) -> FetchError:
        match error:
            case aiohttp.ConnectionTimeoutError():
                return errors.slow_connection_error(host, self._settings.connect_seconds)
            case TimeoutError():
                return errors.slow_answer_error(seconds_allowed)
            case aiohttp.ClientConnectorCertificateError():
                why = getattr(error.certificate_error, "verify_message", "it is not valid").rstrip(".")
                return FetchError("tls", f"The certificate of {host} was not accepted: {why}.")
            case aiohttp.ClientSSLError() | ssl.SSLError():
                return FetchError("tls", f"No secure connection (TLS) could be made to {host}.", hung_up=True)
            case aiohttp.ClientHttpProxyError():
                return FetchError(
                    "proxy", f"The outbound proxy did not connect to {host} (HTTP {error.status})."
                )
            case aiohttp.ClientProxyConnectionError() | aiohttp.ClientConnectorDNSError():
                return FetchError("proxy", "The outbound proxy could not be reached.")
            case aiohttp.ClientConnectorError() if not isinstance(error.os_error, ConnectionResetError):
                why = f": {os.strerror(error.errno).lower()}" if error.errno else ""
                return FetchError("connection", f"Could not connect to {host}{why}.")
            case aiohttp.InvalidURL():
                return errors.invalid_address_error()
            case aiohttp.ClientResponseError() | aiohttp.http.HttpProcessingError():
                return FetchError("bad-answer", "The site's answer is not valid HTTP.")
        return errors.hang_up_error(host)


async def _start(limit: int, response: aiohttp.ClientResponse) -> bytes:
    try:
        return await response.content.readexactly(limit)
    except asyncio.IncompleteReadError as shorter:
        return shorter.partial


async def _whole_if_successful(limit: int, response: aiohttp.ClientResponse) -> bytes:
    if not 200 <= response.status < 300:
        return b""
    body = Body(",".join(response.headers.getall("Content-Encoding", ())), response.content_length, limit)
    try:
        while chunk := await response.content.readany():
            body.add(chunk)
    except (aiohttp.ClientPayloadError, aiohttp.ClientConnectionError):
        raise cut_short_error() from None
    return body.whole()
