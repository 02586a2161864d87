"""Making, changing and removing highlights."""

from sqlalchemy import bindparam, delete, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import NotFoundError
from leafpost.domain.names import clean_color, clean_text
from leafpost.domain.protocols import Publisher
from leafpost.features.highlights.storing import (
    TEXT_CHARACTERS,
    NewHighlight,
    add_highlight,
    check_not_empty,
    recount,
)
from leafpost.features.library.announcing import announce_article
from leafpost.features.library.loading import check_link, highlight_of
from leafpost.features.library.values import Highlight
from leafpost.features.search.index import index_highlight, remove_highlights_from_index
from leafpost.infra.db import Connection, Database, Row, Statement, lock_users
from leafpost.schema.highlights import highlights

_THIS = (highlights.c.id == bindparam("highlight_id")) & (highlights.c.user_id == bindparam("owner_id"))
_DELETE = delete(highlights).where(_THIS).returning(highlights)


class HighlightNotFoundError(NotFoundError):
    code = "HIGHLIGHT_NOT_FOUND"
    message = "There is no such highlight."


class Highlights:
    def __init__(self, db: Database, publisher: Publisher, clock: Clock) -> None:
        self._db = db
        self._publisher = publisher
        self._clock = clock

    async def add(self, user_id: int, link_id: int, new: NewHighlight) -> Highlight:
        def add(connection: Connection) -> Row:
            lock_users(connection, (user_id,))
            check_link(connection, user_id, link_id)
            row, _ = add_highlight(connection, user_id, link_id, new, self._clock())
            announce_article(connection, self._publisher, user_id, link_id)
            return row

        return highlight_of(await self._db.write(add))

    async def edit(self, user_id: int, highlight_id: int, note: str | None, color: str | None) -> Highlight:
        values: dict[str, str | int] = {"updated_at": self._clock()}
        if note is not None:
            values["note"] = clean_text(note, "note", TEXT_CHARACTERS)
        if color is not None:
            values["color"] = clean_color(color)

        def edit(connection: Connection) -> Row:
            row = self._change(
                connection,
                update(highlights).where(_THIS).values(values).returning(highlights),
                user_id,
                highlight_id,
            )
            check_not_empty(row.quote, row.note, "note")
            index_highlight(connection, row.id, row.quote, row.note)
            return row

        return highlight_of(await self._db.write(edit))

    async def remove(self, user_id: int, highlight_id: int) -> Highlight:
        return highlight_of(await self._db.write(self._change, _DELETE, user_id, highlight_id))

    def _change(self, connection: Connection, statement: Statement, user_id: int, highlight_id: int) -> Row:
        lock_users(connection, (user_id,))
        row = connection.first(statement, owner_id=user_id, highlight_id=highlight_id)
        if row is None:
            raise HighlightNotFoundError
        remove_highlights_from_index(connection, [row.id])
        recount(connection, row.link_id, self._clock())
        announce_article(connection, self._publisher, user_id, row.link_id)
        return row
