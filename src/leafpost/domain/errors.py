"""The root of every expected failure. An error knows its kind and nothing of HTTP.

Specific errors subclass a kind next to the code that raises them.
"""

from typing import Any


class LeafpostError(Exception):
    code = "ERROR"
    message = "Something went wrong."

    def __init__(self, message: str | None = None, *, fields: dict[str, str] | None = None) -> None:
        self.message = message or self.message
        self.fields = fields or {}
        super().__init__(self.message)

    def __reduce__(self) -> tuple[Any, ...]:
        # Errors cross from the process pool by pickle, whatever a subclass's constructor takes.
        return Exception.__new__, (type(self), self.message), self.__dict__


class MalformedError(LeafpostError):
    code = "BAD_REQUEST"
    message = "The request could not be read."


class InvalidError(LeafpostError):
    code = "VALIDATION_ERROR"
    message = "The request contains invalid data."


class InvalidFieldError(InvalidError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(problem, fields={field: problem})


class UnsupportedTypeError(LeafpostError):
    code = "UNSUPPORTED_MEDIA_TYPE"
    message = "The request's content type is not supported here."


class TooLargeError(LeafpostError):
    code = "PAYLOAD_TOO_LARGE"
    message = "The request is too large."


class UnauthenticatedError(LeafpostError):
    code = "UNAUTHENTICATED"
    message = "Sign in to continue."


class ForbiddenError(LeafpostError):
    code = "FORBIDDEN"
    message = "You are not allowed to do this."


class NotFoundError(LeafpostError):
    code = "NOT_FOUND"
    message = "There is nothing here."


class ConflictError(LeafpostError):
    code = "CONFLICT"
    message = "This conflicts with what is stored."


class RateLimitedError(LeafpostError):
    code = "TOO_MANY_ATTEMPTS"

    def __init__(self, retry_after: int) -> None:
        super().__init__(f"Too many attempts. Try again in {retry_after} s.")
        self.retry_after = retry_after


class RemoteError(LeafpostError):
    """Another server failed us."""

    code = "REMOTE_FETCH_FAILED"
    message = "The address could not be fetched."


class UnavailableError(LeafpostError):
    """Our own storage failed; trying again later may work."""

    code = "SERVICE_UNAVAILABLE"
    message = "The service is unavailable. Try again shortly."


class SetupError(LeafpostError):
    """The operator must change something before Leafpost can start."""

    code = "SETUP_ERROR"
