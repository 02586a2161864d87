"""Newsletter sign-ups: one row an address, with double opt-in if the form asks for it."""

from collections.abc import Sequence

import msgspec
from sqlalchemy import bindparam, delete, select, update

from leafpost.domain.clock import HOUR, WEEK, Clock
from leafpost.domain.errors import NotFoundError
from leafpost.features.accounts.tokens import new_secret
from leafpost.features.forms.list_files import ListFiles
from leafpost.features.forms.sending import ConfirmationMail, queue
from leafpost.features.forms.settings import Form
from leafpost.features.forms.storing import SubmissionStore
from leafpost.formats.addresses import email_address
from leafpost.infra.db import Connection, Database, Row, bound, upsert
from leafpost.infra.json import to_json
from leafpost.infra.outbox import Outbox
from leafpost.schema.forms import form_subscribers as subscribers

# A stranger can enter anyone's address, so these bound the mail that its owner can be sent.
_BETWEEN_CONFIRMATIONS, _MOST_CONFIRMATIONS = HOUR, 3
_UNCONFIRMED_KEPT_FOR = WEEK

_THIS = subscribers.c.id == bindparam("subscriber_id")
# The update changes nothing. It locks a known row, and returns it.
_ENTER = upsert(
    lambda insert: (
        insert(subscribers)
        .values(
            bound(
                "form", "email", "folded_email", "fields", "leaving_token", "confirming_token", "created_at"
            )
        )
        .on_conflict_do_update(index_elements=["form", "folded_email"], set_=bound("form"))
        .returning(subscribers)
    )
)
_JOIN = update(subscribers).where(_THIS, subscribers.c.joined_at.is_(None)).values(bound("joined_at"))
_NOTE_ASKING = (
    update(subscribers)
    .where(_THIS)
    .values(confirmations=subscribers.c.confirmations + 1, **bound("last_asked_at"))
)
_HAS_EXPIRED = subscribers.c.joined_at.is_(None) & (subscribers.c.last_asked_at < bindparam("asked_before"))
_CONFIRMING = select(subscribers).where(subscribers.c.confirming_token == bindparam("token"), ~_HAS_EXPIRED)
_FORGET = delete(subscribers).where(_HAS_EXPIRED)
_LEAVE = (
    delete(subscribers).where(subscribers.c.leaving_token == bindparam("token")).returning(subscribers.c.form)
)


class LinkExpiredError(NotFoundError):
    message = "This link is incomplete or has expired. Please sign up again."


class Subscribers:
    def __init__(
        self,
        db: Database,
        forms: Sequence[Form],
        store: SubmissionStore,
        outbox: Outbox,
        files: ListFiles,
        clock: Clock,
    ) -> None:
        self._db = db
        self._forms = {form.name: form for form in forms}
        self._store = store
        self._outbox = outbox
        self._files = files
        self._clock = clock

    async def sign_up(self, form: Form, fields: dict[str, str]) -> None:
        """The answer is the same for a known address, so that nobody can probe the list."""
        email = email_address(fields["email"]) or ""

        def enter(connection: Connection) -> None:
            row = connection.first(
                _ENTER,
                form=form.name,
                email=email,
                # Not casefold(): straße.example and strasse.example are two domains.
                folded_email=email.lower(),
                fields=to_json(fields | {"email": email}),
                leaving_token=new_secret(),
                confirming_token=new_secret(),
                created_at=self._clock(),
            )
            (self._ask if form.confirm else self._join)(connection, form, row)

        await self._db.write(enter)
        await self._files.bring_in_step(form.name)

    async def confirm(self, token: str) -> None:
        def confirm(connection: Connection) -> str:
            row = connection.first(
                _CONFIRMING, token=token, asked_before=self._clock() - _UNCONFIRMED_KEPT_FOR
            )
            if row is None or row.form not in self._forms:
                raise LinkExpiredError
            self._join(connection, self._forms[row.form], row)
            return str(row.form)

        await self._files.bring_in_step(await self._db.write(confirm))

    async def unsubscribe(self, token: str) -> None:
        """A second time is as good as the first."""
        if form_name := await self._db.write(lambda connection: connection.scalar(_LEAVE, token=token)):
            await self._files.bring_in_step(form_name)

    async def forget_unconfirmed(self) -> None:
        before = self._clock() - _UNCONFIRMED_KEPT_FOR
        await self._db.write_bulk(lambda connection: connection.run(_FORGET, asked_before=before))

    def _join(self, connection: Connection, form: Form, row: Row) -> None:
        if connection.run(_JOIN, subscriber_id=row.id, joined_at=self._clock()):
            self._store.store(connection, form, msgspec.json.decode(row.fields))

    def _ask(self, connection: Connection, form: Form, row: Row) -> None:
        now = self._clock()
        may_ask = (
            row.confirmations < _MOST_CONFIRMATIONS and row.last_asked_at <= now - _BETWEEN_CONFIRMATIONS
        )
        if row.joined_at is None and may_ask:
            connection.run(_NOTE_ASKING, subscriber_id=row.id, last_asked_at=now)
            queue(self._outbox, connection, form, ConfirmationMail(row.id, new_secret().lower()))
