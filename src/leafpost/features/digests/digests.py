"""What a user sees of their digests, and can ask for."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from leafpost.domain.clock import Clock, optional_moment
from leafpost.domain.errors import ConflictError, RateLimitedError
from leafpost.features.accounts.users import DigestFrequency, UserNotFoundError
from leafpost.features.digests import letters
from leafpost.features.digests.choosing import Contents, choose
from leafpost.features.digests.consent import Answer, Consent
from leafpost.features.digests.letters import DigestDelivery, Kind
from leafpost.features.digests.recipients import Recipient, recipient_of
from leafpost.features.digests.scheduling import Scheduling
from leafpost.features.modules.configs import Digest
from leafpost.features.modules.modules import Modules
from leafpost.infra.db import Connection, Database, lock_users
from leafpost.infra.outbox import Outbox


class DigestStatus(Struct):
    email: str | None
    frequency: DigestFrequency
    settings: Digest
    has_smtp: bool
    has_base_url: bool
    confirmation: Literal["needed", "asked", "given"]
    next_at: datetime | None
    last_delivery: DigestDelivery | None


class NoSmtpError(ConflictError):
    code = "SMTP_NOT_SET"
    message = "This server has no account for sending mail. Its operator can add an [smtp] table."


class NoAddressError(ConflictError):
    code = "EMAIL_NOT_SET"
    message = "Your account has no e-mail address."


class UnconfirmedError(ConflictError):
    code = "EMAIL_NOT_CONFIRMED"
    message = "Confirm your e-mail address first, by the link that is sent to it."


class Digests:
    def __init__(
        self,
        db: Database,
        modules: Modules,
        scheduling: Scheduling,
        consent: Consent,
        outbox: Outbox,
        has_base_url: bool,
        clock: Clock,
    ) -> None:
        self._db = db
        self._modules = modules
        self._scheduling = scheduling
        self._consent = consent
        self._outbox = outbox
        self._has_base_url = has_base_url
        self._clock = clock

    async def status(self, user_id: int) -> DigestStatus:
        return await self._db.read(self._status, user_id)

    async def change(self, user_id: int, settings: dict[str, Any]) -> DigestStatus:
        await self._modules.patch(user_id, "digest", settings, revision=None)
        await self._scheduling.review(user_id)
        return await self.status(user_id)

    async def send_sample(self, user_id: int) -> DigestStatus:
        """It uses up no period, and its articles may come again."""
        await self._db.read(self._allowed, user_id, "sample")
        contents = await self._db.scan(choose, user_id, self._clock(), 0, frozenset[int]())
        return await self._db.write(self._queue_sample, user_id, contents)

    async def ask_again(self, user_id: int) -> DigestStatus:
        return await self._db.write(self._ask_again, user_id)

    async def check_link(self, answer: Answer, token: str) -> None:
        await self._consent.check(answer, token)

    async def follow_link(self, answer: Answer, token: str) -> None:
        await self._scheduling.review(await self._consent.give(answer, token))

    def _queue_sample(self, connection: Connection, user_id: int, contents: Contents) -> DigestStatus:
        lock_users(connection, (user_id,))
        recipient = self._allowed(connection, user_id, "sample")
        letters.queue(connection, self._outbox, recipient, "sample", contents, self._clock())
        return self._status(connection, user_id)

    def _ask_again(self, connection: Connection, user_id: int) -> DigestStatus:
        lock_users(connection, (user_id,))
        if not _existing(connection, user_id).is_confirmed:
            self._scheduling.ask(connection, self._allowed(connection, user_id, "confirmation"))
        return self._status(connection, user_id)

    def _allowed(self, connection: Connection, user_id: int, kind: Kind) -> Recipient:
        recipient = _existing(connection, user_id)
        if not self._scheduling.has_smtp:
            raise NoSmtpError
        if recipient.address is None:
            raise NoAddressError
        if kind == "sample" and not recipient.is_confirmed:
            raise UnconfirmedError
        if wait := letters.seconds_to_wait(connection, recipient, kind, self._clock()):
            raise RateLimitedError(wait)
        return recipient

    def _status(self, connection: Connection, user_id: int) -> DigestStatus:
        recipient, has_smtp = _existing(connection, user_id), self._scheduling.has_smtp
        return DigestStatus(
            recipient.email,
            recipient.frequency,
            recipient.settings,
            has_smtp,
            self._has_base_url,
            "given" if recipient.is_confirmed else "asked" if recipient.was_asked else "needed",
            optional_moment(recipient.due_at if has_smtp and recipient.timetable else None),
            letters.last_delivery(connection, user_id),
        )


def _existing(connection: Connection, user_id: int) -> Recipient:
    recipient = recipient_of(connection, user_id)
    if recipient is None:
        raise UserNotFoundError
    return recipient
