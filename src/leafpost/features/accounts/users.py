"""Accounts: making them, their profile, and the operator's powers over them."""

import uuid
from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import bindparam, delete, insert, select, update

from leafpost.domain.clock import Clock, moment
from leafpost.domain.errors import ConflictError, InvalidFieldError, NotFoundError
from leafpost.domain.events import UserChanged, UserView
from leafpost.domain.names import clean_name, folded
from leafpost.domain.protocols import Publisher
from leafpost.features.accounts.standing import active_admins, check_change, check_not_being_deleted
from leafpost.features.accounts.tokens import revoke_all, revoke_sessions
from leafpost.formats.addresses import email_address
from leafpost.infra.crypto import Passwords
from leafpost.infra.db import Connection, Database, DuplicateError, Row
from leafpost.schema.accounts import setup_links, users

DigestFrequency = Literal["never", "daily", "weekly", "monthly"]

_USERNAME_CHARACTERS = 64
_PASSWORD_CHARACTERS = range(8, 1025)
_EMAIL_CHARACTERS = 254
# Longer than any name or password, and short enough to normalise: that can take quadratic time.
TYPED_CHARACTERS = 4_096


class Account(Struct):
    id: int
    public_id: str
    username: str
    email: str | None
    digest_frequency: DigestFrequency
    is_admin: bool
    is_banned: bool
    created_at: datetime


class NewAccount(Struct):
    username: str
    password_hash: str
    email: str | None
    is_admin: bool


class UsernameTakenError(ConflictError):
    code = "USERNAME_TAKEN"
    message = "There is already an account with this name."


class UserNotFoundError(NotFoundError):
    code = "USER_NOT_FOUND"
    message = "There is no account with this name."


def check_password(password: str, field: str = "password") -> str:
    if len(password) not in _PASSWORD_CHARACTERS:
        low, high = _PASSWORD_CHARACTERS[0], _PASSWORD_CHARACTERS[-1]
        raise InvalidFieldError(field, f"A password must have {low} to {high} characters.")
    return password


def name_key(typed: str) -> str:
    """What an account is looked up by, from any text at all."""
    storable = typed[:TYPED_CHARACTERS].replace("\0", "\ufffd").encode(errors="replace").decode()
    return folded(" ".join(storable.split()))


def clean_email(typed: str | None) -> str | None:
    email = (typed or "").strip()
    if email and not email_address(email):
        raise InvalidFieldError(
            "email", f"Give a valid e-mail address of at most {_EMAIL_CHARACTERS} characters."
        )
    return email or None


_BY_ID = select(users).where(users.c.id == bindparam("user_id"))
BY_NAME = select(users).where(users.c.folded_name == bindparam("name"))


class Users:
    def __init__(self, db: Database, passwords: Passwords, publisher: Publisher, clock: Clock) -> None:
        self._db = db
        self._passwords = passwords
        self._publisher = publisher
        self._clock = clock

    async def add(
        self, username: str, password: str, *, email: str | None = None, is_admin: bool = False
    ) -> Account:
        return await self._db.write(self.insert, await self.prepare(username, password, email, is_admin))

    async def prepare(self, username: str, password: str, email: str | None, is_admin: bool) -> NewAccount:
        username = clean_name(username[:TYPED_CHARACTERS], "username", _USERNAME_CHARACTERS)
        email = clean_email(email)
        return NewAccount(username, await self._passwords.hash(check_password(password)), email, is_admin)

    def insert(self, connection: Connection, new: NewAccount) -> Account:
        # Whichever way the first account comes, the printed links end with it.
        connection.run(delete(setup_links))
        statement = insert(users).values(
            public_id=str(uuid.uuid4()),
            username=new.username,
            folded_name=name_key(new.username),
            password_hash=new.password_hash,
            is_admin=new.is_admin,
            revision=1,
            created_at=self._clock(),
            **_email_columns(new.email),
        )
        try:
            (row,) = connection.all(statement.returning(users))
        except DuplicateError as error:
            raise UsernameTakenError(fields={"username": UsernameTakenError.message}) from error
        self._publisher.publish(connection, row.id, UserChanged(view_of(row)))
        return _account(row)

    async def get(self, user_id: int) -> Account:
        return _account(await self._db.read(lambda connection: connection.first(_BY_ID, user_id=user_id)))

    async def named(self, username: str) -> Account:
        name = name_key(username)
        return _account(await self._db.read(lambda connection: connection.first(BY_NAME, name=name)))

    async def has_email(self, email: str) -> bool:
        query = select(users.c.id).where(users.c.folded_email == folded(email.strip())).limit(1)
        return await self._db.scan(lambda connection: connection.scalar(query)) is not None

    async def set_profile(self, user_id: int, email: str | None, frequency: DigestFrequency) -> Account:
        email = clean_email(email)
        if email is None and frequency != "never":
            raise InvalidFieldError("email", "An e-mail address is needed for anything but “never”.")
        change = (
            update(users)
            .where(users.c.id == user_id)
            .values(digest_frequency=frequency, **_email_columns(email))
        )
        return _account(await self._db.write(lambda connection: connection.first(change.returning(users))))

    async def reset_password(self, user_id: int, password: str) -> None:
        """The operator's way back into a lost account, so app passwords and API tokens end too."""
        password_hash = await self._passwords.hash(check_password(password))

        def reset(connection: Connection) -> None:
            store_password(connection, user_id, password_hash)
            revoke_all(connection, user_id)

        await self._db.write(reset)

    async def set_banned(self, user_id: int, is_banned: bool) -> None:
        await self.set_standing(user_id, is_banned=is_banned)

    async def set_standing(
        self,
        user_id: int,
        *,
        is_admin: bool | None = None,
        is_banned: bool | None = None,
        by: int | None = None,
    ) -> None:
        """None leaves a thing as it is. `by` is the administrator who asks, unless the operator does."""

        def change(connection: Connection) -> None:
            check_change(connection, user_id, by, locks_out=bool(is_banned), demotes=is_admin is False)
            check_not_being_deleted(connection, user_id)
            self._store_standing(connection, user_id, is_admin=is_admin, is_banned=is_banned)

        await self._db.write(change)

    async def has_admin(self) -> bool:
        return bool(await self._db.read(active_admins))

    def mark_for_deletion(self, connection: Connection, user_id: int, by: int | None) -> None:
        check_change(connection, user_id, by, locks_out=True)
        self._store_standing(connection, user_id, is_banned=True)
        connection.run(update(users).where(users.c.id == user_id).values(is_being_deleted=True))

    def _store_standing(self, connection: Connection, user_id: int, **flags: bool | None) -> None:
        if (before := connection.first(_BY_ID, user_id=user_id)) is None:
            raise UserNotFoundError
        changes = {name: flag for name, flag in flags.items() if flag not in (None, getattr(before, name))}
        if changes:
            change = (
                update(users).where(users.c.id == user_id).values(revision=before.revision + 1, **changes)
            )
            (row,) = connection.all(change.returning(users))
            self._publisher.publish(connection, user_id, UserChanged(view_of(row)))
        if flags["is_banned"]:
            revoke_all(connection, user_id)

    def remove(self, connection: Connection, user_id: int) -> None:
        if row := connection.first(delete(users).where(users.c.id == user_id).returning(users)):
            gone = UserView(user_id, row.public_id, "", False, "deleted", row.revision + 1)
            self._publisher.publish(connection, user_id, UserChanged(gone))


def store_password(
    connection: Connection, user_id: int, password_hash: str, keep_token: int | None = None
) -> None:
    connection.run(update(users).where(users.c.id == user_id).values(password_hash=password_hash))
    revoke_sessions(connection, user_id, but=keep_token)


def stop_digests(connection: Connection, user_id: int) -> None:
    connection.run(update(users).where(users.c.id == user_id).values(digest_frequency="never"))


def view_of(row: Row) -> UserView:
    return UserView(
        row.id,
        row.public_id,
        row.username,
        bool(row.is_admin),
        "banned" if row.is_banned else "active",
        row.revision,
    )


def _email_columns(email: str | None) -> dict[str, str | None]:
    return {"email": email, "folded_email": email and folded(email)}


def _account(row: Row | None) -> Account:
    if row is None:
        raise UserNotFoundError
    return Account(
        row.id,
        row.public_id,
        row.username,
        row.email,
        row.digest_frequency,
        bool(row.is_admin),
        bool(row.is_banned),
        moment(row.created_at),
    )
