"""Stored summaries, and the text that they are of."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import select

from leafpost.features.library.snapshots import shown_row
from leafpost.features.library.values import ArticleNotFoundError
from leafpost.formats.bodies import unpack_body
from leafpost.formats.html.stored import text_of
from leafpost.infra.db import Connection, among, bound, upsert
from leafpost.schema.summaries import summaries


class StoredSummary(NamedTuple):
    text: str
    model: str
    source_hash: str
    is_partial: bool
    is_cut_off: bool
    created_at: int


_VALUES = bound(*StoredSummary._fields)
_OF_LINKS = select(*summaries.c["link_id", *_VALUES]).where(among(summaries.c.link_id, "ids"))
_STORE = upsert(
    lambda insert: (
        insert(summaries)
        .values(bound("link_id") | _VALUES)
        .on_conflict_do_update(index_elements=["link_id"], set_=_VALUES)
    )
)


def store_summary(connection: Connection, link_id: int, summary: StoredSummary) -> None:
    connection.run(_STORE, link_id=link_id, **summary._asdict())


def summaries_of(connection: Connection, link_ids: Iterable[int]) -> dict[int, StoredSummary]:
    return {
        row.link_id: StoredSummary(
            row.text, row.model, row.source_hash, bool(row.is_partial), bool(row.is_cut_off), row.created_at
        )
        for row in connection.all(_OF_LINKS, ids=list(link_ids))
    }


def title_and_text(connection: Connection, user_id: int, link_id: int) -> tuple[str, str]:
    row = shown_row(connection, user_id, link_id)
    if row is None:
        raise ArticleNotFoundError
    return row.title, text_of(unpack_body(row.packed))
