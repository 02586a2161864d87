"""The way to Valkey. After one failure nobody waits for it, until a heartbeat finds it back."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from leafpost.domain.clock import DAY
from leafpost.domain.errors import SetupError, UnavailableError
from leafpost.infra.extras import require_extra
from leafpost.infra.tasks import Tasks

if TYPE_CHECKING:
    from valkey.asyncio import Valkey

log = logging.getLogger(__name__)

_CONNECTIONS = 8
_ANSWER_SECONDS = 0.5
# For work that no request waits for.
PATIENT_SECONDS = 5
_BEAT_SECONDS = 1

# A write, so that a full or read-only server counts as away.
_BEAT = """
local beats = redis.call('INCR', KEYS[1])
redis.call('EXPIRE', KEYS[1], ARGV[1])
return beats
"""


class ValkeyAwayError(UnavailableError):
    code = "VALKEY_UNAVAILABLE"


class ValkeyStatus(Struct, frozen=True):
    is_connected: bool
    last_error: str | None


class ValkeyLink:
    def __init__(self, url: str, namespace: str) -> None:
        require_extra("VALKEY_URL", "valkey", "valkey")
        self._client = _client_for(url)
        self.prefix = f"leafpost:{namespace}:"
        """Of every key that is this instance's."""
        self.is_connected = False
        self.losses = 0
        """How often it has come back empty, or from an older snapshot."""
        self._beats = 0
        self._last_error: str | None = None
        self._tasks = Tasks("watching Valkey")

    def status(self) -> ValkeyStatus:
        return ValkeyStatus(self.is_connected, self._last_error)

    async def open(self) -> None:
        """Returns promptly, whether or not Valkey is there."""
        await self._beat()
        self._tasks.start(self._watch())

    async def close(self) -> None:
        await self._tasks.close()
        self.is_connected = False
        await self._hang_up()

    @asynccontextmanager
    async def asking(self, seconds: float = _ANSWER_SECONDS) -> AsyncIterator["Valkey"]:
        """Whatever goes wrong with the commands inside is a ValkeyAwayError."""
        if not self.is_connected:
            raise ValkeyAwayError(f"Valkey is unavailable: {self._last_error}")
        async with self._trying(seconds):
            yield self._client

    async def run(
        self, script: str, keys: Sequence[str], arguments: Sequence[Any], seconds: float = _ANSWER_SECONDS
    ) -> Any:
        async with self.asking(seconds) as client:
            return await client.register_script(script)(keys, arguments)

    @asynccontextmanager
    async def _trying(self, seconds: float) -> AsyncIterator[None]:
        from valkey import ValkeyError

        try:
            async with asyncio.timeout(seconds):
                yield
        except (ValkeyError, OSError) as error:
            cause = str(error) or f"No answer within {seconds} s."
            if self.is_connected or self._last_error is None:
                log.warning("Valkey is unavailable", extra={"error": cause})
            self.is_connected, self._last_error = False, cause
            raise ValkeyAwayError(f"Valkey is unavailable: {cause}") from error

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            if not self.is_connected:
                # A lost network leaves sockets that look open, and each would cost a request its wait.
                await self._hang_up()
            await self._beat()

    async def _beat(self) -> None:
        with suppress(ValkeyAwayError):
            async with self._trying(_ANSWER_SECONDS):
                beats = await self._client.register_script(_BEAT)([f"{self.prefix}beats"], [DAY])
            self.losses += beats <= self._beats
            if not self.is_connected and self._last_error:
                log.info("Valkey is back")
            self._beats, self.is_connected = beats, True

    async def _hang_up(self) -> None:
        from valkey import ValkeyError

        with suppress(ValkeyError):
            await self._client.connection_pool.disconnect()


def _client_for(url: str) -> "Valkey":
    from valkey import ValkeyError
    from valkey.asyncio import BlockingConnectionPool, Valkey

    # The library's timeouts are for each step; ours covers the pool, the connection and the answer.
    # It retries nothing by default, which is right: a second try could take a token twice.
    options: dict[str, Any] = {"socket_timeout": None, "socket_connect_timeout": _ANSWER_SECONDS}
    if url.startswith(("valkeys:", "rediss:")):
        options["ssl_check_hostname"] = True  # Its default accepts any host's certificate.
    try:
        pool = BlockingConnectionPool.from_url(url, max_connections=_CONNECTIONS, timeout=None, **options)
        pool.make_connection()  # type: ignore[no-untyped-call]
    except (TypeError, ValueError, ValkeyError):
        # The library's message could quote the password.
        raise SetupError(
            "VALKEY_URL has a wrong port or option. The ssl_ options are for valkeys:// and rediss:// only."
        ) from None
    return Valkey(connection_pool=pool)
