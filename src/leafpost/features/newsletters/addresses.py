"""The secret addresses that a user gives to newsletters."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import bindparam, insert, select, update

from leafpost.domain.clock import Clock, moment, optional_moment
from leafpost.domain.errors import ConflictError, NotFoundError
from leafpost.domain.names import clean_name
from leafpost.features.accounts.tokens import new_secret
from leafpost.infra.db import Connection, Database, Row, bound, lock_users
from leafpost.schema.accounts import users
from leafpost.schema.newsletters import newsletter_addresses as addresses

MOST_ADDRESSES = 200
# 80 bits, and short enough to type.
_LOCAL_PART_CHARACTERS = 16

_IS_LIVE = addresses.c.revoked_at.is_(None)
_IS_OWN = (addresses.c.user_id == bindparam("owner_id")) & _IS_LIVE
OWN_ADDRESSES = select(addresses).where(_IS_OWN).order_by(addresses.c.id)
_INSERT = insert(addresses).values(bound("user_id", "name", "local_part", "created_at")).returning(addresses)
_CHANGE = update(addresses).where(_IS_OWN, addresses.c.id == bindparam("address_id"))
_RENAME = _CHANGE.values(bound("name")).returning(addresses)
_REVOKE = _CHANGE.values(bound("revoked_at"))
_NOTE_USE = _CHANGE.values(bound("last_used_at"))
_RECIPIENT = (
    select(addresses.c.user_id, addresses.c.id)
    .join_from(addresses, users)
    .where(addresses.c.local_part == bindparam("local_part"), _IS_LIVE, ~users.c.is_banned)
)


class NewsletterAddress(Struct):
    id: int
    name: str
    address: str
    created_at: datetime
    last_used_at: datetime | None


class Recipient(Struct, frozen=True):
    user_id: int
    address_id: int | None = None
    """None for mail from the user's own mailbox."""


class AddressNotFoundError(NotFoundError):
    code = "NEWSLETTER_ADDRESS_NOT_FOUND"
    message = "There is no such address."


class NoDomainError(ConflictError):
    code = "NEWSLETTER_DOMAIN_NOT_SET"
    message = "This server has no domain for newsletters. Its operator can set NEWSLETTER_DOMAIN."


class TooManyAddressesError(ConflictError):
    code = "TOO_MANY_NEWSLETTER_ADDRESSES"
    message = f"An account may have {MOST_ADDRESSES} addresses. Revoke one first."


class Addresses:
    def __init__(self, db: Database, domain: str, clock: Clock) -> None:
        self._db = db
        self.domain = domain.lower().rstrip(".")
        self._clock = clock

    async def of_user(self, user_id: int) -> list[NewsletterAddress]:
        """Without a domain they are kept, but are no addresses."""
        rows = await self._db.read(lambda connection: connection.all(OWN_ADDRESSES, owner_id=user_id))
        return [self._address(row) for row in rows if self.domain]

    async def create(self, user_id: int, name: str) -> NewsletterAddress:
        if not self.domain:
            raise NoDomainError
        local_part = new_secret().lower()[:_LOCAL_PART_CHARACTERS]
        return self._address(await self._db.write(add_address, user_id, name, local_part, self._clock()))

    async def rename(self, user_id: int, address_id: int, typed: str) -> NewsletterAddress:
        values = {"owner_id": user_id, "address_id": address_id, "name": clean_name(typed)}
        if row := await self._db.write(lambda connection: connection.first(_RENAME, **values)):
            return self._address(row)
        raise AddressNotFoundError

    async def revoke(self, user_id: int, address_id: int) -> None:
        values = {"owner_id": user_id, "address_id": address_id, "revoked_at": self._clock()}
        if not await self._db.write(lambda connection: connection.run(_REVOKE, **values)):
            raise AddressNotFoundError

    async def recipient(self, address: str) -> Recipient:
        """Whom mail to this address is for, in any case and with any `+tag`."""
        written, _, domain = address.lower().rpartition("@")
        local_part = written.partition("+")[0]
        if (
            domain.rstrip(".") == self.domain
            and local_part.isalnum()
            and (row := await self._db.read(lambda db: db.first(_RECIPIENT, local_part=local_part)))
        ):
            return Recipient(*row)
        raise AddressNotFoundError

    def _address(self, row: Row) -> NewsletterAddress:
        address = f"{row.local_part}@{self.domain}"
        return NewsletterAddress(
            row.id, row.name, address, moment(row.created_at), optional_moment(row.last_used_at)
        )


def add_address(connection: Connection, user_id: int, name: str, local_part: str, now: int) -> Row:
    lock_users(connection, (user_id,))
    if len(connection.all(OWN_ADDRESSES, owner_id=user_id)) >= MOST_ADDRESSES:
        raise TooManyAddressesError
    return connection.first(
        _INSERT, user_id=user_id, name=clean_name(name), local_part=local_part, created_at=now
    )


def note_use(connection: Connection, recipient: Recipient, now: int) -> None:
    """Raises if the address was revoked while the message was on its way."""
    if recipient.address_id and not connection.run(
        _NOTE_USE, owner_id=recipient.user_id, address_id=recipient.address_id, last_used_at=now
    ):
        raise AddressNotFoundError
