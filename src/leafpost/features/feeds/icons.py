"""Favicons: fetched when a feed is first followed and then monthly, and served from our own copy."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

from sqlalchemy import bindparam, select, update

from leafpost.domain.clock import DAY, HOUR, Clock
from leafpost.domain.errors import InvalidError
from leafpost.domain.limits import ICON_BYTES, PAGE_BYTES
from leafpost.features.feeds.health import Health
from leafpost.features.feeds.listing import IS_OWN
from leafpost.features.feeds.sources import IS_FOLLOWED, lock_feeds
from leafpost.features.library.images import ACCEPT_IMAGES, ImageNotFoundError
from leafpost.formats.discovery import read_page
from leafpost.formats.images import image_type
from leafpost.formats.urls import origin_of
from leafpost.infra.cache import Cache
from leafpost.infra.db import Connection, Database, Row, among, bound
from leafpost.infra.fetch import Fetcher, FetchError
from leafpost.infra.media import File, load_file, store_file
from leafpost.infra.pool import Pool
from leafpost.infra.tasks import in_lanes
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.infra import media

_LOOK_AGAIN_AFTER = 30 * DAY
_AT_ONCE, _CONCURRENCY = 100, 8
_DECLARED_ICONS_TRIED = 3

_DUE = select(feeds.c.id).where(
    feeds.c.icon_due_at <= bindparam("now"), feeds.c.succeeded_at.is_not(None), IS_FOLLOWED
)
# Putting the date off serves as the lease.
_CLAIM = (
    update(feeds)
    .where(
        feeds.c.id.in_(
            _DUE.limit(_AT_ONCE).with_for_update(of=feeds, skip_locked=True, key_share=True).correlate(None)
        )
    )
    .values(bound("icon_due_at"))
    .returning(*feeds.c["id", "url", "site_url", "icon_url", "icon_hash"])
)
_PUT_OFF = update(feeds).where(among(feeds.c.id, "ids")).values(bound("icon_due_at"))
_SET = update(feeds).where(among(feeds.c.id, "ids")).values(bound("icon_hash"))
_HASH_OF = (
    select(feeds.c.icon_hash)
    .join_from(subscriptions, feeds)
    .where(subscriptions.c.id == bindparam("subscription_id"), IS_OWN)
)
_OF_USER = (
    select(subscriptions.c.id, media.c.content_type, media.c.data)
    .select_from(subscriptions.join(feeds).join(media))
    .where(IS_OWN)
    .order_by(subscriptions.c.id)
)


class Icons:
    def __init__(self, db: Database, fetcher: Fetcher, pool: Pool, health: Health, clock: Clock) -> None:
        self._db = db
        self._fetcher = fetcher
        self._pool = pool
        self._health = health
        self._clock = clock
        self._files: Cache[str, File | None] = Cache(size=256, ttl=HOUR)

    async def of_subscription(self, user_id: int, subscription_id: int) -> File:
        digest = await self._db.read(
            lambda connection: connection.scalar(_HASH_OF, user_id=user_id, subscription_id=subscription_id)
        )
        return await self.by_hash(digest)

    async def of_user(self, user_id: int) -> dict[int, File]:
        """By subscription id."""
        rows = await self._db.scan(lambda connection: connection.all(_OF_USER, user_id=user_id))
        return {row.id: File(row.content_type, row.data) for row in rows}

    async def by_hash(self, digest: str) -> File:
        async def load() -> File | None:
            return await self._db.read(load_file, digest)

        file = await self._files.get_or_load(digest, load) if digest else None
        if file is None:
            raise ImageNotFoundError
        return file

    async def fetch_due(self) -> None:
        while due := await self._db.write_bulk(self._claim):
            await self._fetch_for(due)

    def close(self) -> None:
        self._files.close()

    def _claim(self, connection: Connection) -> list[Row]:
        now = self._clock()
        return connection.all(_CLAIM, now=now, icon_due_at=now + HOUR)

    async def _fetch_for(self, due: list[Row]) -> None:
        sites: dict[tuple[str | None, str], list[Row]] = {}
        for feed in due:
            site_url = feed.site_url if feed.site_url not in (None, feed.url) else origin_of(feed.url) + "/"
            sites.setdefault((feed.icon_url, site_url), []).append(feed)

        async def fetch(site: tuple[str | None, str]) -> None:
            if file := await self._find(*site):
                await self._db.write_bulk(self._store, sites[site], file)

        slots = asyncio.Semaphore(_CONCURRENCY)
        await in_lanes(sites, fetch, lane_of=lambda site: origin_of(site[1]), per_lane=1, slots=slots)
        await self._db.write_bulk(self._put_off, [feed.id for feed in due])

    def _put_off(self, connection: Connection, feed_ids: list[int]) -> None:
        lock_feeds(connection, feed_ids)
        connection.run(_PUT_OFF, ids=feed_ids, icon_due_at=self._clock() + _LOOK_AGAIN_AFTER)

    def _store(self, connection: Connection, of_feeds: list[Row], file: File) -> None:
        digest = store_file(connection, file, self._clock())
        if changed := [feed.id for feed in of_feeds if feed.icon_hash != digest]:
            lock_feeds(connection, changed)
            connection.run(_SET, ids=changed, icon_hash=digest)
            self._health.tell_followers(connection, changed)

    async def _find(self, own_icon: str | None, site_url: str) -> File | None:
        async for url in self._addresses(own_icon, site_url):
            with suppress(FetchError):
                body = (await self._fetcher.get(url, limit=ICON_BYTES, accept=ACCEPT_IMAGES)).body
                if (content_type := image_type(body)) not in (None, "image/svg+xml"):
                    return File(str(content_type), body)
        return None

    async def _addresses(self, own_icon: str | None, site_url: str) -> AsyncIterator[str]:
        if own_icon:
            yield own_icon
        with suppress(FetchError, InvalidError):
            page = await self._fetcher.get(site_url, limit=PAGE_BYTES, accept="text/html")
            links = await self._pool.run(
                partial(read_page, page.body, url=page.url, content_type=page.content_type)
            )
            for url in links.icons[:_DECLARED_ICONS_TRIED]:
                yield url
        yield origin_of(site_url) + "/favicon.ico"
