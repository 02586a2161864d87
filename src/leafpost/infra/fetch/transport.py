"""What the fetcher needs of whatever makes its requests."""

from typing import Protocol

from msgspec import Struct
from multidict import CIMultiDictProxy

from leafpost.infra.fetch.address import Address


class Reply(Struct, frozen=True):
    status: int
    headers: CIMultiDictProxy[str]
    body: bytes  # Of a GET, only a 2xx's is read.
    address: Address  # Another than the one asked for only from a browser, which follows redirects itself.


class Transport(Protocol):
    async def get(self, address: Address, headers: dict[str, str], limit: int, deadline: float) -> Reply:
        """Guard the address, answer by `deadline` on the loop's clock, and fail only with FetchError."""
