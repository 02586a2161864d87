"""Why a fetch failed, in words for the person who follows the feed. No message quotes a path or a query."""

from http import HTTPStatus

from leafpost.domain.errors import RemoteError

_PERMANENT = frozenset({"refused-address", "invalid-address", "http-404", "http-410"})
_MEANINGS = {
    401: "The site asks for a user name and password, or did not accept the ones given",
    403: "The site refused access",
    404: "The site has nothing at this address",
    407: "The outbound proxy asks for a user name and password, or did not accept the ones given",
    410: "The site says that this address is gone for good",
    429: "The site is getting too many requests",
    503: "The site is unavailable for now",
}
_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}


class FetchError(RemoteError):
    def __init__(
        self, reason: str, message: str, *, status: int | None = None, retry_after: int | None = None
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.status = status
        self.retry_after = retry_after

    @property
    def is_permanent(self) -> bool:
        """Whether the address is wrong, as opposed to down for now."""
        return self.reason in _PERMANENT


def status_error(status: int, retry_after: int | None, *, lost_credentials: bool) -> FetchError:
    if lost_credentials and status in (401, 403):
        meaning = "The site redirected to another host, port or scheme, where credentials are not sent"
    else:
        usual = "The site has a problem" if status >= 500 else "The site gave an unexpected answer"
        meaning = _MEANINGS.get(status, usual)
    message = f"{meaning} (HTTP {status}{_PHRASES.get(status, '')})."
    if retry_after:
        message += f" It asks us to wait {_duration(retry_after)}."
    return FetchError(f"http-{status}", message, status=status, retry_after=retry_after)


def held_error(retry_after: int) -> FetchError:
    message = f"The site asked us to wait. It can be tried again in {_duration(retry_after)}."
    return FetchError("held", message, retry_after=retry_after)


def _duration(seconds: int) -> str:
    for unit, size in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{round(seconds / size)} {unit}"
    return f"{seconds} s"
