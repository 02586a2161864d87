"""The outbox's sender for forms. A letter is written when it is sent, so it follows corrected settings."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam, select

from leafpost.domain.clock import Clock
from leafpost.features.accounts.tokens import new_secret
from leafpost.features.forms.letters import Letters
from leafpost.features.forms.settings import Form
from leafpost.infra.db import Connection, Database
from leafpost.infra.mail.mailer import Mailer
from leafpost.infra.outbox import Outbox, RefusedError
from leafpost.schema.forms import form_subscribers, submissions

CHANNEL = "form-mail"
CONFIRM_PATH, UNSUBSCRIBE_PATH = "/lists/confirm", "/lists/unsubscribe"

_SUBMISSION = select(submissions).where(submissions.c.id == bindparam("id"))
_WAITING = select(form_subscribers).where(
    form_subscribers.c.id == bindparam("id"), form_subscribers.c.joined_at.is_(None)
)


class SubmissionMail(Struct, tag=True):
    id: int


class ConfirmationMail(Struct, tag=True):
    id: int
    key: str


def queue(outbox: Outbox, connection: Connection, form: Form, mail: SubmissionMail | ConfirmationMail) -> int:
    """Each form has its own lane: its account may have changed by the time that the mail is sent."""
    return outbox.add(connection, CHANNEL, f"forms/{form.name}", msgspec.json.encode(mail))


class FormMail:
    def __init__(
        self, db: Database, forms: Sequence[Form], mailer: Mailer, base_url: str, clock: Clock
    ) -> None:
        self._db = db
        self._forms = {form.name: form for form in forms}
        self._mailer = mailer
        self._base_url = base_url
        self._clock = clock
        self._letters = Letters()

    async def send(self, payload: bytes) -> None:
        mail = msgspec.json.decode(payload, type=SubmissionMail | ConfirmationMail)
        query = _SUBMISSION if isinstance(mail, SubmissionMail) else _WAITING
        row = await self._db.read(lambda connection: connection.first(query, id=mail.id))
        if row is None:
            return  # Deleted, or confirmed, meanwhile.
        form = self._forms.get(row.form)
        if form is None:
            raise RefusedError(
                f"The settings no longer have a form named {row.form}. Put it back, and retry."
            )
        if isinstance(mail, SubmissionMail):
            letter = self._letters.submission(
                form, row.type, msgspec.json.decode(row.fields), row.message_key, row.created_at
            )
        else:
            url = f"{self._base_url}{CONFIRM_PATH}?token={row.confirming_token}"
            letter = self._letters.confirmation(form, row.email, url, mail.key, row.last_asked_at)
        await self._mailer.send(form.account, letter)

    async def send_test(self, form: Form) -> None:
        """Straight to the server, so that its answer is the caller's."""
        fields = {"message": f"This is a test of the form {form.name}. Its mail reaches you."}
        await self._mailer.send(
            form.account, self._letters.submission(form, "generic", fields, new_secret(), self._clock())
        )
