"""Who may change whose role, ban or delete them."""

from sqlalchemy import bindparam, select, true

from leafpost.domain.errors import ConflictError, ForbiddenError
from leafpost.infra.db import Connection, lock_users
from leafpost.schema.accounts import users


class LastAdminError(ConflictError):
    code = "LAST_ADMIN"
    message = "This is the only administrator. Make someone else one first."


class OwnAccountError(ConflictError):
    code = "OWN_ACCOUNT"
    message = "You cannot ban or delete your own account. Ask another administrator."


class BeingDeletedError(ConflictError):
    code = "USER_BEING_DELETED"
    message = "This account is being deleted."


_ADMINS = select(users.c.id).where(users.c.is_admin == true(), ~users.c.is_banned)
_IS_BEING_DELETED = select(users.c.is_being_deleted).where(users.c.id == bindparam("user_id"))


def active_admins(connection: Connection) -> set[int]:
    return set(connection.scalars(_ADMINS))


def check_change(
    connection: Connection, user_id: int, by: int | None, *, locks_out: bool, demotes: bool = False
) -> None:
    """`by` is an administrator, or None for the operator, who can always make a new one."""
    # Or two administrators could remove each other at the same moment.
    lock_users(connection, {user_id, *active_admins(connection)})
    admins = active_admins(connection)
    if by is not None and by not in admins:
        raise ForbiddenError("You are no longer an administrator.")
    if locks_out and by == user_id:
        raise OwnAccountError
    if demotes and admins == {user_id}:
        raise LastAdminError


def check_not_being_deleted(connection: Connection, user_id: int) -> None:
    if connection.scalar(_IS_BEING_DELETED, user_id=user_id):
        raise BeingDeletedError
