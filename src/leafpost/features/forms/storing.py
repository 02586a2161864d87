"""Storing a submission with its mail, and its article if the form has an owner."""

from html import escape

from msgspec import structs
from sqlalchemy import bindparam, insert, update

from leafpost.domain.clock import Clock
from leafpost.features.accounts.tokens import new_secret
from leafpost.features.accounts.users import BY_NAME, name_key
from leafpost.features.feeds.local import LocalFeeds
from leafpost.features.forms.letters import subject_of
from leafpost.features.forms.sending import SubmissionMail, queue
from leafpost.features.forms.settings import Form
from leafpost.formats.articles import PreparedArticle, key_of, prepare_article
from leafpost.formats.feeds.model import Item
from leafpost.formats.text import one_line
from leafpost.infra.db import Connection, bound
from leafpost.infra.json import to_json
from leafpost.infra.outbox import Outbox
from leafpost.schema.forms import submissions

_INSERT = (
    insert(submissions)
    .values(bound("form", "type", "fields", "message_key", "created_at"))
    .returning(submissions.c.id)
)
_NOTE_MAIL = (
    update(submissions).where(submissions.c.id == bindparam("submission_id")).values(bound("outbox_id"))
)


class SubmissionStore:
    def __init__(self, outbox: Outbox, local_feeds: LocalFeeds, clock: Clock) -> None:
        self._outbox = outbox
        self._local_feeds = local_feeds
        self._clock = clock

    def store(self, connection: Connection, form: Form, fields: dict[str, str]) -> None:
        key, now = new_secret().lower(), self._clock()
        submission_id = connection.scalar(
            _INSERT, form=form.name, type=form.type, fields=to_json(fields), message_key=key, created_at=now
        )
        self.queue_mail(connection, form, submission_id)
        # The mail goes out whether or not the owner has an account yet.
        if owner := form.owner and connection.first(BY_NAME, name=name_key(form.owner)):
            article = _article(form, fields, key, now)
            self._local_feeds.post(connection, owner.id, f"forms/{form.name}", form.name, article)

    def queue_mail(self, connection: Connection, form: Form, submission_id: int) -> None:
        outbox_id = queue(self._outbox, connection, form, SubmissionMail(submission_id))
        connection.run(_NOTE_MAIL, submission_id=submission_id, outbox_id=outbox_id)


def _article(form: Form, fields: dict[str, str], key: str, now: int) -> PreparedArticle:
    def as_html(text: str) -> str:
        return escape(text, quote=False).replace("\n", "<br>")

    message = f'<p dir="auto">{as_html(fields["message"])}</p>' if "message" in fields else ""
    rows = "".join(
        f"<tr><th>{as_html(name)}</th><td>{as_html(value)}</td></tr>"
        for name, value in fields.items()
        if name != "message"
    )
    item = Item(
        guid=key,
        title=one_line(subject_of(form.name, form.type, fields), 300),
        author=one_line(fields.get("name") or fields.get("email", ""), 200) or None,
        published_at=now,
    )
    table = rows and f"<table><tbody>{rows}</tbody></table>"
    article = prepare_article(item, message + table, "", has_usable_guid=True)
    # The title would stand in for the missing address, and make one page of all messages that share it.
    return structs.replace(article, keys=structs.replace(article.keys, url=key_of(key.encode())))
