"""Where a user's notices go. An address or a token that was given is never shown again."""

from contextlib import suppress
from datetime import datetime

from msgspec import Struct

from leafpost.domain.clock import Clock, moment, optional_moment
from leafpost.domain.errors import InvalidFieldError
from leafpost.domain.names import clean_name
from leafpost.domain.protocols import Packer
from leafpost.features.accounts.tokens import Caller, hashed
from leafpost.features.notifications import storing
from leafpost.features.notifications.channels import ntfy, push, webhook
from leafpost.features.notifications.gathering import lane_of
from leafpost.features.notifications.sending import Sending
from leafpost.features.notifications.values import Audience, Kind, Target, TypedKind
from leafpost.formats.urls import InvalidAddressError, feed_address
from leafpost.infra.crypto import SealedValueError
from leafpost.infra.db import Connection, Database, Row, lock_users
from leafpost.infra.fetch import Fetcher
from leafpost.infra.outbox import Outbox
from leafpost.infra.ratelimit import Rate, RateLimiter

_TESTS = Rate(burst=10, per_second=1 / 6)


class Destination(Struct):
    id: int
    kind: Kind
    name: str
    host: str
    is_this_browser: bool
    needs_address: bool
    """It came from an export, and is told nothing until it is given its address."""
    created_at: datetime
    last_success_at: datetime | None
    last_failure_at: datetime | None
    last_error: str | None
    last_error_code: str | None
    secret: str | None
    """A webhook's signing secret, in the one answer that made it."""


class WrongAddressError(InvalidFieldError):
    code = "DESTINATION_ADDRESS_INVALID"


class RefusedAddressError(InvalidFieldError):
    code = "DESTINATION_ADDRESS_REFUSED"


class Destinations:
    def __init__(
        self,
        db: Database,
        fetcher: Fetcher,
        packer: Packer,
        sending: Sending,
        outbox: Outbox,
        limiter: RateLimiter,
        clock: Clock,
    ) -> None:
        self._db = db
        self._fetcher = fetcher
        self._packer = packer
        self._sending = sending
        self._outbox = outbox
        self._limiter = limiter
        self._clock = clock

    async def of_user(self, caller: Caller) -> list[Destination]:
        rows = await self._db.read(storing.destinations_of, caller.user.id)
        return [_shown(row, caller) for row in rows]

    async def add(
        self, caller: Caller, kind: TypedKind, name: str, url: str, token: str, audience: Audience
    ) -> Destination:
        user_id, name = caller.user.id, clean_name(name or kind)
        target = await self._typed_target(kind, url, token)

        def add(connection: Connection) -> Row:
            key = storing.add_destination(connection, user_id, kind, name, self._clock())
            storing.set_target(connection, self._packer, user_id, key, target, audience)
            return storing.own_destination(connection, user_id, key)

        row = await self._db.write(add)
        return _shown(row, caller, target.secret if kind == "webhook" else None)

    async def change(
        self,
        caller: Caller,
        key: int,
        name: str | None,
        url: str | None,
        token: str | None,
        audience: Audience,
    ) -> Destination:
        """A token belongs to its address, so a new address comes with its own or has none."""
        user_id, name = caller.user.id, None if name is None else clean_name(name)
        before = await self._db.read(storing.own_destination, user_id, key)
        old, target = self._target_of(before), None
        if url is not None or token is not None:
            if before.kind == "push":
                raise InvalidFieldError("url", "A browser's address is given by the browser.")
            secret = old.secret if old else None
            target = await self._typed_target(
                before.kind, url or (old.url if old else ""), token or "", secret
            )

        def change(connection: Connection) -> Row:
            if name is not None:
                storing.rename_destination(connection, key, name)
            if target:
                storing.set_target(connection, self._packer, user_id, key, target, audience)
            return storing.own_destination(connection, user_id, key)

        row = await self._db.write(change)
        if target:
            await self._outbox.hurry(lane_of(key))
        made = target.secret if target and not old and row.kind == "webhook" else None
        return _shown(row, caller, made)

    async def set_browser(
        self, caller: Caller, name: str, endpoint: str, p256dh: str, auth: str, audience: Audience
    ) -> Destination:
        """It takes the place of what this sign-in had, and of this browser's under an earlier sign-in."""
        user_id, name = caller.user.id, clean_name(name)
        target = push.target(await self._allowed(endpoint, "endpoint"), p256dh, auth)
        digest = hashed(target.url)

        def replace(connection: Connection) -> Row:
            lock_users(connection, [user_id])
            for row in storing.destinations_of(connection, user_id):
                if row.token_id == caller.device_id or row.endpoint_hash == digest:
                    storing.remove_destination(connection, user_id, row.id)
            key = storing.add_destination(
                connection,
                user_id,
                "push",
                name,
                self._clock(),
                token_id=caller.device_id,
                endpoint_hash=digest,
            )
            storing.set_target(connection, self._packer, user_id, key, target, audience)
            return storing.own_destination(connection, user_id, key)

        return _shown(await self._db.write(replace), caller)

    async def remove(self, user_id: int, key: int) -> None:
        await self._db.write(storing.remove_destination, user_id, key)

    async def test(self, user_id: int, key: int) -> None:
        """Raises what the destination answered, unless it took the test. Then what waits for it follows."""
        row = await self._db.read(storing.own_destination, user_id, key)
        await self._limiter.take("notice-tests", str(user_id), _TESTS)
        await self._sending.send_test(row)
        await self._outbox.hurry(lane_of(key))

    async def _typed_target(self, kind: TypedKind, url: str, token: str, secret: str | None = None) -> Target:
        address = await self._allowed(url, "url")
        if kind == "ntfy":
            return ntfy.target(address, token)
        if token:
            raise InvalidFieldError("token", "A webhook takes no token: its requests are signed.")
        return Target(address, secret or webhook.new_secret())

    async def _allowed(self, typed: str, field: str) -> str:
        try:
            address = feed_address(typed)
        except InvalidAddressError as error:
            raise WrongAddressError(field, error.message) from None
        if refusal := await self._fetcher.refusal(address):
            raise RefusedAddressError(field, refusal.message)
        return address

    def _target_of(self, row: Row) -> Target | None:
        with suppress(SealedValueError):
            return Target.opened(self._packer, row.id, row.sealed) if row.sealed else None
        return None


def _shown(row: Row, caller: Caller, secret: str | None = None) -> Destination:
    return Destination(
        row.id,
        row.kind,
        row.name,
        row.host,
        row.token_id == caller.device_id,
        row.sealed is None,
        moment(row.created_at),
        optional_moment(row.delivered_at),
        optional_moment(row.failed_at),
        row.error,
        row.error_code,
        secret,
    )
