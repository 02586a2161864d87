from msgspec import Struct

from leafpost.infra.fetch.errors import FetchError, status_error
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
        if 300 <= self.status < 400:
            message = f"The site redirects (HTTP {self.status}), and a message is never sent on elsewhere."
            raise FetchError(f"http-{self.status}", message, status=self.status, host=self.host)
        if not 200 <= self.status < 300:
            raise status_error(self.status, self.host, self.retry_after, lost_credentials=False)
