"""The IMAP folders that a user has this server read."""

import re
from datetime import datetime

from msgspec import Struct, structs
from sqlalchemy import bindparam, delete, insert, select, update
from yarl import URL

from leafpost.domain.clock import Clock, optional_moment
from leafpost.domain.errors import ConflictError, InvalidFieldError, NotFoundError
from leafpost.domain.protocols import Packer
from leafpost.infra.db import Connection, Database, Row, bound, lock_users
from leafpost.infra.leases import RELEASED
from leafpost.infra.mail.imap import USUAL_PORTS, ImapFolder, Security
from leafpost.schema.newsletters import newsletter_mailboxes as mailboxes

MOST_MAILBOXES = 10
_FIELD_CHARACTERS = 500
_HOST = re.compile(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}|[0-9a-f]*:[0-9a-f:.]+", re.ASCII)

_OPTIONS = bound(*ImapFolder.__struct_fields__, "takes_lists_only", "uid_validity", "last_uid")
_IS_OWN = mailboxes.c.user_id == bindparam("user_id")
_IS_THIS = mailboxes.c.id == bindparam("mailbox_id")
OWN_MAILBOXES = select(mailboxes).where(_IS_OWN).order_by(mailboxes.c.id)
_ONE = OWN_MAILBOXES.where(_IS_THIS)
_INSERT = insert(mailboxes).values(_OPTIONS).values(bound("user_id")).returning(mailboxes.c.id)
# Taking the lease away ends a poll that is under way with the old settings.
_CHANGE = (
    update(mailboxes)
    .where(_IS_THIS)
    .values(_OPTIONS)
    .values(next_check_at=0, error_count=0, error=None, error_code=None, skipped=0, **RELEASED)
)
_SEAL = update(mailboxes).where(_IS_THIS).values(bound("password"))
_DELETE = delete(mailboxes).where(_IS_OWN, _IS_THIS)


class MailboxSettings(Struct):
    host: str
    port: int | None
    security: Security
    username: str
    folder: str
    takes_lists_only: bool

    def place(self) -> ImapFolder:
        """Raises if a value is not valid."""
        folder = _one_line(self.folder.strip() or "INBOX", "folder")
        return ImapFolder(
            _host(self.host),
            self.port or USUAL_PORTS[self.security],
            self.security,
            _one_line(self.username.strip(), "username"),
            "INBOX" if folder.upper() == "INBOX" else folder,
        )


class Mailbox(Struct):
    id: int
    host: str
    port: int
    security: Security
    username: str
    folder: str
    takes_lists_only: bool
    has_password: bool
    is_checking: bool
    last_success_at: datetime | None
    error: str | None
    error_code: str | None
    skipped: int
    """Messages that were too large or could not be read. They are still in the mailbox."""


class MailboxNotFoundError(NotFoundError):
    code = "MAILBOX_NOT_FOUND"
    message = "There is no such mailbox."


class TooManyMailboxesError(ConflictError):
    code = "TOO_MANY_MAILBOXES"
    message = f"An account may have {MOST_MAILBOXES} mailboxes. Remove one first."


class Mailboxes:
    def __init__(self, db: Database, packer: Packer, clock: Clock) -> None:
        self._db = db
        self._packer = packer
        self._clock = clock

    async def of_user(self, user_id: int) -> list[Mailbox]:
        rows = await self._db.read(lambda connection: connection.all(OWN_MAILBOXES, user_id=user_id))
        return [self._mailbox(row) for row in rows]

    async def get(self, user_id: int, mailbox_id: int) -> Mailbox:
        return self._mailbox(await self._db.read(_load, user_id, mailbox_id))

    async def add(self, user_id: int, settings: MailboxSettings, password: str) -> Mailbox:
        def add(connection: Connection) -> Row:
            mailbox_id = add_mailbox(connection, user_id, settings)
            self._seal(connection, mailbox_id, password)
            return _load(connection, user_id, mailbox_id)

        return self._mailbox(await self._db.write(add))

    async def change(
        self, user_id: int, mailbox_id: int, settings: MailboxSettings, password: str
    ) -> Mailbox:
        """An empty password keeps the stored one, which is never sent to another server."""
        place = settings.place()

        def change(connection: Connection) -> Row:
            old = _load(connection, user_id, mailbox_id)
            if password:
                self._seal(connection, mailbox_id, password)
            elif old.password is None or (old.host, old.port) != (place.host, place.port):
                raise InvalidFieldError("password", "Enter the password for this server.")
            goes_on = (old.host, old.username, old.folder) == (place.host, place.username, place.folder)
            connection.run(
                _CHANGE,
                mailbox_id=mailbox_id,
                takes_lists_only=settings.takes_lists_only,
                uid_validity=old.uid_validity if goes_on else None,
                last_uid=old.last_uid if goes_on else 0,
                **structs.asdict(place),
            )
            return _load(connection, user_id, mailbox_id)

        return self._mailbox(await self._db.write(change))

    async def remove(self, user_id: int, mailbox_id: int) -> None:
        if not await self._db.write(lambda db: db.run(_DELETE, user_id=user_id, mailbox_id=mailbox_id)):
            raise MailboxNotFoundError

    def password_of(self, mailbox: Row) -> str:
        return self._packer.unpack(mailboxes.c.password, mailbox.id, mailbox.password).decode()

    def _seal(self, connection: Connection, mailbox_id: int, password: str) -> None:
        secret = _one_line(password, "password").encode()
        sealed = self._packer.pack(connection, mailboxes.c.password, mailbox_id, secret)
        connection.run(_SEAL, mailbox_id=mailbox_id, password=sealed)

    def _mailbox(self, row: Row) -> Mailbox:
        return Mailbox(
            *(row.id, row.host, row.port, row.security, row.username, row.folder),
            takes_lists_only=bool(row.takes_lists_only),
            has_password=row.password is not None,
            is_checking=row.lease_until >= self._clock(),
            last_success_at=optional_moment(row.succeeded_at),
            error=row.error,
            error_code=row.error_code,
            skipped=row.skipped,
        )


def add_mailbox(
    connection: Connection,
    user_id: int,
    settings: MailboxSettings,
    uid_validity: int | None = None,
    last_uid: int = 0,
) -> int:
    lock_users(connection, (user_id,))
    if len(connection.all(OWN_MAILBOXES, user_id=user_id)) >= MOST_MAILBOXES:
        raise TooManyMailboxesError
    mailbox_id: int = connection.scalar(
        _INSERT,
        user_id=user_id,
        takes_lists_only=settings.takes_lists_only,
        uid_validity=uid_validity,
        last_uid=last_uid,
        **structs.asdict(settings.place()),
    )
    return mailbox_id


def place_of(mailbox: Row) -> ImapFolder:
    return ImapFolder(mailbox.host, mailbox.port, mailbox.security, mailbox.username, mailbox.folder)


def _load(connection: Connection, user_id: int, mailbox_id: int) -> Row:
    if row := connection.first(_ONE, user_id=user_id, mailbox_id=mailbox_id):
        return row
    raise MailboxNotFoundError


def _one_line(typed: str, field: str) -> str:
    """A line break would end the IMAP command, and begin another."""
    if not 1 <= len(typed) <= _FIELD_CHARACTERS or re.search(r"[\x00-\x1f\x7f]", typed):
        raise InvalidFieldError(
            field, f"The {field} must be one line of 1 to {_FIELD_CHARACTERS} characters."
        )
    return typed


def _host(typed: str) -> str:
    try:
        host = URL.build(host=_one_line(typed.strip().strip("[]").rstrip("."), "host")).raw_host or ""
    except ValueError:
        host = ""
    if not _HOST.fullmatch(host):
        raise InvalidFieldError("host", "Give the server's name alone, like imap.example.org.")
    return host
