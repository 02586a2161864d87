"""Storing a saved page's images with it, so that it outlives its site."""

import asyncio

from leafpost.domain.clock import Clock
from leafpost.domain.errors import NotFoundError, RemoteError
from leafpost.domain.limits import MIB
from leafpost.features.library.files import attach_files, detach_files, kept_hashes
from leafpost.features.library.images import ImageProxy
from leafpost.formats.html.stored import image_addresses
from leafpost.formats.pages.prepare import Draft
from leafpost.formats.urls import origin_of
from leafpost.infra.db import Connection, Database
from leafpost.infra.fetch import FetchError
from leafpost.infra.media import File, store_file
from leafpost.infra.tasks import in_lanes

MOST_IMAGES, MOST_BYTES = 300, 100 * MIB
_AT_ONCE = 4


class ImageKeeping:
    def __init__(self, db: Database, images: ImageProxy, clock: Clock) -> None:
        self._db = db
        self._images = images
        self._clock = clock

    async def keep(self, user_id: int, link_id: int, draft: Draft) -> bool:
        """Whether that is all: an image whose site is only down for now is worth another try."""
        in_text = await asyncio.to_thread(image_addresses, draft.item.content)
        addresses = dict.fromkeys([draft.item.image_url or "", *in_text])
        urls = [url for url in addresses if url.startswith("http")][:MOST_IMAGES]
        had = await self._db.read(kept_hashes, user_id, urls)
        room, is_complete = MOST_BYTES, True

        def reuse(connection: Connection) -> None:
            detach_files(connection, link_id, but_urls=[*urls, draft.item.url or ""])
            attach_files(connection, user_id, link_id, had)

        def store(connection: Connection, url: str, file: File) -> None:
            attach_files(connection, user_id, link_id, {url: store_file(connection, file, self._clock())})

        async def fetch(url: str) -> None:
            nonlocal room, is_complete
            try:
                if room > 0:
                    file = await self._images.fetch(url)
                    room -= len(file.data)
                    await self._db.write_bulk(store, url, file)
            except (RemoteError, NotFoundError) as error:
                is_complete &= not (isinstance(error, FetchError) and may_pass(error))

        await self._db.write_bulk(reuse)
        missing = [url for url in urls if url not in had]
        await in_lanes(missing, fetch, lane_of=origin_of, per_lane=2, slots=asyncio.Semaphore(_AT_ONCE))
        return is_complete


def may_pass(error: FetchError) -> bool:
    """Whether the same request could work later."""
    if error.status:
        return error.status >= 500 or error.status in (408, 429)
    return not error.is_permanent and error.reason not in ("too-large", "redirects", "blocked")
