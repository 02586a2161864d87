"""Texts and files are stored under their hash, so each can be read back and compared with it."""

from typing import Any

from sqlalchemy import Select, select

from leafpost.features.doctor.findings import FROM_A_BACKUP, Finding
from leafpost.formats.bodies import intact_json
from leafpost.infra.db import Connection, among
from leafpost.infra.db.chunks import in_chunks
from leafpost.infra.media import hash_of
from leafpost.schema.infra import media
from leafpost.schema.library import articles, bodies, link_files, links

_NAMED = 10

_SHOWING = (
    select(links.c.id)
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .where(among(articles.c.body_id, "keys"))
)
_HOLDING = select(link_files.c.link_id).where(among(link_files.c.file_hash, "keys"))


def damaged_texts(connection: Connection) -> list[Finding]:
    chunks = in_chunks(connection, select(*bodies.c["id", "hash", "packed"]), 200)
    damaged = [row.id for rows in chunks for row in rows if intact_json(row.hash, row.packed) is None]
    return _findings(connection, damaged, _SHOWING)


def damaged_files(connection: Connection) -> list[Finding]:
    chunks = in_chunks(connection, select(*media.c["hash", "data"]), 10)
    damaged = [row.hash for rows in chunks for row in rows if hash_of(row.data) != row.hash]
    return _findings(connection, damaged, _HOLDING)


def _findings(connection: Connection, damaged: list[Any], concerned: Select[int]) -> list[Finding]:
    """Articles go by their ids: their titles are their users' own business."""
    if not damaged:
        return []
    ids = sorted(set(connection.scalars(concerned, keys=damaged)))
    named = ", ".join(map(str, ids[:_NAMED])) + " and more" * (len(ids) > _NAMED)
    where = f", in the articles with the ids {named}" if ids else ""
    return [Finding(f"Damaged: {len(damaged):,}{where}.", f"Check the disk. {FROM_A_BACKUP}")]
