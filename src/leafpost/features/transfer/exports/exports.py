"""The files that a user can take away. Each is streamed, in memory that does not grow with their texts."""

from collections.abc import AsyncGenerator
from typing import Literal

from msgspec import Struct
from sqlalchemy import bindparam, select

from leafpost.domain.clock import Clock, moment
from leafpost.features.library.images import ImageProxy
from leafpost.features.library.loading import label_names, load_articles
from leafpost.features.library.selection import of_listed_links, resolve
from leafpost.features.library.values import ArticleNotFoundError, Selection
from leafpost.features.transfer.exports.archive import write_archive
from leafpost.features.transfer.exports.books import BookWriter
from leafpost.formats.epub.book import MEDIA_TYPE
from leafpost.formats.exports.model import ImportedItem
from leafpost.formats.exports.writing import BOOKMARKS, CSV, ListFormat
from leafpost.infra.db import Connection, Database, among
from leafpost.infra.pool import Pool
from leafpost.schema.library import ARCHIVED, SAVED, articles, labels, links

Shelf = Literal["saved", "archived", "favorites"]

_ROWS_AT_ONCE = 500
_TITLES = {"saved": "Saved", "archived": "Archive", "favorites": "Favourites"}

_OWN = select(links.c.saved_at, links.c.id).where(links.c.user_id == bindparam("user_id"))
_SAVED_EVER = _OWN.where(SAVED).union_all(_OWN.where(ARCHIVED))
_ROWS = (
    select(*links.c["id", "saved_at", "archived_at", "is_favorite"], *articles.c["url", "title"])
    .join_from(links, articles, articles.c.id == links.c.shown_id)
    .where(among(links.c.id, "ids"), articles.c.url.is_not(None))
    .order_by(links.c.saved_at, links.c.id)
)
_LABEL_NAME = select(labels.c.name).where(labels.c.id == bindparam("label_id"))


class Download(Struct):
    name: str
    """A file name to suggest. It may hold any character."""
    media_type: str
    parts: AsyncGenerator[bytes]


class Exports:
    def __init__(self, db: Database, images: ImageProxy, pool: Pool, clock: Clock) -> None:
        self._db = db
        self._images = images
        self._pool = pool
        self._clock = clock

    async def full(self, user_id: int) -> Download:
        return Download(
            self._dated("zip"), "application/zip", write_archive(self._db, user_id, self._clock())
        )

    async def csv(self, user_id: int) -> Download:
        return Download(self._dated("csv"), "text/csv", await self._saved_as(CSV, user_id))

    async def bookmarks(self, user_id: int) -> Download:
        return Download(self._dated("html"), "text/html", await self._saved_as(BOOKMARKS, user_id))

    async def epub(
        self,
        user_id: int,
        *,
        article_id: int | None = None,
        label_id: int | None = None,
        shelf: Shelf | None = None,
    ) -> Download:
        """Of one article, or of a label, a shelf or both, oldest first. By default, of the queue."""
        if article_id:
            title, ids = await self._db.read(_one_article, user_id, article_id)
        else:
            selection = Selection(shelf or ("all" if label_id else "saved"), label_id=label_id)
            title, ids = await self._db.scan(_listed, user_id, selection)
        writer = BookWriter(self._db, self._images, self._pool, user_id, title, self._clock())
        return Download(f"{title[:80]}.epub", MEDIA_TYPE, writer.write(ids))

    def _dated(self, suffix: str) -> str:
        return f"leafpost-{moment(self._clock()):%Y-%m-%d}.{suffix}"

    async def _saved_as(self, form: ListFormat, user_id: int) -> AsyncGenerator[bytes]:
        ids = await self._db.scan(
            lambda connection: [row.id for row in sorted(connection.all(_SAVED_EVER, user_id=user_id))]
        )

        async def parts() -> AsyncGenerator[bytes]:
            yield form.head.encode()
            for start in range(0, len(ids), _ROWS_AT_ONCE):
                yield await self._db.scan(_rows, form, ids[start : start + _ROWS_AT_ONCE])
            yield form.foot.encode()

        return parts()


def _rows(connection: Connection, form: ListFormat, ids: list[int]) -> bytes:
    names = label_names(connection, ids)
    return form.rows(
        ImportedItem(
            row.url,
            row.title,
            names[row.id],
            row.saved_at,
            row.archived_at is not None,
            bool(row.is_favorite),
        )
        for row in connection.all(_ROWS, ids=ids)
    ).encode()


def _one_article(connection: Connection, user_id: int, link_id: int) -> tuple[str, list[int]]:
    found = load_articles(connection, user_id, [link_id])
    if not found:
        raise ArticleNotFoundError
    return found[0].title, [link_id]


def _listed(connection: Connection, user_id: int, selection: Selection) -> tuple[str, list[int]]:
    shape, parameters = resolve(connection, user_id, selection)
    query = select(shape.order[1]).where(of_listed_links(shape)).order_by(*shape.order)
    title = connection.scalar(_LABEL_NAME, **parameters) if selection.label_id else _TITLES[selection.filter]
    return title, connection.scalars(query, **parameters)
