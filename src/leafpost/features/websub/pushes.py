"""Pushes wait in a table, so that a hub is answered at once and neither a crash nor a busy feed loses one."""

import asyncio
import logging

from sqlalchemy import bindparam, delete, func, insert, select

from leafpost.domain.clock import MINUTE
from leafpost.domain.errors import InvalidError, LeafpostError, RateLimitedError
from leafpost.domain.limits import FEED_BYTES
from leafpost.features.feeds.checking import Checker
from leafpost.features.feeds.health import Health
from leafpost.features.feeds.ingest import Ingest
from leafpost.features.feeds.sources import THIS_FEED, Sources
from leafpost.features.websub.records import IS_NAMED, THIS_SUBSCRIPTION, is_its_own_topic
from leafpost.infra.db import Connection, Database, Row, among, bound
from leafpost.infra.tasks import Tasks
from leafpost.schema.feeds import feeds
from leafpost.schema.websub import hub_pushes as pushes
from leafpost.schema.websub import hub_subscriptions as hubs

log = logging.getLogger(__name__)

_MOST_WAITING, _MOST_WAITING_BYTES = 1_000, 2 * FEED_BYTES
_FEEDS_AT_ONCE = 4
_PUSHES_A_TURN = 20

_STILL_THERE = select(hubs.c.id).where(THIS_SUBSCRIPTION).with_for_update(key_share=True)
_WAITING = select(func.count(), func.coalesce(func.sum(pushes.c.size), 0)).where(
    pushes.c.subscription_id == bindparam("subscription_id")
)
_KEEP = insert(pushes).values(bound("subscription_id", "content_type", "size", "body"))
_FOR_FEEDS = pushes.join(hubs).join(feeds, IS_NAMED)
_FEEDS = select(feeds.c.id).select_from(_FOR_FEEDS).group_by(feeds.c.id).order_by(func.min(pushes.c.id))
_OLDEST = select(pushes).select_from(_FOR_FEEDS).where(THIS_FEED).order_by(pushes.c.id).limit(1)
_IDS = select(pushes.c.id).select_from(_FOR_FEEDS).where(THIS_FEED)
_FORGET = delete(pushes).where(among(pushes.c.id, "ids"))


class Pushes:
    def __init__(
        self, db: Database, sources: Sources, ingest: Ingest, checker: Checker, health: Health
    ) -> None:
        self._db = db
        self._sources = sources
        self._ingest = ingest
        self._checker = checker
        self._health = health
        self._tasks = Tasks("storing a push")
        self.has_news = asyncio.Event()

    async def keep(self, subscription_id: int, content_type: str | None, body: bytes) -> None:
        await self._db.write(_keep, subscription_id, content_type, body)
        self.has_news.set()

    async def store_waiting(self) -> None:
        """Only starts on them. Those of a feed that is being checked wait for a later call."""
        for feed_id in await self._db.read(lambda connection: connection.scalars(_FEEDS)):
            if len(self._tasks) >= _FEEDS_AT_ONCE:
                return
            for feed in await self._sources.lease([feed_id]):
                self._tasks.start(self._store_for(feed))

    async def wait(self) -> None:
        await self._tasks.wait()

    async def close(self) -> None:
        await self._tasks.close()

    async def _store_for(self, feed: Row) -> None:
        """A push goes once its items are stored. After a crash between the two, they are recognised."""
        with self._sources.leases.holding([feed.id]):
            if is_its_own_topic(feed.url, feed.topic_url):
                signs = await self._store_some(feed)
            else:
                signs = await self._db.read(lambda connection: connection.scalars(_IDS, feed_id=feed.id))
            if signs:
                await self._checker.check(feed)
                await self._db.write_bulk(_forget, signs)
            else:
                self._health.store_soon(self._health.untouched(feed))
            await self._health.flush()
        self.has_news.set()

    async def _store_some(self, feed: Row) -> list[int]:
        """Stops at a push that is no feed, and returns it: some hubs say only that there is news."""
        for _ in range(_PUSHES_A_TURN):
            push = await self._db.scan(lambda connection: connection.first(_OLDEST, feed_id=feed.id))
            if push is None:
                break
            if not await self._store(feed, push):
                return [push.id]
            await self._db.write_bulk(_forget, [push.id])
        return []

    async def _store(self, feed: Row, push: Row) -> bool:
        """Whether it could be read."""
        try:
            await self._ingest.add(feed, push.body, push.content_type)
        except InvalidError:
            return False
        except LeafpostError:
            raise
        except Exception:
            # One odd push must not stop those behind it for ever.
            log.exception("reading a push failed", extra={"feed": feed.id})
            return False
        return True


def _keep(connection: Connection, subscription_id: int, content_type: str | None, body: bytes) -> None:
    if not connection.scalar(_STILL_THERE, subscription_id=subscription_id):
        return
    count, size = connection.all(_WAITING, subscription_id=subscription_id)[0]
    if count >= _MOST_WAITING or size + len(body) > _MOST_WAITING_BYTES:
        raise RateLimitedError(MINUTE)
    connection.run(
        _KEEP, subscription_id=subscription_id, content_type=content_type, size=len(body), body=body
    )


def _forget(connection: Connection, ids: list[int]) -> None:
    connection.run(_FORGET, ids=ids)
