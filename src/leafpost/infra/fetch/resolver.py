import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

from leafpost.infra.fetch.errors import FetchError
from leafpost.infra.fetch.guard import refusal
from leafpost.infra.fetch.settings import FetchSettings

# The event loop's own look-ups share a handful of threads, which a few dead domains would fill.
_LOOKUPS_AT_ONCE = 32


class Resolver:
    """Turns host names into the addresses that may be dialled."""

    def __init__(self, settings: FetchSettings) -> None:
        self._settings = settings
        self._threads = ThreadPoolExecutor(_LOOKUPS_AT_ONCE, thread_name_prefix="dns")

    async def allowed_addresses(self, host: str) -> list[str]:
        addresses = await self._look_up(host)
        refusals = [self.refusal(address) for address in addresses]
        allowed = [address for address, refused in zip(addresses, refusals, strict=True) if not refused]
        for refused in refusals:
            # A proxy resolves the name again, and might pick any of its addresses.
            if refused and (self._settings.proxy or not allowed):
                raise refused
        return allowed

    def refusal(self, address: str) -> FetchError | None:
        return refusal(address, allow_private_networks=self._settings.allow_private_networks)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _look_up(self, host: str) -> list[str]:
        try:
            async with asyncio.timeout(self._settings.connect_seconds):
                found = await asyncio.wrap_future(
                    self._threads.submit(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
                )
        except OSError as error:
            if isinstance(error, TimeoutError) or error.errno == socket.EAI_AGAIN:
                raise FetchError("dns", f"The name {host} could not be looked up (DNS).") from error
            raise FetchError("dns", f"No site named {host} was found (DNS).") from error
        return list(dict.fromkeys(str(address[0]) for *_, address in found))
