"""Reading a folder over IMAP. Each connection has a thread of its own, so a dead server holds up no other."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, suppress
from datetime import date
from typing import TYPE_CHECKING, Literal, TypeVar, TypeVarTuple

from msgspec import Struct

from leafpost.domain.errors import TooLargeError
from leafpost.domain.limits import MAIL_BYTES
from leafpost.infra.fetch.resolver import Resolver
from leafpost.infra.mail.imap_errors import MailboxError, MailboxSilentError, MailboxUnreachableError

if TYPE_CHECKING:
    from leafpost.infra.mail.imap_session import Session

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Security = Literal["tls", "starttls"]

USUAL_PORTS = {"tls": 993, "starttls": 143}
_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER, _SECONDS_FOR_A_MESSAGE, _SECONDS_TO_LEAVE = 10, 20, 300, 2


class ImapFolder(Struct, frozen=True):
    host: str
    port: int
    security: Security
    username: str
    folder: str


class OpenFolder:
    uid_validity: int
    _session: "Session"

    def __init__(self, thread: ThreadPoolExecutor) -> None:
        self._thread = thread

    async def open(self, connected: socket.socket, place: ImapFolder, password: str) -> None:
        from leafpost.infra.mail.imap_session import Session

        self._session = await self._run(Session, connected, place.host, place.security == "starttls")
        self.uid_validity = await self._run(self._session.examine, place.username, password, place.folder)

    async def uids_after(self, uid: int) -> list[int]:
        return await self._run(self._session.uids_after, uid)

    async def uids_since(self, day: date) -> list[int]:
        return await self._run(self._session.uids_since, day)

    async def message(self, uid: int) -> bytes:
        """Empty if it has been deleted meanwhile."""
        if await self._run(self._session.size_of, uid) <= MAIL_BYTES:
            raw = await self._run(self._session.message, uid, seconds=_SECONDS_FOR_A_MESSAGE)
            if len(raw) <= MAIL_BYTES:
                return raw
        raise TooLargeError

    async def log_out(self) -> None:
        with suppress(MailboxError):
            await self._run(self._session.logout, seconds=_SECONDS_TO_LEAVE)

    async def _run(
        self, step: Callable[[*Arguments], T], *arguments: *Arguments, seconds: float = _SECONDS_TO_ANSWER
    ) -> T:
        from leafpost.infra.mail.imap_session import FAILURES

        try:
            async with asyncio.timeout(seconds):
                return await asyncio.get_running_loop().run_in_executor(self._thread, step, *arguments)
        except TimeoutError:
            raise MailboxSilentError from None
        except FAILURES as error:
            raise MailboxError from error


class Imap:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    @asynccontextmanager
    async def opened(self, place: ImapFolder, password: str) -> AsyncIterator[OpenFolder]:
        with ExitStack() as closing:
            connected = closing.enter_context(await self._dial(place))
            # TLS takes the socket over, so only a second handle can wake a thread that waits on it.
            closing.callback(_hang_up, connected.dup())
            thread = ThreadPoolExecutor(1, thread_name_prefix="imap")
            closing.callback(thread.shutdown, wait=False)
            folder = OpenFolder(thread)
            await folder.open(connected, place, password)
            yield folder
            await folder.log_out()

    async def _dial(self, place: ImapFolder) -> socket.socket:
        """Only addresses that the guard has seen are dialled."""
        for address in await self._resolver.allowed_addresses(place.host):
            with suppress(OSError), ExitStack() as on_failure:
                family = socket.AF_INET6 if ":" in address else socket.AF_INET
                attempt = on_failure.enter_context(socket.socket(family))
                attempt.setblocking(False)
                async with asyncio.timeout(_SECONDS_TO_CONNECT):
                    await asyncio.get_running_loop().sock_connect(attempt, (address, place.port))
                attempt.setblocking(True)
                on_failure.pop_all()
                return attempt
        raise MailboxUnreachableError


def _hang_up(handle: socket.socket) -> None:
    with handle, suppress(OSError):
        handle.shutdown(socket.SHUT_RDWR)
