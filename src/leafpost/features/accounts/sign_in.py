"""Trading a password for a token."""

import ipaddress

from msgspec import Struct
from sqlalchemy import bindparam, select

from leafpost.domain.clock import MINUTE
from leafpost.domain.errors import InvalidFieldError, UnauthenticatedError
from leafpost.features.accounts.tokens import Caller, Device, Issued, Kind, Tokens, User, keep_latest
from leafpost.features.accounts.users import (
    BY_NAME,
    TYPED_CHARACTERS,
    check_password,
    name_key,
    store_password,
)
from leafpost.infra.crypto import Passwords
from leafpost.infra.db import Connection, Database, Row, lock_users
from leafpost.infra.db.errors import VanishedError
from leafpost.infra.ratelimit import Rate, RateLimiter
from leafpost.schema.accounts import users

_FROM_ONE_ADDRESS = Rate(burst=10, per_second=10 / (5 * MINUTE))
# Roomier, so that one stranger's guesses cannot lock the owner out.
_ON_ONE_ACCOUNT = Rate(burst=50, per_second=50 / (15 * MINUTE))

_BY_EMAIL = select(users).where(users.c.folded_email == bindparam("name")).limit(2)
_CURRENT_HASH = select(users.c.password_hash).where(users.c.id == bindparam("user_id"), ~users.c.is_banned)


class InvalidCredentialsError(UnauthenticatedError):
    code = "INVALID_CREDENTIALS"
    message = "The name or the password is wrong."


class BrowserSession(Struct):
    user: User
    session: Issued
    remembered: Issued | None


class SignIn:
    def __init__(self, db: Database, tokens: Tokens, passwords: Passwords, limiter: RateLimiter) -> None:
        self._db = db
        self._tokens = tokens
        self._passwords = passwords
        self._limiter = limiter

    async def browser(self, username: str, password: str, device: Device, remember: bool) -> BrowserSession:
        row = await self._verified(username, password, device, or_email=False)

        def open_session(connection: Connection) -> BrowserSession:
            _confirm_unchanged(connection, row)
            user = User(row.id, row.username, row.email, bool(row.is_admin))
            return self.open_session(connection, user, device, remember)

        return await self._db.write(open_session)

    async def bearer(self, name_or_email: str, password: str, device: Device) -> Issued:
        row = await self._verified(name_or_email, password, device, or_email=True)

        def issue(connection: Connection) -> Issued:
            _confirm_unchanged(connection, row)
            return self._tokens.issue(connection, row.id, "bearer", device)

        return await self._db.write(issue)

    async def app(self, name_or_email: str, password: str, kind: Kind, device: Device) -> Issued:
        """For other people's apps, which may have the account's password or an app password."""
        key = await self._tokens.identify(password.strip().lower(), "app-password")
        names = (key.user.username, key.user.email) if key else ()
        if key and name_key(name_or_email) in (name_key(name) for name in names if name):
            row, user_id, parent_id = None, key.user.id, key.token_id
        else:
            row = await self._verified(name_or_email, password, device, or_email=True)
            user_id, parent_id = row.id, None

        def issue(connection: Connection) -> Issued:
            if row:
                _confirm_unchanged(connection, row)
            keep_latest(connection, user_id, kind, device, parent_id)
            return self._tokens.issue(connection, user_id, kind, device, parent_id)

        try:
            return await self._db.write(issue)
        except VanishedError as error:  # The app password was revoked meanwhile.
            raise InvalidCredentialsError from error

    async def exchange(self, secret: str, kind: Kind, for_kind: Kind, device: Device) -> Issued:
        """A short-lived token for one that lasts."""
        lasting = await self._tokens.identify(secret, kind)
        if lasting is None:
            raise InvalidCredentialsError
        try:
            return await self._db.write(
                self._tokens.issue, lasting.user.id, for_kind, device, lasting.token_id
            )
        except VanishedError as error:
            raise InvalidCredentialsError from error

    async def change_password(
        self, caller: Caller, current: str, new: str, device: Device
    ) -> BrowserSession | None:
        """Ends every other session. A browser gets a new one; a Bearer token stays as it is."""
        check_password(new, "new_password")
        try:
            row = await self._verified(caller.user.username, current, device, or_email=False)
        except InvalidCredentialsError as error:
            raise InvalidFieldError("current_password", "This is not your current password.") from error
        password_hash = await self._passwords.hash(new)

        def change(connection: Connection) -> BrowserSession | None:
            _confirm_unchanged(connection, row)
            if caller.kind in ("bearer", "api-token"):
                store_password(connection, caller.user.id, password_hash, keep_token=caller.token_id)
                return None
            store_password(connection, caller.user.id, password_hash)
            return self.open_session(connection, caller.user, device, remember=caller.parent_id is not None)

        return await self._db.write(change)

    def open_session(
        self, connection: Connection, user: User, device: Device, remember: bool
    ) -> BrowserSession:
        remembered = self._tokens.issue(connection, user.id, "remember", device) if remember else None
        session = self._tokens.issue(
            connection, user.id, "session", device, remembered.id if remembered else None
        )
        return BrowserSession(user, session, remembered)

    async def _verified(self, typed: str, password: str, device: Device, or_email: bool) -> Row:
        name, password = name_key(typed), password[:TYPED_CHARACTERS]
        buckets = [
            ("sign-in", network_of(device.address), _FROM_ONE_ADDRESS),
            ("sign-in-name", name, _ON_ONE_ACCOUNT),
        ]
        for bucket in buckets:
            await self._limiter.take(*bucket)
        row = await self._db.read(_find, name, or_email)
        is_right = await self._passwords.verify(row.password_hash if row else None, password)
        if not row or not is_right or row.is_banned:
            raise InvalidCredentialsError
        for bucket in buckets:
            await self._limiter.refund(*bucket)
        return row


def network_of(address: str) -> str:
    """Who counts as one client. With IPv6, anyone has a whole /64 of addresses."""
    return str(ipaddress.ip_network((address, 64), strict=False)) if ":" in address else address


def _find(connection: Connection, name: str, or_email: bool) -> Row | None:
    rows = connection.all(BY_NAME, name=name)
    if not rows and or_email:
        rows = connection.all(_BY_EMAIL, name=name)
    return rows[0] if len(rows) == 1 else None


def _confirm_unchanged(connection: Connection, row: Row) -> None:
    """The password may have been changed, or the user banned, while we were hashing."""
    lock_users(connection, (row.id,))
    if connection.scalar(_CURRENT_HASH, user_id=row.id) != row.password_hash:
        raise InvalidCredentialsError
