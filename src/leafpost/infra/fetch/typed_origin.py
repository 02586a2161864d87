from leafpost.infra.fetch.address import Address
from leafpost.infra.fetch.errors import FetchError
from leafpost.infra.fetch.fetcher import Fetcher
from leafpost.infra.fetch.settings import FetchSettings
from leafpost.infra.fetch.transport import Reply, Transport


class TypedOriginFetcher(Fetcher):
    """Reaches the one origin that the operator typed, even on a private network, and no other."""

    def __init__(self, url: str, proxy: str | None) -> None:
        super().__init__(FetchSettings(allow_private_networks=True, proxy=proxy))
        self._origin = Address.parse(url).origin

    async def _take_turn(
        self, transport: Transport, address: Address, headers: dict[str, str], limit: int, seconds: float
    ) -> tuple[Reply, float]:
        if address.origin != self._origin:
            there = f"{'https' if address.is_secure else 'http'}://{address.authority}"
            raise FetchError(
                "refused-address", f"The address redirects to {there}. If that is right, give it."
            )
        return await super()._take_turn(transport, address, headers, limit, seconds)
