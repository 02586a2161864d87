"""Where aiohttp is bent to our needs: guarded dialling, a bounded pool, and headers sent byte for byte."""

import socket
import ssl
from asyncio import Transport
from typing import cast

from aiohttp import AddrInfoType, ClientRequest, ClientResponse, TCPConnector
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.client_proto import ResponseHandler
from aiohttp.client_reqrep import ConnectionKey
from aiohttp.connector import Connection

from leafpost.infra.fetch.resolver import Resolver

# Each holds about 340 KB of buffers, where a plain connection holds 5 KB.
_MOST_IDLE_SECURE = 16


class Connector(TCPConnector):
    """Keeps one idle connection for each of `most_idle` hosts; aiohttp alone keeps them all.

    Without a `resolver` nothing is guarded, which is for a connector that dials only the proxy.
    """

    def __init__(self, resolver: Resolver | None, most_idle: int) -> None:
        dialler = _Dialler(resolver) if resolver else None
        super().__init__(limit=0, resolver=dialler, socket_factory=dialler.open_socket if dialler else None)
        self._most_idle = most_idle

    def _release(self, key: ConnectionKey, protocol: ResponseHandler, *, should_close: bool = False) -> None:
        is_spare = key in self._conns or len(self._conns) >= self._most_idle
        if (should_close or is_spare or protocol.should_close) and key.is_ssl:
            protocol.abort()  # A polite TLS close keeps the socket until the site answers it.
        super()._release(key, protocol, should_close=should_close or is_spare)
        if key.is_ssl:
            secure = [kept for kept in self._conns if kept.is_ssl]
            for oldest in secure[:-_MOST_IDLE_SECURE]:
                for idle, _ in self._conns.pop(oldest):
                    idle.abort()


class Request(ClientRequest):
    """aiohttp writes headers as UTF-8, but a validator holds one character for each byte."""

    async def send(self, conn: Connection) -> ClientResponse:
        protocol, transport = conn.protocol, conn.transport
        if protocol is None or transport is None or "".join(self.headers.values()).isascii():
            return await super().send(conn)
        protocol.transport = cast(Transport, _Latin1Writer(transport))
        try:
            return await super().send(conn)  # With no body to send, this writes without pausing.
        finally:
            protocol.transport = transport


def tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.set_alpn_protocols(["http/1.1"])
    return context


class _Dialler(AbstractResolver):
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(hostname=host, host=address, port=port, family=family, proto=0, flags=0)
            for address in await self._resolver.allowed_addresses(host)
        ]

    def open_socket(self, target: AddrInfoType) -> socket.socket:
        """The last word: it sees the address really dialled, and literal ones never reach `resolve`."""
        family, kind, protocol, _, address = target
        if refused := self._resolver.refusal(str(address[0])):
            raise refused
        return socket.socket(family, kind, protocol)

    async def close(self) -> None:
        """The fetcher closes the resolver."""


class _Latin1Writer:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        self._transport.write(data.decode().encode("latin-1"))
