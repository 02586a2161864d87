"""The rows of a user's destinations."""

from sqlalchemy import bindparam, delete, func, insert, select, update

from leafpost.domain.errors import InvalidError
from leafpost.domain.limits import NOTICE_DESTINATIONS
from leafpost.domain.protocols import Packer
from leafpost.features.notifications.values import Audience, DestinationNotFoundError, Kind, Target
from leafpost.infra.db import Connection, Row, bound, lock_users
from leafpost.infra.fetch.address import Address
from leafpost.schema.notifications import destinations, notices

_OWN = destinations.c.user_id == bindparam("user_id")
_THIS = destinations.c.id == bindparam("destination_id")
_OF_USER = select(destinations).where(_OWN).order_by(destinations.c.id)
_ONE = _OF_USER.where(_THIS)
_NEWEST_NOTICE = select(func.max(notices.c.id)).where(notices.c.user_id == bindparam("user_id"))
_INSERT = (
    insert(destinations)
    .values(bound("user_id", "kind", "name", "host", "token_id", "endpoint_hash", "created_at"))
    .returning(destinations.c.id)
)
_RENAME = update(destinations).where(_THIS).values(bound("name"))
_SET_TARGET = (
    update(destinations)
    .where(_THIS)
    .values(held_until=0, failed_at=None, error=None, error_code=None)
    .values(bound("sealed", "host", "language", "origin"))
)
_BEGIN = update(destinations).where(_THIS, destinations.c.sealed.is_(None)).values(bound("told_up_to"))
_REMOVE = delete(destinations).where(_THIS, _OWN)


class TooManyDestinationsError(InvalidError):
    code = "TOO_MANY_DESTINATIONS"
    message = f"You have {NOTICE_DESTINATIONS} destinations, which is the limit. Remove one first."


def destinations_of(connection: Connection, user_id: int) -> list[Row]:
    return connection.all(_OF_USER, user_id=user_id)


def own_destination(connection: Connection, user_id: int, destination_id: int) -> Row:
    row = connection.first(_ONE, user_id=user_id, destination_id=destination_id)
    if row is None:
        raise DestinationNotFoundError
    return row


def add_destination(
    connection: Connection,
    user_id: int,
    kind: Kind,
    name: str,
    now: int,
    *,
    host: str = "",
    token_id: int | None = None,
    endpoint_hash: bytes | None = None,
) -> int:
    """It is told nothing until it has a target."""
    lock_users(connection, [user_id])
    if len(destinations_of(connection, user_id)) >= NOTICE_DESTINATIONS:
        raise TooManyDestinationsError
    browser = {"token_id": token_id, "endpoint_hash": endpoint_hash}
    return int(
        connection.scalar(
            _INSERT, user_id=user_id, kind=kind, name=name, host=host, created_at=now, **browser
        )
    )


def set_target(
    connection: Connection,
    packer: Packer,
    user_id: int,
    destination_id: int,
    target: Target,
    audience: Audience,
) -> None:
    """A destination hears only of what arrives after it gets its first."""
    connection.run(
        _BEGIN,
        destination_id=destination_id,
        told_up_to=connection.scalar(_NEWEST_NOTICE, user_id=user_id) or 0,
    )
    connection.run(
        _SET_TARGET,
        destination_id=destination_id,
        sealed=target.sealed(connection, packer, destination_id),
        host=Address.parse(target.url).authority,
        language=audience.language,
        origin=audience.origin,
    )


def rename_destination(connection: Connection, destination_id: int, name: str) -> None:
    connection.run(_RENAME, destination_id=destination_id, name=name)


def remove_destination(connection: Connection, user_id: int, destination_id: int) -> None:
    if not connection.run(_REMOVE, user_id=user_id, destination_id=destination_id):
        raise DestinationNotFoundError
