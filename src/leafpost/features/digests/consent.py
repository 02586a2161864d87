"""The links in the mail. With them an address's owner, who may have no account, says yes or no."""

import re
from typing import Literal

from yarl import URL

from leafpost.domain.clock import WEEK, Clock
from leafpost.domain.errors import NotFoundError
from leafpost.features.accounts.users import stop_digests
from leafpost.features.digests.letters import letter_of
from leafpost.features.digests.recipients import Recipient, recipient_of, store_state
from leafpost.infra.crypto import Signer
from leafpost.infra.db import Connection, Database, lock_users

Answer = Literal["confirm", "unsubscribe"]

PATHS: dict[Answer, str] = {"confirm": "/digests/confirm", "unsubscribe": "/digests/unsubscribe"}

_TOKEN = re.compile(r"([0-9]{1,18})\.(.+)")


class DigestLinkError(NotFoundError):
    code = "DIGEST_LINK_INVALID"
    message = "This link is incomplete, or no longer valid."


class Consent:
    def __init__(self, db: Database, signer: Signer, base_url: str, clock: Clock) -> None:
        self._db = db
        self._signer = signer
        self._base_url = base_url
        self._clock = clock

    def url(self, answer: Answer, key: int, recipient: Recipient) -> str:
        """`key` is the letter's id to confirm, and the user's to unsubscribe, which thus never expires."""
        token = f"{key}.{self._signer.sign(_signed(answer, key, recipient))}"
        return str(URL(self._base_url + PATHS[answer]).with_query(token=token, lang=recipient.language))

    async def check(self, answer: Answer, token: str) -> None:
        await self._db.read(self._recipient, answer, token)

    async def give(self, answer: Answer, token: str) -> int:
        """Returns the user's id."""
        return await self._db.write(self._give, answer, token)

    def _give(self, connection: Connection, answer: Answer, token: str) -> int:
        lock_users(connection, (self._recipient(connection, answer, token).id,))
        recipient = self._recipient(connection, answer, token)
        if answer == "confirm":
            store_state(connection, recipient.id, confirmed_address=recipient.address)
        else:
            stop_digests(connection, recipient.id)
            # Or the user could start them again, whatever the address's owner thinks.
            store_state(connection, recipient.id, confirmed_address=None, asked_address=None)
        return recipient.id

    def _recipient(self, connection: Connection, answer: Answer, token: str) -> Recipient:
        parts = _TOKEN.fullmatch(token)
        if parts is None:
            raise DigestLinkError
        key = user_id = int(parts[1])
        if answer == "confirm":
            letter = letter_of(connection, key)
            if letter is None or letter.created_at + WEEK < self._clock():
                raise DigestLinkError
            user_id = letter.user_id
        recipient = recipient_of(connection, user_id)
        if recipient is None or not self._signer.verify(_signed(answer, key, recipient), parts[2]):
            raise DigestLinkError
        return recipient


def _signed(answer: Answer, key: int, recipient: Recipient) -> str:
    """A link says nothing about any other address that the account comes to have."""
    return f"{answer} {key} {recipient.address}"
