"""A message's images and attachments are its link's files. While its feed is paused, they wait."""

from sqlalchemy import delete, exists, insert, select

from leafpost.features.feeds.local import Posted
from leafpost.features.library.delivery import Arrival
from leafpost.features.library.files import attach_files
from leafpost.formats.mail.model import MailFile
from leafpost.infra.db import Connection, Database, DrivenJoin, among, bound
from leafpost.infra.media import File, store_file
from leafpost.schema.infra import media
from leafpost.schema.library import articles, links
from leafpost.schema.newsletters import newsletter_files as waiting

WAITING_FILES = (
    select(waiting, media.c.content_type).join_from(waiting, media).where(among(waiting.c.article_id, "ids"))
)
_WAIT = insert(waiting).values(bound("article_id", "url", "file_hash"))
_OF_LINKS = (
    select(waiting, links.c.id.label("link_id"))
    .select_from(DrivenJoin(links, waiting, waiting.c.article_id == links.c.article_id))
    .where(among(links.c.id, "ids"))
)
_FORGET = delete(waiting).where(among(waiting.c.article_id, "ids"))
_FORGET_PURGED = delete(waiting).where(
    exists().where(articles.c.id == waiting.c.article_id, articles.c.body_id.is_(None))
)


def keep_files(connection: Connection, user_id: int, posted: Posted, files: list[MailFile], now: int) -> None:
    # In one order for everyone, or two users who get the same files would deadlock.
    hashes = {
        file.url: store_file(connection, File(file.content_type, file.data), now)
        for file in sorted(files, key=lambda file: file.url)
    }
    if posted.link_id:
        attach_files(connection, user_id, posted.link_id, hashes)
    else:
        rows = [
            {"article_id": posted.article_id, "url": url, "file_hash": key} for url, key in hashes.items()
        ]
        connection.run_each(_WAIT, rows)


def attach_waiting_files(connection: Connection, arrival: Arrival) -> None:
    if arrival.is_backlog and (rows := connection.all(_OF_LINKS, ids=arrival.link_ids)):
        for row in rows:
            attach_files(connection, arrival.user_id, row.link_id, {row.url: row.file_hash})
        connection.run(_FORGET, ids=[row.article_id for row in rows])


async def forget_waiting_files(db: Database) -> None:
    """Of articles that were purged before they got a link."""
    await db.write_bulk(lambda connection: connection.run(_FORGET_PURGED))
