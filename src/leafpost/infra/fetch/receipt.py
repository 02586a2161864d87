from msgspec import Struct

from leafpost.infra.fetch.errors import status_error
from leafpost.infra.fetch.headers import Headers


class Receipt(Struct, frozen=True):
    """What a server said to a POST, whatever its status."""

    status: int
    headers: Headers
    body: bytes  # Its start, up to the limit.
    host: str
    retry_after: int | None  # The seconds that a 429 or a 503 asks us to wait.

    def check(self) -> None:
        """Raise FetchError unless the status is a 2xx."""
        if not 200 <= self.status < 300:
            raise status_error(self.status, self.host, self.retry_after, lost_credentials=False)
