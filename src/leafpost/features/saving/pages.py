"""From an address to the article on that page."""

import asyncio
import hashlib
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from sqlalchemy import bindparam, delete, select

from leafpost.domain.clock import DAY, Clock
from leafpost.domain.limits import PAGE_BYTES
from leafpost.formats.bodies import pack_body, unpack_body
from leafpost.formats.pages.model import Page
from leafpost.formats.pages.read import read_document
from leafpost.formats.urls import normalize_url, origin_of, split_credentials
from leafpost.infra.db import Connection, Database, among, bound, upsert
from leafpost.infra.fetch import Credentials, PageFetcher
from leafpost.infra.json import to_json
from leafpost.infra.media import File, store_file
from leafpost.infra.pool import Pool
from leafpost.schema.saving import recent_pages

_REUSED_FOR = DAY

_RECENT = select(recent_pages.c.packed, recent_pages.c.file_hash).where(
    recent_pages.c.url_hash == bindparam("url_hash"), recent_pages.c.fetched_at > bindparam("since")
)
_KEPT = bound("fetched_at", "file_hash", "packed")
_REMEMBER = upsert(
    lambda insert: (
        insert(recent_pages)
        .values(**bound("url_hash"), **_KEPT)
        .on_conflict_do_update(index_elements=["url_hash"], set_=_KEPT)
    )
)
_OLD = select(recent_pages.c.url_hash).where(recent_pages.c.fetched_at <= bindparam("since")).limit(100)
_FORGET = delete(recent_pages).where(recent_pages.c.url_hash.in_(_OLD.correlate(None)))
_FORGET_THESE = delete(recent_pages).where(among(recent_pages.c.url_hash, "keys"))


class Fetched(Struct):
    page: Page
    file_hash: str | None
    """Of the PDF, in the media store."""


class Pages:
    def __init__(self, db: Database, fetcher: PageFetcher, pool: Pool, clock: Clock) -> None:
        self._db = db
        self._fetcher = fetcher
        self._pool = pool
        self._clock = clock

    async def get(
        self, url: str, *, is_fresh: bool, credentials: Credentials | None, selector: str | None
    ) -> Fetched:
        """What credentials or a selector got is one user's, and is not kept for others."""
        has_password = origin_of(url) and split_credentials(url)[0] != url
        is_shared = credentials is None and selector is None and not has_password
        key = _key(url)
        if is_shared and not is_fresh and (recent := await self._db.scan(self._recent, key)):
            return recent
        answer = await self._fetcher.get(url, limit=PAGE_BYTES, credentials=credentials)
        page = await self._pool.run(read_document, answer.body, answer.url, answer.content_type, selector)
        is_shared = is_shared and not _names_its_reader(page, url)
        if not is_shared and page.kind != "pdf":
            return Fetched(page, None)
        _, packed = await asyncio.to_thread(lambda: pack_body(to_json(page)))

        def keep(connection: Connection) -> Fetched:
            now = self._clock()
            digest = (
                store_file(connection, File("application/pdf", answer.body), now)
                if page.kind == "pdf"
                else None
            )
            if is_shared:
                connection.run(_REMEMBER, url_hash=key, fetched_at=now, file_hash=digest, packed=packed)
            return Fetched(page, digest)

        return await self._db.write_bulk(keep)

    async def forget_old(self) -> None:
        while await self._db.write_bulk(
            lambda connection: connection.run(_FORGET, since=self._clock() - _REUSED_FOR)
        ):
            pass

    def _recent(self, connection: Connection, key: str) -> Fetched | None:
        row = connection.first(_RECENT, url_hash=key, since=self._clock() - _REUSED_FOR)
        return (
            Fetched(msgspec.json.decode(unpack_body(row.packed), type=Page), row.file_hash) if row else None
        )


def forget_pages(connection: Connection, urls: list[str]) -> None:
    """They have changed, so the copies of the last day won't do."""
    connection.run(_FORGET_THESE, keys=[_key(url) for url in urls])


def _names_its_reader(page: Page, url: str) -> bool:
    """A newsletter's link identifies its reader by campaign parameters, and a page may repeat them."""
    kept = normalize_url(url)
    dropped = (pair for pair in urlsplit(url).query.split("&") if pair not in kept)
    return any(pair in page.content or pair in (page.image_url or "") for pair in dropped)


def _key(url: str) -> str:
    return hashlib.sha256(normalize_url(url).encode()).hexdigest()
