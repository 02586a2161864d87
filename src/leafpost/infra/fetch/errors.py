"""Why a fetch failed, in words for the person who follows the feed. No message quotes a path or a query."""

from http import HTTPStatus

from leafpost.domain.errors import RemoteError

_PERMANENT = frozenset({"refused-address", "invalid-address", "http-404", "http-410"})
_REFUSALS = frozenset({401, 403, 406, 429, 451, 503})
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
        self,
        reason: str,
        message: str,
        *,
        status: int | None = None,
        retry_after: int | None = None,
        host: str | None = None,
        hung_up: bool = False,
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.status = status
        self.retry_after = retry_after
        self.host = host
        """The `Address.authority` that answered with `status`, after any redirects."""
        self.hung_up = hung_up
        """The site took the connection, then broke it off without an answer."""

    @property
    def is_permanent(self) -> bool:
        """Whether the address is wrong, as opposed to down for now."""
        return self.reason in _PERMANENT

    @property
    def is_refusal(self) -> bool:
        """Whether a browser might have been let in. A site that names a time to wait is obeyed."""
        return self.hung_up or (self.status in _REFUSALS and not self.retry_after)


def status_error(status: int, host: str, retry_after: int | None, *, lost_credentials: bool) -> FetchError:
    if lost_credentials and status in (401, 403):
        meaning = "The site redirected to another host, port or scheme, where credentials are not sent"
    else:
        usual = "The site has a problem" if status >= 500 else "The site gave an unexpected answer"
        meaning = _MEANINGS.get(status, usual)
    message = f"{meaning} (HTTP {status}{_PHRASES.get(status, '')})."
    if retry_after:
        message += f" It asks us to wait {_duration(retry_after)}."
    return FetchError(f"http-{status}", message, status=status, retry_after=retry_after, host=host)


def blocked_error(refusal: FetchError, last_try: FetchError) -> FetchError:
    if refusal.hung_up or refusal.status == 503:
        cause = "The site blocks robots, or is out of order"
    elif refusal.status == 401:
        cause = "The site blocks robots, or wants you to sign in"
    else:
        cause = "The site blocks robots"
    status = f" (HTTP {refusal.status})" if refusal.status else ""
    trouble = f" {last_try.message}" if last_try.reason == "browser" else ""
    message = f"{cause}{status}.{trouble} If the page opens for you, the browser extension can save it."
    return FetchError("blocked", message, status=refusal.status, host=refusal.host)


def invalid_address_error() -> FetchError:
    return FetchError("invalid-address", "This is not a valid http or https address.")


def slow_connection_error(host: str, seconds: float) -> FetchError:
    return FetchError("timeout", f"Connecting to {host} took more than {seconds:g} s.")


def slow_answer_error(seconds: float) -> FetchError:
    return FetchError("timeout", f"The site took more than {seconds:g} s to answer in full.")


def hang_up_error(host: str) -> FetchError:
    return FetchError(
        "connection", f"The connection to {host} was closed before an answer came.", hung_up=True
    )


def held_error(retry_after: int) -> FetchError:
    message = f"The site asked us to wait. It can be tried again in {_duration(retry_after)}."
    return FetchError("held", message, retry_after=retry_after)


def _duration(seconds: int) -> str:
    for unit, size in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{round(seconds / size)} {unit}"
    return f"{seconds} s"
