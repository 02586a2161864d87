"""Each newsletter's subscribers as a JSON Lines file, for other programs. The database is the truth."""

import asyncio
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from sqlalchemy import bindparam, func, select

from leafpost.domain.clock import moment
from leafpost.features.forms.sending import UNSUBSCRIBE_PATH
from leafpost.features.forms.settings import Form
from leafpost.infra.db import Connection, Database, Row
from leafpost.infra.files import locked
from leafpost.schema.forms import form_subscribers as subscribers

log = logging.getLogger(__name__)

_HAVE_JOINED = (subscribers.c.form == bindparam("form")) & subscribers.c.joined_at.is_not(None)
_CHECKSUM = func.coalesce(func.sum(subscribers.c.id + subscribers.c.joined_at), 0)
_SUMMARY = select(func.count(), _CHECKSUM).where(_HAVE_JOINED)
JOINED_AFTER = (
    select(subscribers).where(_HAVE_JOINED, subscribers.c.id > bindparam("after")).order_by(subscribers.c.id)
)


class _Written(NamedTuple):
    """Enough to tell whether the list has only grown since."""

    subscribers: int = 0
    checksum: int = 0
    last_id: int = 0
    size: int = -1


class ListFiles:
    def __init__(self, db: Database, forms: Sequence[Form], folder: Path, base_url: str) -> None:
        self._db = db
        self._folder = folder
        self._base_url = base_url
        self._written = {form.name: _Written() for form in forms if form.type == "newsletter"}
        self._turn = asyncio.Lock()

    def unsubscribe_url(self, subscriber: Row) -> str:
        return f"{self._base_url}{UNSUBSCRIBE_PATH}?token={subscriber.leaving_token}"

    async def bring_all_in_step(self) -> None:
        for name in self._written:
            await self.bring_in_step(name)

    async def bring_in_step(self, name: str) -> None:
        """A failure loses nothing, so it is only logged: the next call writes the whole file."""
        async with self._turn:
            if name in self._written:
                old, self._written[name] = self._written[name], _Written()
                try:
                    self._written[name] = await self._db.scan(self._write_alone, name, old)
                except OSError as error:
                    log.error(
                        "a subscriber file was not written", extra={"form": name, "error": error.strerror}
                    )

    def _write_alone(self, connection: Connection, name: str, old: _Written) -> _Written:
        """Processes that share the folder would else append the same lines, or put back an older list."""
        with locked(self._folder):
            return self._write(connection, name, old)

    def _write(self, connection: Connection, name: str, old: _Written) -> _Written:
        path = self._folder / f"newsletter-{name}.jsonl"
        is_untouched = path.exists() and path.stat().st_size == old.size
        rows = connection.all(JOINED_AFTER, form=name, after=old.last_id) if is_untouched else []
        has_only_grown = is_untouched and _with(old, rows)[:2] == tuple(
            connection.all(_SUMMARY, form=name)[0]
        )
        if not has_only_grown:
            old, rows = _Written(), connection.all(JOINED_AFTER, form=name, after=0)
        target = path if has_only_grown else path.with_suffix(".partial")
        with open(
            target, "ab" if has_only_grown else "wb", opener=lambda file, flags: os.open(file, flags, 0o600)
        ) as file:
            added = file.write(b"".join(map(self._line, rows)))
        target.replace(path)
        # Counted, not measured, so that what another process has appended meanwhile is noticed.
        return _with(old, rows)._replace(size=(old.size if has_only_grown else 0) + added)

    def _line(self, row: Row) -> bytes:
        line = {
            "email": row.email,
            "created_at": moment(row.joined_at),
            "unsubscribe_url": self.unsubscribe_url(row),
        }
        return msgspec.json.encode(line) + b"\n"


def _with(old: _Written, rows: list[Row]) -> _Written:
    checksum = old.checksum + sum(row.id + row.joined_at for row in rows)
    return _Written(old.subscribers + len(rows), checksum, rows[-1].id if rows else old.last_id)
