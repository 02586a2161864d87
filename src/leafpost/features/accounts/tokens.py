"""Every kind of token: random, and stored hashed. A kind opens only its own API."""

import base64
import hashlib
import logging
import secrets
from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import bindparam, delete, insert, select, update

from leafpost.domain.clock import DAY, HOUR, MINUTE, Clock, moment
from leafpost.domain.errors import NotFoundError, UnavailableError
from leafpost.features.accounts.last_seen import store_last_seen
from leafpost.infra.batch import Batcher
from leafpost.infra.db import Connection, Database, Row, bound
from leafpost.infra.db.errors import VanishedError
from leafpost.schema.accounts import tokens, users

log = logging.getLogger(__name__)

Kind = Literal[
    "session",
    "remember",
    "bearer",
    "api-token",
    "app-password",
    "fever",
    "reader",
    "wallabag",
    "wallabag-refresh",
]

SECRET_CHARACTERS = 26
_SLIDES_BELOW = 0.9
# A remember-me token must outlast the session that it is there to reopen.
_REMEMBERED_LONGER = 60 * DAY
_USER_AGENT_CHARACTERS = 300
_KEPT_FOR_ONE_APP = 20
WALLABAG_SECONDS = HOUR
_UNTIL_REVOKED = 100 * 365 * DAY
# These do not slide. Capy Reader keeps its token in place of the password, so that one must last.
_FIXED: dict[Kind, int] = {
    "wallabag": WALLABAG_SECONDS,
    **dict.fromkeys(("api-token", "app-password", "fever", "reader"), _UNTIL_REVOKED),
}


class User(Struct, frozen=True):
    id: int
    username: str
    email: str | None
    is_admin: bool


class Device(Struct, frozen=True):
    address: str
    user_agent: str


class Caller(Struct, frozen=True):
    """A user, and the token that proved it."""

    user: User
    token_id: int
    kind: Kind
    parent_id: int | None
    modules_stamp: int
    has_slid: bool = False

    @property
    def device_id(self) -> int:
        return self.parent_id or self.token_id


class Issued(Struct, frozen=True):
    id: int
    secret: str
    expires_at: int


class SignedInDevice(Struct):
    id: int
    kind: Literal["session", "remember", "bearer", "reader", "wallabag-refresh"]
    user_agent: str
    address: str
    created_at: datetime
    last_used_at: datetime
    is_current: bool


class SessionNotFoundError(NotFoundError):
    code = "SESSION_NOT_FOUND"
    message = "There is no such session."


def new_secret() -> str:
    return base64.b32encode(secrets.token_bytes(16)).decode().rstrip("=")


def hashed(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


_INSERT = (
    insert(tokens)
    .values(
        bound("user_id", "parent_id", "kind", "name", "hash", "user_agent", "address", "last_used_at"),
    )
    .values(created_at=bindparam("now"), expires_at=bindparam("expires_at"))
    .returning(tokens.c.id)
)
_PARENT = tokens.alias("parent")
_FIND = (
    select(*tokens.c["id", "user_id", "kind", "parent_id", "last_used_at", "expires_at"])
    .add_columns(users.c.username, users.c.email, users.c.is_admin, users.c.modules_stamp)
    .add_columns(_PARENT.c.parent_id.label("grandparent_id"))
    .join_from(tokens, users)
    .outerjoin(_PARENT, _PARENT.c.id == tokens.c.parent_id)
    .where(tokens.c.hash == bindparam("hash"), tokens.c.expires_at > bindparam("now"), ~users.c.is_banned)
)
_CHANGE = update(tokens).where(tokens.c.id == bindparam("token_id"))
_SLIDE = _CHANGE.values(bound("expires_at"))
_TOUCH = _CHANGE.values(bound("last_used_at"))
_REVOKE = delete(tokens).where(tokens.c.hash == bindparam("hash"))
_IS_LIVE = select(tokens.c.id).where(
    tokens.c.id == bindparam("token_id"), tokens.c.expires_at > bindparam("now")
)


class Tokens:
    def __init__(self, db: Database, idle_seconds: int, clock: Clock) -> None:
        self._db = db
        self.idle_seconds = idle_seconds
        self._clock = clock
        self._last_uses: Batcher[int, int] = Batcher(self._store_last_uses)
        self._last_seen: Batcher[int, int] = Batcher(lambda times: db.write_bulk(store_last_seen, times))

    def issue(
        self,
        connection: Connection,
        user_id: int,
        kind: Kind,
        device: Device,
        parent_id: int | None = None,
        *,
        secret: str | None = None,
        name: str | None = None,
    ) -> Issued:
        secret, now = secret or new_secret(), self._clock()
        expires_at = now + self._lifetime(kind)
        store_last_seen(connection, {user_id: now})
        token_id = connection.scalar(
            _INSERT,
            user_id=user_id,
            parent_id=parent_id,
            kind=kind,
            name=name,
            last_used_at=0 if name or kind == "fever" else now,
            hash=hashed(secret),
            user_agent=device.user_agent[:_USER_AGENT_CHARACTERS],
            address=device.address,
            now=now,
            expires_at=expires_at,
        )
        return Issued(token_id, secret, expires_at)

    async def identify(self, secret: str, *kinds: Kind) -> Caller | None:
        """Asks the database every time, so that a sign-out or a ban holds at once in every process."""
        now = self._clock()
        row = await self._db.read(_find, hashed(secret), now)
        if row is None or row.kind not in kinds:
            return None
        if row.last_used_at < now - MINUTE:
            self._last_seen.add(row.user_id, now)
            # A wallabag token comes from a refresh token, and that may come from an app password.
            for token_id in filter(None, (row.id, row.parent_id, row.grandparent_id)):
                self._last_uses.add(token_id, now)
        is_due = row.kind not in _FIXED and row.expires_at - now <= self._lifetime(row.kind) * _SLIDES_BELOW
        user = User(row.user_id, row.username, row.email, bool(row.is_admin))
        has_slid = is_due and await self._slide(row, now)
        return Caller(user, row.id, row.kind, row.parent_id, row.modules_stamp, has_slid)

    async def is_live(self, caller: Caller) -> bool:
        now = self._clock()
        return bool(await self._db.read(lambda db: db.scalar(_IS_LIVE, token_id=caller.token_id, now=now)))

    async def reopen_session(self, remembered: str, device: Device) -> tuple[Caller | None, Issued | None]:
        parent = await self.identify(remembered, "remember")
        if parent is None:
            return None, None
        try:
            session = await self._db.write(self.issue, parent.user.id, "session", device, parent.token_id)
        except VanishedError:  # Signed out meanwhile.
            return None, None
        except UnavailableError:  # On a full disk, the token itself lets its user read.
            return parent, None
        return Caller(parent.user, session.id, "session", parent.token_id, parent.modules_stamp), session

    async def revoke(self, *presented: str | None) -> None:
        if hashes := [{"hash": hashed(secret)} for secret in presented if secret]:
            await self._db.write(lambda connection: connection.run_each(_REVOKE, hashes))

    async def revoke_everywhere(self, user_id: int) -> None:
        await self._db.write(revoke_sessions, user_id)

    async def revoke_device(self, user_id: int, device_id: int) -> None:
        statement = delete(tokens).where(
            tokens.c.user_id == user_id,
            tokens.c.id == device_id,
            tokens.c.name.is_(None),
            tokens.c.parent_id.is_(None),
        )
        if not await self._db.write(lambda connection: connection.run(statement)):
            raise SessionNotFoundError

    async def devices(self, caller: Caller) -> list[SignedInDevice]:
        query = (
            select(tokens)
            .where(tokens.c.user_id == caller.user.id, tokens.c.parent_id.is_(None), tokens.c.name.is_(None))
            .where(tokens.c.expires_at > self._clock())
            .order_by(tokens.c.last_used_at.desc(), tokens.c.id.desc())
        )
        return [
            SignedInDevice(
                row.id,
                row.kind,
                row.user_agent,
                row.address,
                moment(row.created_at),
                moment(row.last_used_at),
                row.id == caller.device_id,
            )
            for row in await self._db.read(lambda connection: connection.all(query))
        ]

    async def forget_expired(self) -> None:
        expired = delete(tokens).where(tokens.c.expires_at <= self._clock())
        await self._db.write_bulk(lambda connection: connection.run(expired))

    async def close(self) -> None:
        await self._last_uses.close()
        await self._last_seen.close()

    def _lifetime(self, kind: Kind) -> int:
        return _FIXED.get(kind) or self.idle_seconds + (_REMEMBERED_LONGER if kind == "remember" else 0)

    async def _slide(self, row: Row, now: int) -> bool:
        kinds: list[tuple[int | None, Kind]] = [
            (row.parent_id if row.kind == "session" else None, "remember"),
            (row.id, row.kind),
        ]
        rows = [{"token_id": key, "expires_at": now + self._lifetime(kind)} for key, kind in kinds if key]
        try:
            await self._db.write(lambda connection: connection.run_each(_SLIDE, rows))
        except UnavailableError as error:  # A full disk must not stop people from reading.
            log.warning("a session was not extended", extra={"error": error.message})
            return False
        return True

    async def _store_last_uses(self, uses: dict[int, int]) -> None:
        rows = [{"token_id": token_id, "last_used_at": at} for token_id, at in sorted(uses.items())]
        await self._db.write_bulk(lambda connection: connection.run_each(_TOUCH, rows))


def _find(connection: Connection, digest: bytes, now: int) -> Row | None:
    return connection.first(_FIND, hash=digest, now=now)


def revoke_sessions(connection: Connection, user_id: int, but: int | None = None) -> None:
    """All that the account's password opened. App passwords and API tokens are revoked one by one."""
    opened = (tokens.c.parent_id.is_(None), tokens.c.name.is_(None), tokens.c.id != (but or 0))
    connection.run(delete(tokens).where(tokens.c.user_id == user_id, *opened))


def revoke_all(connection: Connection, user_id: int) -> None:
    connection.run(delete(tokens).where(tokens.c.user_id == user_id))


def keep_latest(
    connection: Connection, user_id: int, kind: Kind, device: Device, parent_id: int | None
) -> None:
    """Some apps sign in at every start and never out, so only one app's latest few tokens are kept."""
    of_app = select(tokens.c.id).where(
        tokens.c.user_id == user_id,
        tokens.c.kind == kind,
        tokens.c.parent_id == parent_id,
        tokens.c.user_agent == device.user_agent[:_USER_AGENT_CHARACTERS],
    )
    stale = of_app.order_by(tokens.c.last_used_at.desc(), tokens.c.id.desc()).offset(_KEPT_FOR_ONE_APP)
    connection.run(delete(tokens).where(tokens.c.id.in_(stale.correlate(None))))
