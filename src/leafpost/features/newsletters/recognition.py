"""Which of a user's senders a message is from."""

from urllib.parse import quote

from sqlalchemy import bindparam, func, insert, or_, select, update

from leafpost.domain.errors import ForbiddenError
from leafpost.domain.limits import NAME_CHARACTERS
from leafpost.features.feeds.local import LOCAL_SCHEME
from leafpost.formats.mail.model import Mail
from leafpost.formats.text import one_line
from leafpost.infra.db import Connection, Row, bound
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.newsletters import newsletter_senders as senders

FEED_PREFIX = LOCAL_SCHEME + "newsletters/"
MOST_SENDERS = 2_000
_SLUG_CHARACTERS = 170

_IS_OWN = senders.c.user_id == bindparam("user_id")
_ALIKE = (
    select(senders)
    .where(_IS_OWN, or_(*(senders.c[name] == bindparam(name) for name in ("list_id", "address", "feed_url"))))
    .order_by(senders.c.id)
)
_FOLLOWED = (
    select(func.count())
    .select_from(subscriptions.join(feeds))
    .where(
        subscriptions.c.user_id == bindparam("user_id"),
        subscriptions.c.removed_at.is_(None),
        feeds.c.is_local,
    )
)
_INSERT = (
    insert(senders)
    .values(bound("user_id", "feed_url", "name", "address", "list_id", "last_mail_at"))
    .returning(senders)
)
_CHANGE = update(senders).where(senders.c.id == bindparam("sender_id"))
_NOTE_MAIL = _CHANGE.values(bound("name", "list_id", "last_mail_at"))
_NOTE_WAY_OUT = _CHANGE.values(bound("unsubscribe_url", "is_one_click", "unsubscribe_mailto")).values(
    unsubscribed_at=None
)
_NOTE_REFUSAL = _CHANGE.values(bound("last_mail_at")).values(refused=senders.c.refused + 1)


class TooManySendersError(ForbiddenError):
    code = "TOO_MANY_NEWSLETTER_SENDERS"
    message = f"An account may follow {MOST_SENDERS:,} senders."


def known_sender(connection: Connection, user_id: int, mail: Mail) -> Row | None:
    """A list is one sender whoever writes to it, and one address may send several lists.

    Confirmations come without a List-Id, and some services make a new one for each issue.
    """
    url = _feed_url(mail)
    alike = connection.all(
        _ALIKE, user_id=user_id, list_id=mail.list_id, address=mail.sender_address, feed_url=url
    )
    same_address = [row for row in alike if row.address == mail.sender_address]
    surest_first = [
        *(row for row in alike if mail.list_id and row.list_id == mail.list_id),
        *(row for row in same_address if row.name == _name(mail)),
        *(row for row in same_address if not (row.list_id and mail.list_id)),
        *(row for row in alike if row.feed_url == url),
    ]
    return surest_first[0] if surest_first else None


def add_sender(connection: Connection, user_id: int, mail: Mail, now: int) -> Row:
    """The limit keeps spam to a leaked address from making feeds without end."""
    if connection.scalar(_FOLLOWED, user_id=user_id) >= MOST_SENDERS:
        raise TooManySendersError
    return connection.first(
        _INSERT,
        user_id=user_id,
        feed_url=_feed_url(mail),
        name=_name(mail),
        address=mail.sender_address,
        list_id=mail.list_id,
        last_mail_at=now,
    )


def note_mail(connection: Connection, sender: Row, mail: Mail, now: int) -> str:
    """Returns the sender's name, which guests on its list and its own notices leave as it is."""
    list_id = sender.list_id or mail.list_id
    renames = mail.sender_name and (mail.sender_address, mail.list_id) == (sender.address, list_id)
    name = _name(mail) if renames else sender.name
    connection.run(_NOTE_MAIL, sender_id=sender.id, name=name, list_id=list_id, last_mail_at=now)
    if way := mail.unsubscribe:
        connection.run(
            _NOTE_WAY_OUT,
            sender_id=sender.id,
            unsubscribe_url=way.url,
            is_one_click=way.is_one_click,
            unsubscribe_mailto=way.mailto,
        )
    return name


def note_refusal(connection: Connection, sender: Row, now: int) -> None:
    connection.run(_NOTE_REFUSAL, sender_id=sender.id, last_mail_at=now)


def _name(mail: Mail) -> str:
    return one_line(mail.sender_name or mail.sender_address or mail.list_id or "?", NAME_CHARACTERS)


def _feed_url(mail: Mail) -> str:
    return FEED_PREFIX + quote(mail.list_id or mail.sender_address or "unknown", safe="@+")[:_SLUG_CHARACTERS]
