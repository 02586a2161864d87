"""A whole fetch: whose turn it is, redirects, who gets the credentials, and what the outcome means."""

import asyncio
import resource
from typing import TYPE_CHECKING

from leafpost import __version__
from leafpost.domain.errors import SetupError, UnavailableError
from leafpost.domain.limits import KIB, URL_CHARACTERS
from leafpost.infra.fetch import headers as header
from leafpost.infra.fetch.address import Address
from leafpost.infra.fetch.answer import Answer
from leafpost.infra.fetch.body import OFFERED_CODINGS
from leafpost.infra.fetch.credentials import Credentials
from leafpost.infra.fetch.errors import FetchError, status_error
from leafpost.infra.fetch.hosts import Host, Hosts, Peers
from leafpost.infra.fetch.receipt import Receipt
from leafpost.infra.fetch.resolver import Resolver
from leafpost.infra.fetch.settings import FetchSettings
from leafpost.infra.fetch.transport import Reply, Transport

if TYPE_CHECKING:
    from leafpost.infra.fetch.client import Client

_USER_AGENT = f"Leafpost/{__version__} (self-hosted feed reader)"
_MOST_REDIRECTS = 5
_PERMANENT_REDIRECTS = (301, 308)
_REDIRECTS = (*_PERMANENT_REDIRECTS, 302, 303, 307)
_USUAL_DESCRIPTORS = 1024


class Fetcher:
    def __init__(self, settings: FetchSettings, peers: Peers | None = None) -> None:
        _check_proxy(settings.proxy)
        self.settings = settings
        self.resolver = Resolver(settings)
        self._hosts = Hosts(peers=peers)
        # Of the process's file descriptors, idle connections may take a half and busy ones a quarter.
        descriptors = _descriptors()
        self._most_idle = descriptors // 2
        self._sockets = asyncio.Semaphore(descriptors // 4)
        self._client: Client | None = None
        self._is_closed = False

    async def get(
        self,
        url: str,
        *,
        limit: int,
        accept: str,
        etag: str | None = None,
        last_modified: str | None = None,
        credentials: Credentials | None = None,
    ) -> Answer:
        """Fetch at most `limit` decoded bytes, or raise FetchError. Waiting for a turn is not timed."""
        conditions = _conditions(etag, last_modified)
        public = {"User-Agent": _USER_AGENT, "Accept": accept, "Accept-Encoding": OFFERED_CODINGS}
        return await self._follow(self._open_client(), url, public, conditions, limit, credentials)

    async def get_by(
        self, transport: Transport, url: str, *, limit: int, credentials: Credentials | None = None
    ) -> Answer:
        """As `get`, with the same manners, over a transport that brings its own headers."""
        return await self._follow(transport, url, {}, {}, limit, credentials)

    async def post(
        self,
        url: str,
        body: bytes,
        headers: dict[str, str],
        *,
        limit: int = 64 * KIB,
        seconds: float | None = None,
    ) -> Receipt:
        """Send `body` once, without waiting for the host's turn, and keep `limit` bytes of the answer.

        Every status is an answer, and no redirect is followed. FetchError means that none came.
        """
        address = Address.parse(url)
        sent = _with_secrets({"User-Agent": _USER_AGENT, "Accept-Encoding": "identity"}, address, None)
        sent = _merged(sent, headers)
        if not all(value.isascii() and value.isprintable() for value in sent.values()):
            raise FetchError("bad-header", "A header of the request is not one line of ASCII text.")
        async with self._sockets:
            reply = await self._open_client().post(
                address, sent, body, limit, seconds or self.settings.total_seconds
            )
        return Receipt(reply.status, reply.headers, reply.body, address.authority, _wait_asked(reply))

    async def allows(self, url: str) -> bool:
        return await self.refusal(url) is None

    async def refusal(self, url: str) -> FetchError | None:
        """Why the guard would not let `url` be fetched. A name that does not resolve is not unsafe."""
        try:
            await self.resolver.allowed_addresses(Address.parse(url).host)
        except FetchError as error:
            return None if error.reason == "dns" else error
        return None

    async def close(self) -> None:
        self._is_closed = True
        if self._client:
            await self._client.close()
        self.resolver.close()

    async def _follow(
        self,
        transport: Transport,
        url: str,
        usual: dict[str, str],
        conditions: dict[str, str],
        limit: int,
        credentials: Credentials | None,
    ) -> Answer:
        first = address = Address.parse(url)
        public = usual | conditions
        private = _with_secrets(public, first, credentials)
        seconds_left = self.settings.total_seconds
        moved_to: Address | None = None
        is_moving, left_origin = True, False

        for _ in range(_MOST_REDIRECTS + 1):
            headers = private if address.origin == first.origin else public
            reply, seconds_left = await self._take_turn(transport, address, headers, limit, seconds_left)
            if reply.status not in _REDIRECTS or not reply.headers.get("Location"):
                break
            previous, address = address, address.follow(reply.headers["Location"])
            left_origin |= address.origin != first.origin
            is_moving &= reply.status in _PERMANENT_REDIRECTS and address.is_secure >= previous.is_secure
            if is_moving and len(str(address.url)) <= URL_CHARACTERS:
                moved_to = address
        else:
            raise FetchError(
                "redirects", f"The site redirects in a loop, or more than {_MOST_REDIRECTS} times."
            )

        if not (200 <= reply.status < 300 or (reply.status == 304 and conditions)):
            host = reply.address.authority
            raise status_error(
                reply.status, host, _wait_asked(reply), lost_credentials=headers is not private
            )
        return Answer(
            status=reply.status,
            url=str(reply.address.url),
            permanent_url=str(moved_to.url) if moved_to else None,
            body=reply.body,
            content_type=header.text_of(reply.headers.get("Content-Type")),
            etag=header.text_of(reply.headers.get("ETag")),
            last_modified=header.text_of(reply.headers.get("Last-Modified")),
            fresh_seconds=header.fresh_seconds(reply.headers),
            links=", ".join(reply.headers.getall("Link", ())),
            left_origin=left_origin or reply.address.origin != first.origin,
        )

    async def _take_turn(
        self, transport: Transport, address: Address, headers: dict[str, str], limit: int, seconds: float
    ) -> tuple[Reply, float]:
        """Make one request within `seconds`, and say how many of them are left."""
        host = _host_of(address)
        self._check_open()
        async with self._hosts.turn(host):
            async with self._sockets:
                self._hosts.check_hold(host)  # It may have begun while we waited.
                self._check_open()
                clock = asyncio.get_running_loop().time
                deadline = clock() + seconds
                reply = await transport.get(address, headers, limit, deadline)
            if wait := _wait_asked(reply):
                await self._hosts.hold_everywhere(_host_of(reply.address), wait)
            return reply, deadline - clock()

    def _check_open(self) -> None:
        if self._is_closed:
            raise UnavailableError("The server is shutting down.")

    def _open_client(self) -> "Client":
        self._check_open()
        if self._client is None:
            from leafpost.infra.fetch.client import Client  # aiohttp takes 170 ms and 10 MB to import.

            self._client = Client(self.settings, self.resolver, self._most_idle)
        return self._client


def _host_of(address: Address) -> Host:
    return address.host.rstrip("."), address.port


def _conditions(etag: str | None, last_modified: str | None) -> dict[str, str]:
    validators = (("If-None-Match", etag), ("If-Modified-Since", last_modified))
    return {name: value for name, value in validators if value and header.is_sendable(value)}


def _with_secrets(
    public: dict[str, str], address: Address, credentials: Credentials | None
) -> dict[str, str]:
    secrets = {"Authorization": address.authorization} if address.authorization else {}
    if credentials:
        credentials.check()
        secrets |= credentials.as_headers()
    return _merged(public, secrets) if secrets else public


def _merged(first: dict[str, str], later: dict[str, str]) -> dict[str, str]:
    # Names differ in case, and the later one wins.
    return dict({name.lower(): (name, value) for name, value in (first | later).items()}.values())


def _wait_asked(reply: Reply) -> int | None:
    return header.retry_after(reply.headers) if reply.status in (429, 503) else None


def _descriptors() -> int:
    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return _USUAL_DESCRIPTORS if allowed == resource.RLIM_INFINITY else min(allowed, _USUAL_DESCRIPTORS)


def _check_proxy(proxy: str | None) -> None:
    try:
        if proxy:
            Address.parse(proxy)
    except FetchError:
        raise SetupError(
            "The outbound proxy must be an http or https address, such as http://proxy.example:3128."
        ) from None
