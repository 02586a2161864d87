"""Writing highlights, in the caller's transaction."""

from typing import Any

from msgspec import Struct
from sqlalchemy import bindparam, func, insert, select, update

from leafpost.domain.errors import InvalidFieldError
from leafpost.domain.names import clean_color, clean_text
from leafpost.features.library.snapshots import pin
from leafpost.features.search.index import index_highlight
from leafpost.infra.db import Connection, Row, bound, lock_users
from leafpost.infra.json import to_json
from leafpost.schema.highlights import highlights
from leafpost.schema.library import links

DEFAULT_COLOR = "#ffeb3b"
TEXT_CHARACTERS = 20_000
_CONTEXT_CHARACTERS = 64

_WITH_QUOTE = select(highlights).where(
    highlights.c.link_id == bindparam("link_id"), highlights.c.quote == bindparam("quote")
)
_INSERT = (
    insert(highlights)
    .values(bound("user_id", "link_id", "quote", "prefix", "suffix", "note", "color", "ranges"))
    .values(bound("created_at", "updated_at"))
    .returning(highlights)
)
_COUNT = select(func.count()).where(highlights.c.link_id == links.c.id).scalar_subquery()
_RECOUNT = (
    update(links)
    .where(links.c.id == bindparam("link_id"))
    .values(highlight_count=_COUNT, **bound("updated_at"))
)


class NewHighlight(Struct):
    quote: str
    """Empty for a note on the whole article."""
    prefix: str = ""
    suffix: str = ""
    note: str = ""
    color: str | None = None
    ranges: list[dict[str, Any]] = []
    created_at: int | None = None
    updated_at: int | None = None


def add_highlight(
    connection: Connection, user_id: int, link_id: int, new: NewHighlight, now: int
) -> tuple[Row, bool]:
    """Also says whether it is new: the same passage again is not. The link must be the user's."""
    values = {
        "quote": clean_text(new.quote, "quote", TEXT_CHARACTERS).strip(),
        "prefix": clean_text(new.prefix[-_CONTEXT_CHARACTERS:], "prefix", _CONTEXT_CHARACTERS),
        "suffix": clean_text(new.suffix[:_CONTEXT_CHARACTERS], "suffix", _CONTEXT_CHARACTERS),
        "ranges": to_json(new.ranges) if new.ranges else None,
    }
    note = clean_text(new.note, "note", TEXT_CHARACTERS)
    color = clean_color(new.color or DEFAULT_COLOR)
    check_not_empty(values["quote"] or "", note, "quote")
    lock_users(connection, (user_id,))
    for row in connection.all(_WITH_QUOTE, link_id=link_id, quote=values["quote"]):
        if all(getattr(row, name) == value for name, value in values.items()) and (
            row.quote or row.note == note
        ):
            return row, False
    pin(connection, user_id, [link_id], now)
    created_at = new.created_at or now
    row = connection.first(
        _INSERT,
        user_id=user_id,
        link_id=link_id,
        note=note,
        color=color,
        created_at=created_at,
        updated_at=new.updated_at or created_at,
        **values,
    )
    assert row
    index_highlight(connection, row.id, row.quote, row.note)
    recount(connection, link_id, now)
    return row, True


def check_not_empty(quote: str, note: str, field: str) -> None:
    if not quote.strip() and not note.strip():
        raise InvalidFieldError(field, "A highlight needs a quote or a note.")


def recount(connection: Connection, link_id: int, now: int) -> None:
    connection.run(_RECOUNT, link_id=link_id, updated_at=now)
