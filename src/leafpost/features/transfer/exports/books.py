"""Articles as an EPUB, with their images."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import closing

from leafpost.domain.clock import moment
from leafpost.domain.errors import NotFoundError, RemoteError
from leafpost.domain.limits import MIB
from leafpost.features.library.files import kept_file
from leafpost.features.library.images import ImageProxy
from leafpost.features.library.loading import load_full_articles
from leafpost.formats.epub.book import FOLDER, MEDIA_TYPE, Article, Book, write_chapter
from leafpost.formats.epub.pictures import fit_for_a_book, inline_image, picture_addresses
from leafpost.formats.zip_stream import ZipStream
from leafpost.infra.db import Connection, Database
from leafpost.infra.pool import Pool, WorkFailedError

_IMAGES_OF_AN_ARTICLE, _IMAGES_AT_ONCE = 300, 4
_IMAGE_BYTES = 200 * MIB
_SECONDS_FOR_AN_IMAGE, _SECONDS_FOR_FETCHING = 10, 120
_EMPTY = "<p>There are no articles here.</p>"


class BookWriter:
    """Writes one book. Once its room or its time for images is used up, the rest leave their descriptions."""

    def __init__(
        self, db: Database, images: ImageProxy, pool: Pool, user_id: int, title: str, now: int
    ) -> None:
        self._db = db
        self._images = images
        self._pool = pool
        self._user_id = user_id
        self._title = title
        self._book = Book(title, moment(now))
        self._places: dict[str, str | None] = {}
        self._room = _IMAGE_BYTES
        self._patience: float = _SECONDS_FOR_FETCHING

    async def write(self, link_ids: list[int]) -> AsyncGenerator[bytes]:
        with closing(ZipStream(has_long_members=False)) as stream:
            yield stream.add("mimetype", MEDIA_TYPE.encode(), compress=False)
            for link_id in link_ids:
                if loaded := await self._db.scan(_load, self._user_id, link_id):
                    article, addresses = loaded
                    new = [address for address in addresses if address not in self._places]
                    for start in range(0, len(new), _IMAGES_AT_ONCE):
                        yield await self._add_images(stream, new[start : start + _IMAGES_AT_ONCE])
                    yield await self._add_chapter(stream, article, addresses)
            if self._book.is_empty:
                yield await self._add_chapter(
                    stream, Article(self._title, None, None, None, "en", _EMPTY), []
                )
            for name, data in (await asyncio.to_thread(self._book.closing_files)).items():
                yield await asyncio.to_thread(stream.add, name, data)
            yield await asyncio.to_thread(stream.close)

    async def _add_chapter(self, stream: ZipStream, article: Article, addresses: list[str]) -> bytes:
        places = {address: place for address in addresses if (place := self._places[address])}
        chapter, page = await self._pool.run(write_chapter, article, places)
        for address in addresses:
            if address.startswith("data:"):
                del self._places[address]
        return await asyncio.to_thread(stream.add, FOLDER + self._book.add_chapter(chapter), page)

    async def _add_images(self, stream: ZipStream, addresses: list[str]) -> bytes:
        written = b""
        for address, image in zip(addresses, await asyncio.gather(*map(self._image, addresses)), strict=True):
            self._places[address] = place = image and self._book.add_image(image[0])
            if image:
                self._room -= len(image[1])
                written += await asyncio.to_thread(stream.add, f"{FOLDER}{place}", image[1], compress=False)
        return written

    async def _image(self, address: str) -> tuple[str, bytes] | None:
        if self._room <= 0:
            return None
        if address.startswith("data:"):
            data = inline_image(address)
        else:
            kept = await self._db.scan(kept_file, self._user_id, address)
            data = kept.data if kept else await self._fetch(address)
        try:
            return await self._pool.run(fit_for_a_book, data) if data else None
        except WorkFailedError:
            return None

    async def _fetch(self, address: str) -> bytes:
        if self._patience <= 0:
            return b""
        clock = asyncio.get_running_loop().time
        started = clock()
        try:
            async with asyncio.timeout(_SECONDS_FOR_AN_IMAGE):
                return (await self._images.fetch(address)).data
        except (RemoteError, NotFoundError, TimeoutError):
            return b""
        finally:
            self._patience -= (clock() - started) / _IMAGES_AT_ONCE


def _load(connection: Connection, user_id: int, link_id: int) -> tuple[Article, list[str]] | None:
    for found in load_full_articles(connection, user_id, [link_id]):
        article = Article(
            found.title, found.url, found.author, found.published_at, found.language, found.content
        )
        return article, picture_addresses(found.content)[:_IMAGES_OF_AN_ARTICLE]
    return None
