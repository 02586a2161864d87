"""Moving in from a Miniflux server: its feeds, and then each one's entries with their states."""

import asyncio
from functools import partial

from msgspec import Struct, structs
from sqlalchemy import bindparam, select

from leafpost.domain.clock import Clock
from leafpost.domain.protocols import Packer, Publisher
from leafpost.features.library.announcing import announce_marks
from leafpost.features.library.articles import KEY_COLUMNS
from leafpost.features.library.marks import Marks, store_marks
from leafpost.features.library.privacy import keep_private
from leafpost.features.library.restored import RestoredLink, restore_links
from leafpost.features.transfer.imports.miniflux_feeds import FeedLine, MinifluxFeeds
from leafpost.features.transfer.imports.miniflux_server import Login, MinifluxServer
from leafpost.features.transfer.imports.progress import Place, Progress
from leafpost.features.transfer.opml import MINIFLUX_IMPORT, count_feeds, limit_imports
from leafpost.formats.articles import Keys
from leafpost.formats.miniflux import LARGEST_ID, Entry, Feed, hash_of
from leafpost.formats.privacy import feed_has_secret
from leafpost.infra.db import Connection, Database
from leafpost.infra.fetch import Fetcher
from leafpost.infra.job_secrets import keep_secret, secret_of
from leafpost.infra.jobs import Job, Jobs, Run
from leafpost.infra.pool import Pool
from leafpost.infra.ratelimit import RateLimiter
from leafpost.schema.library import VISIBLE, articles, links

_STORED_AT_ONCE = 50
_MARKED_AT_ONCE = 500

_FROM_THE_FEED = (
    select(
        links.c.id,
        *articles.c["guid", "url"],
        *articles.c[KEY_COLUMNS],
    )
    .join_from(links, articles, articles.c.id == links.c.article_id)
    .where(links.c.subscription_id == bindparam("subscription_id"), VISIBLE, articles.c.feed_id.is_not(None))
)


class _Place(Place):
    feed_id: int = 0
    """The feeds before this one are done."""
    entry_id: int = 0
    unread: tuple[int, ...] = ()
    """The links that this feed itself brought, and that Miniflux has as unread."""


class _Listed(Struct):
    """What a subscription got from its feed."""

    by_link: dict[int, Keys]
    by_hash: dict[str, Keys]
    by_title: dict[tuple[int, int | None], Keys]
    """Those with neither guid nor address, by title and date."""

    def keys_of(self, entry: Entry) -> Keys:
        """Miniflux makes up the address, title or date that an item lacks."""
        own = entry.article.keys
        return (
            self.by_hash.get(entry.hash)
            or self.by_title.get((own.title, own.published_at))
            or self.by_title.get((own.title, None))
            or own
        )


class MinifluxImport:
    def __init__(
        self,
        db: Database,
        jobs: Jobs,
        feeds: MinifluxFeeds,
        fetcher: Fetcher,
        pool: Pool,
        packer: Packer,
        limiter: RateLimiter,
        publisher: Publisher,
        clock: Clock,
    ) -> None:
        self._db = db
        self._jobs = jobs
        self._feeds = feeds
        self._fetcher = fetcher
        self._pool = pool
        self._packer = packer
        self._limiter = limiter
        self._publisher = publisher
        self._clock = clock

    async def start(
        self, user_id: int, login: Login, fetcher: Fetcher | None = None
    ) -> tuple[Job, asyncio.Task[Job]]:
        """Gives the job as it is now, and as it ends. `fetcher` is for Miniflux's API alone."""
        await limit_imports(self._limiter, user_id)
        login = login.checked()
        server = MinifluxServer(login, fetcher or self._fetcher, self._pool)
        total = await server.size()

        def record(connection: Connection) -> Run:
            run = self._jobs.create(connection, user_id, MINIFLUX_IMPORT, None, total=total, is_listed=True)
            keep_secret(connection, self._packer, run.id, login)
            return run

        run = await self._db.write(record)
        return run.job, self._jobs.start(run, partial(self._pull, server))

    async def resume(self, run: Run) -> dict[str, int]:
        login = await secret_of(self._db, self._packer, run.id, Login)
        assert login
        return await self._pull(MinifluxServer(login, self._fetcher, self._pool), run)

    async def _pull(self, server: MinifluxServer, run: Run) -> dict[str, int]:
        place = run.saved_state(_Place) or _Place()
        progress = Progress(self._jobs, self._publisher, run, first_line=LARGEST_ID + 1)
        feeds = await server.feeds()
        lines = await self._feeds.subscribe(run, await server.folders(), feeds, place)
        for feed in feeds:
            if feed.id > place.feed_id:
                place = structs.replace(place, feed_id=feed.id, entry_id=0, unread=())
            if feed.id == place.feed_id and lines[feed.id].subscription_id:
                place = await self._pull_entries(server, run, progress, place, feed, lines[feed.id])
        return place.result(count_feeds(lines.values()))

    async def _pull_entries(
        self, server: MinifluxServer, run: Run, progress: Progress, place: _Place, feed: Feed, line: FeedLine
    ) -> _Place:
        listed = await self._db.scan(_listed, line.subscription_id)
        is_new = line.status != "duplicate"

        def store(connection: Connection, before: _Place, entries: list[Entry]) -> _Place:
            now = self._clock()
            given = [_link(entry, line.subscription_id, listed, now) for entry in entries]
            restored = restore_links(connection, run.user_id, given, now)
            if feed.username or feed.password or feed.cookie:  # Even if they could not be carried over.
                keep_private(connection, (each.link_id for each in restored), "credentials")
            elif feed_has_secret(feed.feed_url):  # Even if it has since moved to a plain address.
                keep_private(connection, (each.link_id for each in restored), "secret_feed")
            imported = sum(each.is_new or (is_new and each.link_id in listed.by_link) for each in restored)
            unread = [
                each.link_id for each, entry in zip(restored, entries, strict=True) if not entry.is_read
            ]
            after = structs.replace(
                before,
                entry_id=max(entry.id for entry in entries),
                imported=before.imported + imported,
                duplicates=before.duplicates + len(entries) - imported,
                unread=(*before.unread, *(key for key in unread if is_new and key in listed.by_link)),
            )
            progress.save(connection, len(entries), [each.link_id for each in restored], after, ())
            return after

        while entries := await server.entries(feed.id, place.entry_id):
            for start in range(0, len(entries), _STORED_AT_ONCE):
                place = await self._db.write_bulk(store, place, entries[start : start + _STORED_AT_ONCE])
        if is_new and feed.seen_until:
            await self._mark_forgotten(run.user_id, listed, set(place.unread), feed.seen_until)
        return place

    async def _mark_forgotten(self, user_id: int, listed: _Listed, unread: set[int], until: int) -> None:
        """Miniflux drops read entries in time, and blocked ones at once. A feed may still list them."""
        ids = [
            key
            for key, keys in listed.by_link.items()
            if key not in unread and keys.published_at is not None and keys.published_at < until
        ]

        def mark(connection: Connection, some: list[int]) -> None:
            changed = store_marks(connection, user_id, some, Marks(is_read=True), self._clock()).changed
            announce_marks(connection, self._publisher, user_id, changed)

        for start in range(0, len(ids), _MARKED_AT_ONCE):
            await self._db.write_bulk(mark, ids[start : start + _MARKED_AT_ONCE])


def _listed(connection: Connection, subscription_id: int | None) -> _Listed:
    listed = _Listed({}, {}, {})
    for row in connection.all(_FROM_THE_FEED, subscription_id=subscription_id):
        keys = listed.by_link[row.id] = Keys(*row[3:])
        if identity := row.guid or row.url:
            listed.by_hash[hash_of(identity)] = keys
        else:
            listed.by_title[keys.title, keys.published_at] = keys
    return listed


def _link(entry: Entry, subscription_id: int | None, listed: _Listed, now: int) -> RestoredLink:
    created_at = entry.created_at or now
    return RestoredLink(
        subscription_id,
        structs.replace(entry.article, keys=listed.keys_of(entry)),
        sort_at=entry.article.keys.published_at or created_at,
        created_at=created_at,
        is_read=entry.is_read,
        is_favorite=entry.is_starred,
    )
