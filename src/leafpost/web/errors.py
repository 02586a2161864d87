"""From any exception to one of our errors, and from its kind to a status."""

import logging
import re
from typing import Any

from litestar.exceptions import HTTPException, MethodNotAllowedException, ValidationException

from leafpost.domain import errors
from leafpost.domain.errors import LeafpostError
from leafpost.domain.limits import REQUEST_BYTES, in_words
from leafpost.infra.db.errors import OutageError

log = logging.getLogger(__name__)

_MISSING = re.compile(r"Missing required \w+ parameter '([^']*)'")


class WrongMethodError(LeafpostError):
    code = "METHOD_NOT_ALLOWED"
    message = "This address does not take this method."


class InternalError(LeafpostError):
    code = "INTERNAL_ERROR"
    message = "The server ran into a problem. Its log has the details."


_STATUSES: dict[type[Any], int] = {
    errors.MalformedError: 400,
    errors.UnauthenticatedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    WrongMethodError: 405,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    errors.UnsupportedTypeError: 415,
    errors.InvalidError: 422,
    errors.RateLimitedError: 429,
    errors.RemoteError: 502,
    errors.UnavailableError: 503,
}


def status_of(error: LeafpostError) -> int:
    return next((_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), 500)


def headers_of(error: LeafpostError) -> dict[str, str]:
    if isinstance(error, errors.RateLimitedError):
        return {"Retry-After": str(error.retry_after)}
    return {"WWW-Authenticate": "Bearer"} if isinstance(error, errors.UnauthenticatedError) else {}


def as_expected(error: Exception) -> LeafpostError:
    if isinstance(error, errors.UnavailableError) and not isinstance(error, OutageError):
        log.error(error.message, extra={"cause": error.__cause__})
    if isinstance(error, LeafpostError):
        return error
    if isinstance(error, ValidationException):
        return _invalid(error)
    if isinstance(error, MethodNotAllowedException):
        return WrongMethodError()
    if isinstance(error, HTTPException):
        if error.status_code == 404:
            return errors.NotFoundError()
        if error.status_code == 413:
            return errors.TooLargeError(f"A request may be at most {in_words(REQUEST_BYTES)}.")
        if error.status_code < 500 or "disconnected" in error.detail:
            return errors.MalformedError()
    log.error("a request failed", exc_info=error)
    return InternalError()


def _invalid(error: ValidationException) -> LeafpostError:
    if missing := _MISSING.match(error.detail):
        return errors.InvalidError(fields={missing[1]: "This parameter is required."})
    if not isinstance(error.extra, list):
        return errors.InvalidError(error.detail)
    if any(problem.get("source") == "path" for problem in error.extra):
        return errors.NotFoundError()
    fields = {
        problem.get("key", "body"): problem["message"].replace("`", "") + "." for problem in error.extra
    }
    if "data" in fields:
        del fields["data"]
        fields["body"] = "The request needs a body."
    return errors.InvalidError(fields=fields)
