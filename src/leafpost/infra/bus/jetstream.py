"""NATS JetStream, over nats-py. Neither an error of the library nor a password gets past here."""

import asyncio
import os
import random
import ssl
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error
from nats.js.api import StreamInfo
from nats.js.errors import APIError, NotFoundError, ServiceUnavailableError

from leafpost.domain.clock import DAY, MINUTE
from leafpost.domain.errors import SetupError, UnavailableError
from leafpost.domain.events import StoredEvent
from leafpost.infra.db import Row

STREAM = "LEAFPOST"
_EVENTS = "leafpost.events"
_NUDGE = "leafpost.nudge"
_LIMITS: dict[str, Any] = {"max_age": 7 * DAY, "max_bytes": 512 << 20, "duplicate_window": 2 * MINUTE}
_REPLICAS = 3
# The server counts headers against its limit and hangs up; the library looks at the body alone.
_ROOM_FOR_HEADERS = 512
_TIMEOUT_SECONDS = 5
_CLOSE_SECONDS = 1


class NatsError(UnavailableError):
    code = "NATS_UNAVAILABLE"


class JetStream:
    """Each connection is to the next server. The caller reconnects, since it knows what to send again."""

    def __init__(self, urls: str) -> None:
        servers = [_Server(url.strip()) for url in urls.split(",")]
        random.shuffle(servers)
        self._servers = deque(servers)

    @asynccontextmanager
    async def connected(self, source: str, receive: Callable[[StoredEvent], None]) -> AsyncIterator["Link"]:
        """`source` names our database. Events from another are not received."""
        self._servers.rotate()
        server, link = self._servers[0], Link(source)
        try:
            await link.open(server, _REPLICAS if len(self._servers) >= _REPLICAS else 1, receive)
            yield link
        except (Error, OSError) as error:
            raise NatsError(f"NATS at {server.address}: {_cause(link.reported or error)}.") from None
        finally:
            await link.close()

    @staticmethod
    def end_if_cancelled() -> None:
        """The library swallows a cancellation that finds it flushing."""
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError


class _Server:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            is_valid = parts.scheme in ("nats", "tls") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or parts.path.strip("/") or parts.query or parts.fragment:
            raise SetupError(
                "NATS_URL must be like nats://user:password@host:4222 or tls://host, with commas between "
                "servers. In a password, write @ as %40, / as %2F and a comma as %2C."
            )
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        # The library would send these as they are written, escapes and all.
        self.credentials: dict[str, Any] = {}
        if parts.password is not None:
            self.credentials = {"user": unquote(parts.username or ""), "password": unquote(parts.password)}
        elif parts.username:
            self.credentials = {"token": unquote(parts.username)}


class Link:
    """One connection."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._client = Client()
        self._stream = self._client.jetstream(timeout=_TIMEOUT_SECONDS)
        self._lost: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._largest = 0
        self.reported: Exception | None = None
        """The library tells the cause to a callback, and raises something vaguer."""

    async def open(self, server: _Server, replicas: int, receive: Callable[[StoredEvent], None]) -> None:
        await self._client.connect(
            server.address,
            name="leafpost",
            allow_reconnect=False,
            max_reconnect_attempts=1,  # 0 would mean for ever.
            reconnect_time_wait=0,
            ping_interval=_TIMEOUT_SECONDS,
            flush_timeout=_TIMEOUT_SECONDS,
            error_cb=self._on_error,
            closed_cb=self._on_closed,
            **server.credentials,
        )
        self.reported = None
        await self._client.subscribe(f"{_EVENTS}.>", cb=partial(self._on_message, receive))
        own_limit = (await self._find_or_add_stream(replicas)).config.max_msg_size or -1
        limits = (limit for limit in (own_limit, self._client.max_payload) if limit > 0)
        self._largest = min(limits) - _ROOM_FOR_HEADERS

    def check(self) -> None:
        JetStream.end_if_cancelled()
        if not self._client.is_connected:
            raise ConnectionError("the connection was lost")

    async def last_sequence(self) -> int:
        return (await self._stream.stream_info(STREAM)).state.last_seq

    async def nudge(self) -> None:
        await self._client.publish(_NUDGE)

    async def on_nudge(self, wake: Callable[[], None]) -> None:
        async def on_message(_: Msg) -> None:
            wake()

        await self._client.subscribe(_NUDGE, cb=on_message)

    async def send(self, rows: list[Row]) -> int:
        """Returns the stream's highest sequence among them, once it has stored them all."""
        answers = asyncio.gather(*[await self._start_sending(row) for row in rows], return_exceptions=True)
        ends: list[asyncio.Future[Any]] = [answers, self._lost]
        await asyncio.wait(ends, timeout=_TIMEOUT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        self.check()
        if not answers.done():
            raise TimeoutError
        sequence = 0
        for answer in answers.result():
            if isinstance(answer, BaseException):
                raise answer
            sequence = max(sequence, answer.seq)
        return sequence

    async def close(self) -> None:
        with suppress(Error, OSError):
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self._client.close()

    async def _find_or_add_stream(self, replicas: int) -> StreamInfo:
        """One that exists is left as the operator made it."""
        try:
            return await self._stream.stream_info(STREAM)
        except NotFoundError:
            return await self._stream.add_stream(
                name=STREAM, subjects=[f"{_EVENTS}.>"], num_replicas=replicas, **_LIMITS
            )

    async def _start_sending(self, row: Row) -> asyncio.Future[Any]:
        body = row.payload.encode()
        headers = {
            # With the time, since a database that went back draws ids again.
            "Nats-Msg-Id": f"{self._source}-{row.id}-{row.created_at}",
            "Leafpost-Source": self._source,
            "Leafpost-Revision": str(row.id),
            "Leafpost-Time": str(row.created_at),
        }
        if len(body) > self._largest:
            headers["Leafpost-Omitted"], body = str(len(body)), b""
        return await self._stream.publish_async(
            f"{_EVENTS}.{row.subject}.{row.user_id}", body, headers=headers
        )

    async def _on_message(self, receive: Callable[[StoredEvent], None], message: Msg) -> None:
        """What is passed over here comes from the table, if it is ours."""
        headers = message.headers or {}
        if headers.get("Leafpost-Source") != self._source or not message.data:
            return
        subject, _, user_id = message.subject.removeprefix(f"{_EVENTS}.").rpartition(".")
        try:
            event = StoredEvent(
                int(headers["Leafpost-Revision"]), int(user_id), subject, message.data.decode()
            )
        except (KeyError, ValueError):
            return
        receive(event)

    async def _on_error(self, error: Exception) -> None:
        self.reported = error

    async def _on_closed(self) -> None:
        if not self._lost.done():
            self._lost.set_result(None)


def _cause(error: Exception) -> str:
    match error:
        case TimeoutError():
            return "no answer in time"
        case ssl.SSLCertVerificationError():
            return f"its certificate was refused ({error.verify_message})"
        case ConnectionError(errno=int(number)):
            return os.strerror(number).lower()
        case APIError(description=str(description)):
            return description
        case ServiceUnavailableError():
            return "JetStream is off. Start the server with -js"
    return str(error).removeprefix("nats: ").strip(" '").lower()
