"""Inline images are a link's files. They wait with the article while its feed is paused."""

from sqlalchemy import delete, exists, insert, select

from leafpost.features.feeds.local import Posted
from leafpost.features.library.delivery import Arrival
from leafpost.features.library.files import attach_files
from leafpost.formats.mail.model import InlineImage
from leafpost.infra.db import Connection, Database, DrivenJoin, among, bound
from leafpost.infra.media import File, store_file
from leafpost.schema.library import articles, links
from leafpost.schema.newsletters import newsletter_images as waiting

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


def keep_images(
    connection: Connection, user_id: int, posted: Posted, images: list[InlineImage], now: int
) -> None:
    # In one order for everyone, or two users who get the same images would deadlock.
    hashes = {
        image.url: store_file(connection, File(image.content_type, image.data), now)
        for image in sorted(images, key=lambda image: image.url)
    }
    if posted.link_id:
        attach_files(connection, user_id, posted.link_id, hashes)
    else:
        rows = [
            {"article_id": posted.article_id, "url": url, "file_hash": key} for url, key in hashes.items()
        ]
        connection.run_each(_WAIT, rows)


def attach_waiting_images(connection: Connection, arrival: Arrival) -> None:
    if arrival.is_backlog and (rows := connection.all(_OF_LINKS, ids=arrival.link_ids)):
        for row in rows:
            attach_files(connection, arrival.user_id, row.link_id, {row.url: row.file_hash})
        connection.run(_FORGET, ids=[row.article_id for row in rows])


async def forget_waiting_images(db: Database) -> None:
    """Of articles that were purged before they got a link."""
    await db.write_bulk(lambda connection: connection.run(_FORGET_PURGED))
