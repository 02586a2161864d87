"""What came in, and how its mail fared: for administrators and the command line."""

from collections.abc import AsyncIterator, Sequence
from datetime import datetime

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, bindparam, delete, func, select

from leafpost.domain.clock import moment
from leafpost.domain.errors import ConflictError, NotFoundError
from leafpost.features.forms.list_files import JOINED_AFTER, ListFiles
from leafpost.features.forms.settings import Form
from leafpost.features.forms.storing import SubmissionStore
from leafpost.formats.csv import BYTE_ORDER_MARK, csv_rows
from leafpost.formats.forms import USUAL_NAMES, FormType
from leafpost.infra.db import Connection, Database, Row
from leafpost.infra.outbox import Outbox, Status
from leafpost.schema.forms import form_subscribers, submissions
from leafpost.schema.infra import outbox

_EXPORTED_AT_ONCE = 500
# Visitors choose the names of fields. Past this many, the rest share one column.
_MOST_COLUMNS = 100
_FIRST_COLUMNS, _LAST_COLUMN = ("id", "form", "received_at", "delivery"), "other_fields"

_STATUS = func.coalesce(outbox.c.status, "sent")
_WITH_MAIL = submissions.outerjoin(outbox)
_LISTED = select(
    submissions,
    _STATUS.label("status"),
    func.coalesce(outbox.c.attempts, 0).label("attempts"),
    outbox.c.error,
    outbox.c.due_at,
).select_from(_WITH_MAIL)
_ONE = _LISTED.where(submissions.c.id == bindparam("id"))
_COUNTS = (
    select(submissions.c.form, outbox.c.status, func.count())
    .select_from(_WITH_MAIL)
    .group_by(submissions.c.form, outbox.c.status)
)
_SUBSCRIBERS = select(form_subscribers.c.form, func.count(form_subscribers.c.joined_at)).group_by(
    form_subscribers.c.form
)


class Submission(Struct):
    id: int
    form: str
    type: FormType
    fields: dict[str, str]
    created_at: datetime
    status: Status
    attempts: int
    error: str | None
    next_attempt_at: datetime | None


class FormCounts(Struct):
    sent: int = 0
    waiting: int = 0
    refused: int = 0
    subscribers: int = 0


class SubmissionNotFoundError(NotFoundError):
    code = "SUBMISSION_NOT_FOUND"
    message = "There is no such submission."


class Submissions:
    def __init__(
        self, db: Database, forms: Sequence[Form], store: SubmissionStore, mail: Outbox, files: ListFiles
    ) -> None:
        self._db = db
        self._forms = {form.name: form for form in forms}
        self._store = store
        self._outbox = mail
        self._files = files

    async def counts(self) -> dict[str, FormCounts]:
        """Of the forms in the settings, and of former ones that still have submissions."""

        def count(connection: Connection) -> dict[str, FormCounts]:
            counts = {name: FormCounts() for name in self._forms}
            for name, status, number in connection.all(_COUNTS):
                of_form = counts.setdefault(name, FormCounts())
                setattr(of_form, status or "sent", getattr(of_form, status or "sent") + number)
            for name, number in connection.all(_SUBSCRIBERS):
                counts.setdefault(name, FormCounts()).subscribers = number
            return counts

        return await self._db.scan(count)

    async def page(
        self, form: str | None, status: Status | None, before_id: int | None, limit: int
    ) -> list[Submission]:
        """Newest first."""
        conditions: list[ColumnElement[bool]] = []
        if form is not None:
            conditions.append(submissions.c.form == form.replace("\0", "?"))
        if status:
            conditions.append((_STATUS if status == "sent" else outbox.c.status) == status)
        if before_id:
            conditions.append(submissions.c.id < before_id)
        query = _LISTED.where(*conditions).order_by(submissions.c.id.desc()).limit(limit)
        return await self._db.scan(lambda connection: [_submission(row) for row in connection.all(query)])

    async def retry(self, submission_id: int) -> Submission:
        """Send its mail now, by the form's present settings. Mail that was sent is sent again."""

        def retry(connection: Connection) -> Submission:
            row = _found(connection, submission_id)
            if row.form not in self._forms:
                raise ConflictError(f"The settings no longer have a form named {row.form}.")
            if self._outbox.withdraw(connection, row.outbox_id):
                self._store.queue_mail(connection, self._forms[row.form], submission_id)
            return _submission(_found(connection, submission_id))

        return await self._db.write(retry)

    async def delete(self, submission_id: int) -> None:
        """Mail that has not left stays unsent."""

        def remove(connection: Connection) -> None:
            self._outbox.withdraw(connection, _found(connection, submission_id).outbox_id)
            connection.run(delete(submissions).where(submissions.c.id == submission_id))

        await self._db.write(remove)

    async def check_name(self, form: str | None) -> None:
        if form is not None and form not in self._forms and form not in (names := await self.counts()):
            raise NotFoundError(
                f"There is no form with this name. The forms are: {', '.join(names) or 'none'}."
            )

    async def as_csv(self, form: str | None) -> AsyncIterator[str]:
        names = await self._field_columns(form)
        yield BYTE_ORDER_MARK + csv_rows([[*_FIRST_COLUMNS, *names, _LAST_COLUMN]])
        async for page in self._pages(form):
            yield csv_rows(_cells(each, names) for each in page)

    async def subscribers_as_csv(self, form: str) -> AsyncIterator[str]:
        yield BYTE_ORDER_MARK + csv_rows([["email", "joined_at", "unsubscribe_url"]])
        some, after = JOINED_AFTER.limit(_EXPORTED_AT_ONCE), 0

        def load(connection: Connection, after: int) -> list[Row]:
            return connection.all(some, form=form, after=after)

        while rows := await self._db.scan(load, after):
            yield csv_rows(
                [row.email, _time(moment(row.joined_at)), self._files.unsubscribe_url(row)] for row in rows
            )
            after = rows[-1].id

    async def _field_columns(self, form: str | None) -> list[str]:
        """The usual fields first. No visitor's field can push those out, or pass for a column of ours."""
        usual = dict.fromkeys(USUAL_NAMES.values(), False)
        others: dict[str, None] = {}
        async for page in self._pages(form):
            for name in (name for each in page for name in each.fields):
                if name in usual:
                    usual[name] = True
                elif len(others) < _MOST_COLUMNS and name not in (*_FIRST_COLUMNS, _LAST_COLUMN):
                    others[name] = None
        return [*(name for name, is_used in usual.items() if is_used), *others]

    async def _pages(self, form: str | None) -> AsyncIterator[list[Submission]]:
        before_id = None
        while page := await self.page(form, None, before_id, _EXPORTED_AT_ONCE):
            yield page
            before_id = page[-1].id


def _found(connection: Connection, submission_id: int) -> Row:
    if row := connection.first(_ONE, id=submission_id):
        return row
    raise SubmissionNotFoundError


def _submission(row: Row) -> Submission:
    fields = msgspec.json.decode(row.fields)
    due = moment(row.due_at) if row.status == "waiting" else None
    return Submission(
        row.id, row.form, row.type, fields, moment(row.created_at), row.status, row.attempts, row.error, due
    )


def _cells(each: Submission, names: list[str]) -> list[str]:
    others = {name: value for name, value in each.fields.items() if name not in names}
    fields = [each.fields.get(name, "") for name in names]
    return [
        str(each.id),
        each.form,
        _time(each.created_at),
        each.status,
        *fields,
        msgspec.json.encode(others).decode() if others else "",
    ]


def _time(at: datetime) -> str:
    return f"{at:%Y-%m-%dT%H:%M:%SZ}"
