"""Addresses, senders and mailboxes, into the full export and back. What the user has here stays."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import structs
from sqlalchemy import bindparam, insert, select

from leafpost.domain.clock import moment, optional_moment
from leafpost.domain.errors import ConflictError, InvalidError
from leafpost.features.newsletters.addresses import OWN_ADDRESSES, add_address
from leafpost.features.newsletters.mailboxes import OWN_MAILBOXES, MailboxSettings, add_mailbox, place_of
from leafpost.features.newsletters.senders import OWN_SENDERS
from leafpost.formats.archive.model import optional_seconds, seconds
from leafpost.formats.archive.newsletters import ArchivedAddress, ArchivedMailbox, ArchivedSender
from leafpost.infra.db import Connection, bound
from leafpost.schema.newsletters import newsletter_addresses as addresses
from leafpost.schema.newsletters import newsletter_senders as senders

_HOLDER = select(addresses.c.user_id).where(addresses.c.local_part == bindparam("local_part"))
_SENDER = select(senders.c.id).where(
    senders.c.user_id == bindparam("user_id"), senders.c.feed_url == bindparam("feed_url")
)
_ADD_SENDER = insert(senders).values(bound("user_id", *ArchivedSender.__struct_fields__))


def archived_addresses(connection: Connection, user_id: int) -> list[ArchivedAddress]:
    rows = connection.all(OWN_ADDRESSES, owner_id=user_id)
    return [ArchivedAddress(row.name, row.local_part, moment(row.created_at)) for row in rows]


def archived_senders(connection: Connection, user_id: int) -> list[ArchivedSender]:
    return [
        ArchivedSender(
            *(row.feed_url, row.name, row.address, moment(row.last_mail_at), row.list_id),
            *(row.unsubscribe_url, bool(row.is_one_click), row.unsubscribe_mailto),
            optional_moment(row.unsubscribed_at),
        )
        for row in sorted(connection.all(OWN_SENDERS, user_id=user_id), key=lambda row: row.feed_url)
    ]


def archived_mailboxes(connection: Connection, user_id: int) -> list[ArchivedMailbox]:
    return [
        ArchivedMailbox(
            *(row.host, row.port, row.security, row.username, row.folder),
            *(bool(row.takes_lists_only), row.uid_validity, row.last_uid),
        )
        for row in connection.all(OWN_MAILBOXES, user_id=user_id)
    ]


def restore_address(connection: Connection, user_id: int, address: ArchivedAddress) -> None:
    """One that the user has revoked since stays revoked."""
    holder = connection.scalar(_HOLDER, local_part=address.local_part)
    if holder is None:
        with _as_invalid():
            add_address(connection, user_id, address.name, address.local_part, seconds(address.created_at))
    elif holder != user_id:
        raise InvalidError("Another account on this server has this address.")


def restore_sender(connection: Connection, user_id: int, sender: ArchivedSender) -> None:
    if not connection.scalar(_SENDER, user_id=user_id, feed_url=sender.feed_url):
        times = {
            "last_mail_at": seconds(sender.last_mail_at),
            "unsubscribed_at": optional_seconds(sender.unsubscribed_at),
        }
        connection.run(_ADD_SENDER, user_id=user_id, **structs.asdict(sender) | times)


def restore_mailbox(connection: Connection, user_id: int, old: ArchivedMailbox) -> None:
    """Once it has its password again, it goes on where it was."""
    settings = MailboxSettings(
        old.host, old.port, old.security, old.username, old.folder, old.takes_lists_only
    )
    if settings.place() not in map(place_of, connection.all(OWN_MAILBOXES, user_id=user_id)):
        with _as_invalid():
            add_mailbox(connection, user_id, settings, old.uid_validity, old.last_uid)


@contextmanager
def _as_invalid() -> Iterator[None]:
    """A record past a limit is a line in the import's report, not the import's end."""
    try:
        yield
    except ConflictError as error:
        raise InvalidError(error.message) from error
