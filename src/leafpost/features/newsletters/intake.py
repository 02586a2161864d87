"""Storing a message, however it came."""

from sqlalchemy import bindparam, insert, select

from leafpost.domain.clock import Clock
from leafpost.domain.errors import ForbiddenError
from leafpost.features.feeds.local import LOCAL_SCHEME, LocalFeeds, is_left
from leafpost.features.newsletters.addresses import AddressNotFoundError, Recipient, note_use
from leafpost.features.newsletters.files import keep_files
from leafpost.features.newsletters.recognition import add_sender, known_sender, note_mail, note_refusal
from leafpost.formats.mail.model import Mail
from leafpost.infra.db import Connection, Database, bound, lock_users
from leafpost.infra.pool import Pool
from leafpost.schema.accounts import users
from leafpost.schema.newsletters import newsletter_receipts as receipts

_MAY_RECEIVE = select(users.c.id).where(users.c.id == bindparam("user_id"), ~users.c.is_banned)
_RECEIPT = select(receipts.c.user_id).where(
    receipts.c.user_id == bindparam("user_id"), receipts.c.fingerprint == bindparam("fingerprint")
)
_NOTE_RECEIPT = insert(receipts).values(bound("user_id", "fingerprint"))


class SenderLeftError(ForbiddenError):
    code = "NEWSLETTER_SENDER_LEFT"
    message = "The recipient has unsubscribed from this sender."


class MailIntake:
    def __init__(self, db: Database, pool: Pool, local_feeds: LocalFeeds, clock: Clock) -> None:
        self._db = db
        self._pool = pool
        self._local_feeds = local_feeds
        self._clock = clock

    async def read(self, raw: bytes) -> Mail:
        from leafpost.formats.mail.read import read_mail

        return await self._pool.run(read_mail, raw)

    async def store(self, recipient: Recipient, mail: Mail, *, is_backlog: bool = False) -> None:
        """When this returns the message is on disk, or its user has had it before."""
        if not await self._db.write_bulk(self._store, recipient, mail, is_backlog):
            raise SenderLeftError

    def _store(self, connection: Connection, recipient: Recipient, mail: Mail, is_backlog: bool) -> bool:
        user_id, now = recipient.user_id, self._clock()
        lock_users(connection, (user_id,))
        if not connection.scalar(_MAY_RECEIVE, user_id=user_id):
            raise AddressNotFoundError
        note_use(connection, recipient, now)
        if connection.scalar(_RECEIPT, user_id=user_id, fingerprint=mail.fingerprint):
            return True
        sender = known_sender(connection, user_id, mail)
        if sender and is_left(connection, user_id, sender.feed_url, now):
            note_refusal(connection, sender, now)
            return False
        sender = sender or add_sender(connection, user_id, mail, now)
        name, title = sender.feed_url.removeprefix(LOCAL_SCHEME), note_mail(connection, sender, mail, now)
        posted = self._local_feeds.post(connection, user_id, name, title, mail.article, is_backlog)
        keep_files(connection, user_id, posted, mail.files, now)
        connection.run(_NOTE_RECEIPT, user_id=user_id, fingerprint=mail.fingerprint)
        return True
