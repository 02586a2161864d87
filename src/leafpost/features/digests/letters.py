"""The record of letters: what each held and what became of it. The limits are counted here, for all nodes."""

from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, bindparam, delete, insert, select, update

from leafpost.domain.clock import DAY, HOUR, moment
from leafpost.features.accounts.tokens import new_secret
from leafpost.features.digests.choosing import Contents
from leafpost.features.digests.recipients import Recipient
from leafpost.infra.db import Connection, Row, bound
from leafpost.infra.outbox import Outbox, Status
from leafpost.schema.digests import digest_letters as letters
from leafpost.schema.infra import outbox

CHANNEL = "digest-mail"

Kind = Literal["digest", "sample", "confirmation"]
Unsent = Literal["empty", "dropped"]

_MOST, _WITHIN = 3, {"sample": HOUR, "confirmation": DAY}
_KEPT_FOR = 100 * DAY


class DigestDelivery(Struct):
    kind: Kind
    status: Literal[Status, Unsent]
    error: str | None
    created_at: datetime


_THIS = letters.c.id == bindparam("letter_id")
_THEIRS = letters.c.user_id == bindparam("user_id")
_INSERT = (
    insert(letters)
    .values(bound("user_id", "kind", "address", "contents", "message_key", "created_at"))
    .returning(letters.c.id)
)
_SET_OUTBOX_ID = update(letters).where(_THIS).values(bound("outbox_id"))
_SET_UNSENT = update(letters).where(_THIS).values(bound("unsent"))
_ONE = select(letters).where(_THIS)
_LATEST_FIRST = (
    select(letters, *outbox.c["status", "error"])
    .outerjoin_from(letters, outbox, outbox.c.id == letters.c.outbox_id)
    .where(_THEIRS)
    .order_by(letters.c.id.desc())
)
_LAST = _LATEST_FIRST.limit(1)
_DIGESTS = _LATEST_FIRST.where(letters.c.kind == "digest", letters.c.unsent.is_(None))
_IS_COUNTED: ColumnElement[bool] = (letters.c.kind == bindparam("kind")) & (
    letters.c.created_at > bindparam("after")
)
_OLDEST_COUNTED = (
    select(letters.c.created_at)
    .where(_IS_COUNTED, _THEIRS | (letters.c.address == bindparam("address")))
    .order_by(letters.c.created_at.desc())
    .offset(_MOST - 1)
    .limit(1)
)


def queue(
    connection: Connection, out: Outbox, recipient: Recipient, kind: Kind, contents: Contents, now: int
) -> None:
    letter_id = connection.scalar(
        _INSERT,
        user_id=recipient.id,
        kind=kind,
        address=recipient.address,
        contents=msgspec.json.encode(contents).decode(),
        message_key=new_secret(),
        created_at=now,
    )
    if kind == "digest" and not contents.ids:
        leave_unsent(connection, letter_id, "empty")
    else:
        outbox_id = out.add(connection, CHANNEL, "digests", b"%d" % letter_id)
        connection.run(_SET_OUTBOX_ID, letter_id=letter_id, outbox_id=outbox_id)


def leave_unsent(connection: Connection, letter_id: int, why: Unsent) -> None:
    connection.run(_SET_UNSENT, letter_id=letter_id, unsent=why)


def letter_of(connection: Connection, letter_id: int) -> Row | None:
    return connection.first(_ONE, letter_id=letter_id)


def contents_of(letter: Row) -> Contents:
    return msgspec.json.decode(letter.contents, type=Contents)


def earlier_digests(connection: Connection, user_id: int) -> list[Row]:
    """The latest first. Each has the outbox's `status`, or None once the outbox has forgotten sending it."""
    return connection.all(_DIGESTS, user_id=user_id)


def last_delivery(connection: Connection, user_id: int) -> DigestDelivery | None:
    row = connection.first(_LAST, user_id=user_id)
    if row is None:
        return None
    return DigestDelivery(row.kind, row.unsent or row.status or "sent", row.error, moment(row.created_at))


def seconds_to_wait(connection: Connection, recipient: Recipient, kind: Kind, now: int) -> int:
    """Until another may be sent. What other accounts had sent to the same address counts too."""
    after = now - _WITHIN[kind]
    oldest = connection.scalar(
        _OLDEST_COUNTED, user_id=recipient.id, address=recipient.address, kind=kind, after=after
    )
    return 0 if oldest is None else int(oldest - after)


def forget_old_letters(connection: Connection, now: int) -> None:
    connection.run(delete(letters).where(letters.c.created_at < now - _KEPT_FOR))
