"""The outbox's sender. A letter is written as it leaves, so one that is no longer wanted never does."""

from leafpost.features.digests.letters import Unsent, contents_of, leave_unsent, letter_of
from leafpost.features.digests.recipients import Recipient, recipient_of
from leafpost.features.digests.writing import Writer
from leafpost.features.library.loading import load_articles
from leafpost.infra.db import Connection, Database, Row
from leafpost.infra.mail.account import SmtpAccount
from leafpost.infra.mail.letter import Letter
from leafpost.infra.mail.mailer import Mailer
from leafpost.infra.outbox import DestinationDownError


class DigestMail:
    def __init__(self, db: Database, mailer: Mailer, account: SmtpAccount | None, writer: Writer) -> None:
        self._db = db
        self._mailer = mailer
        self._account = account
        self._writer = writer

    async def send(self, payload: bytes) -> None:
        if self._account is None:
            raise DestinationDownError("The server's settings no longer have an [smtp] account.")
        written = await self._db.scan(self._write, int(payload))
        if isinstance(written, Letter):
            await self._mailer.send(self._account, written)
        else:
            await self._db.write(leave_unsent, int(payload), written)

    def _write(self, connection: Connection, letter_id: int) -> Letter | Unsent:
        letter = letter_of(connection, letter_id)
        to = letter and recipient_of(connection, letter.user_id)
        if letter is None or to is None or not _is_wanted(letter, to):
            return "dropped"
        if letter.kind == "confirmation":
            return self._writer.confirmation(letter, to)
        contents = contents_of(letter)
        unread = [
            article for article in load_articles(connection, to.id, contents.ids) if not article.is_read
        ]
        if letter.kind == "digest" and not unread:
            return "empty"
        return self._writer.digest(letter, to, contents, unread)


def _is_wanted(letter: Row, to: Recipient) -> bool:
    if to.is_banned or to.address != letter.address:
        return False
    if letter.kind == "confirmation":
        return not to.is_confirmed
    return to.is_confirmed and (letter.kind == "sample" or to.wants_digests)
