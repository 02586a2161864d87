"""One request and its reply, over aiohttp. No error of the library gets past here."""

import asyncio
import math
import os
import ssl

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
        try:
            async with asyncio.timeout_at(deadline):
                if self._proxy:
                    await self._resolver.allowed_addresses(address.host)
                response = await self._session.get(
                    address.url, headers=headers, allow_redirects=False, ssl=self._tls_for(address)
                )
                try:
                    body = await _read(response, limit) if 200 <= response.status < 300 else b""
                finally:
                    response.release()
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            # The library's errors quote the whole address and the request's headers.
            raise self._explained(error, address.host) from None
        return Reply(response.status, response.headers, body, address)

    async def close(self) -> None:
        await self._session.close()

    def _tls_for(self, address: Address) -> ssl.SSLContext | bool:
        if not address.is_secure and not (self._proxy and self._proxy.scheme == "https"):
            return True  # aiohttp's default, which goes unused.
        self._tls = self._tls or tls_context()
        return self._tls

    def _explained(self, error: Exception, host: str) -> FetchError:
        match error:
            case aiohttp.ConnectionTimeoutError():
                return errors.slow_connection_error(host, self._settings.connect_seconds)
            case TimeoutError():
                return errors.slow_answer_error(self._settings.total_seconds)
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


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    body = Body(",".join(response.headers.getall("Content-Encoding", ())), response.content_length, limit)
    try:
        while chunk := await response.content.readany():
            body.add(chunk)
    except (aiohttp.ClientPayloadError, aiohttp.ClientConnectionError):
        raise cut_short_error() from None
    return body.whole()
