"""A submission's way in: origin, rate limit, honeypot, validation, and then the disk."""

from collections.abc import Mapping, Sequence
from typing import Any

from leafpost.domain.clock import HOUR
from leafpost.domain.errors import ForbiddenError, InvalidError
from leafpost.features.accounts.sign_in import network_of
from leafpost.features.forms.settings import Form
from leafpost.features.forms.storing import SubmissionStore
from leafpost.features.forms.subscribers import Subscribers
from leafpost.formats.forms import as_fields, validate
from leafpost.infra.db import Database
from leafpost.infra.ratelimit import Rate, RateLimiter


class OriginNotAllowedError(ForbiddenError):
    code = "ORIGIN_NOT_ALLOWED"
    message = "This form does not take messages from the site that sent it."


class Intake:
    def __init__(
        self,
        db: Database,
        forms: Sequence[Form],
        store: SubmissionStore,
        subscribers: Subscribers,
        limiter: RateLimiter,
    ) -> None:
        self._db = db
        self.forms = forms
        self._store = store
        self._subscribers = subscribers
        self._limiter = limiter

    def check_origin(self, form: Form, origin: str) -> None:
        """A request with no origin is not a browser's, and could name any."""
        if origin and origin.lower() not in form.allowed_origins and "*" not in form.allowed_origins:
            raise OriginNotAllowedError

    async def check_rate(self, form: Form, address: str) -> None:
        rate = Rate(form.rate_limit_per_hour, form.rate_limit_per_hour / HOUR)
        await self._limiter.take(f"form/{form.name}", network_of(address), rate)

    async def submit(self, form: Form, given: Mapping[str, Any]) -> None:
        """On disk when this returns, unless it is a robot's: that one must not learn the difference."""
        if form.honeypot_field:
            given = dict(given)
            if _is_filled(given.pop(form.honeypot_field, None)):
                return
        if problems := validate(given, form.type):
            raise InvalidError(fields={problem.field: problem.message for problem in problems})
        if form.type == "newsletter":
            await self._subscribers.sign_up(form, as_fields(given))
        else:
            await self._db.write(self._store.store, form, as_fields(given))


def _is_filled(value: Any) -> bool:
    return bool(value.strip() if isinstance(value, str) else value)
