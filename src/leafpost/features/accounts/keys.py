"""App passwords and API tokens: named, shown once, and good until they are revoked."""

import hashlib
from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import bindparam, delete, select

from leafpost.domain.clock import moment, optional_moment
from leafpost.domain.errors import ConflictError, ForbiddenError, NotFoundError
from leafpost.domain.names import clean_name
from leafpost.features.accounts.tokens import Caller, Device, Tokens, new_secret
from leafpost.infra.db import Connection, Database, Row, lock_users
from leafpost.schema.accounts import tokens

KeyKind = Literal["app-password", "api-token"]

MOST_KEYS = 100

_IS_KEY = (tokens.c.user_id == bindparam("user_id")) & tokens.c.name.is_not(None)
_OF_USER = select(tokens).where(_IS_KEY).order_by(tokens.c.id)
_REVOKE = delete(tokens).where(_IS_KEY, tokens.c.id == bindparam("key_id"))


class Key(Struct):
    id: int
    kind: KeyKind
    name: str
    created_at: datetime
    last_used_at: datetime | None


class NewKey(Struct):
    key: Key
    secret: str


class KeyNotFoundError(NotFoundError):
    code = "KEY_NOT_FOUND"
    message = "There is no such app password or token."


class TooManyKeysError(ConflictError):
    code = "TOO_MANY_KEYS"
    message = f"An account may have {MOST_KEYS} app passwords and tokens. Revoke one first."


class Keys:
    def __init__(self, db: Database, issuer: Tokens) -> None:
        self._db = db
        self._issuer = issuer

    async def of_user(self, user_id: int) -> list[Key]:
        return [
            _key(row)
            for row in await self._db.read(lambda connection: connection.all(_OF_USER, user_id=user_id))
        ]

    async def create(self, caller: Caller, kind: KeyKind, typed: str, device: Device) -> NewKey:
        # Or revoking a leaked token would leave behind the ones that it had made.
        if caller.kind == "api-token":
            raise ForbiddenError("An API token cannot create keys. Sign in with your password.")
        user, name = caller.user, clean_name(typed)
        # An app password may have to be typed on an e-reader, so it needs no Shift key.
        secret = new_secret().lower() if kind == "app-password" else new_secret()

        def create(connection: Connection) -> NewKey:
            lock_users(connection, (user.id,))
            if len(connection.all(_OF_USER, user_id=user.id)) >= MOST_KEYS:
                raise TooManyKeysError
            issued = self._issuer.issue(connection, user.id, kind, device, secret=secret, name=name)
            if kind == "app-password":
                # Fever's key can be worked out only now. Phones capitalise a name as it is typed.
                for username in {user.username, user.username.lower(), user.username.capitalize()}:
                    digest = hashlib.md5(f"{username}:{secret}".encode(), usedforsecurity=False).hexdigest()
                    self._issuer.issue(connection, user.id, "fever", device, issued.id, secret=digest)
            return NewKey(_key(connection.all(_OF_USER, user_id=user.id)[-1]), secret)

        return await self._db.write(create)

    async def revoke(self, user_id: int, key_id: int) -> None:
        """Apps that signed in with it are signed out."""
        if not await self._db.write(
            lambda connection: connection.run(_REVOKE, user_id=user_id, key_id=key_id)
        ):
            raise KeyNotFoundError


def _key(row: Row) -> Key:
    return Key(row.id, row.kind, row.name, moment(row.created_at), optional_moment(row.last_used_at or None))
