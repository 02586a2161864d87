"""Storing a feed's new document: articles, links, index, counters and validators together."""

import math
from collections.abc import Callable

from msgspec import Struct
from sqlalchemy import select, update

from leafpost.domain.clock import Clock
from leafpost.features.feeds.health import Health
from leafpost.features.feeds.schedule import rhythm_of
from leafpost.features.feeds.sources import THIS_FEED, Sources, load_current_items, store_current_items
from leafpost.features.library.articles import insert_articles, lookalikes, update_articles
from leafpost.features.library.delivery import Delivery
from leafpost.formats.articles import PreparedArticle
from leafpost.formats.feeds.hubs import chosen_links, header_links
from leafpost.formats.feeds.identity import match_items
from leafpost.formats.feeds.prepare import PreparedFeed, prepare_feed
from leafpost.infra.db import Connection, Database, Row, bound
from leafpost.infra.fetch import Answer
from leafpost.infra.leases import LeaseLostError
from leafpost.infra.pool import Pool
from leafpost.schema.feeds import feeds
from leafpost.schema.rules import rules

# A longer document takes several transactions, so that it holds up nobody's marks. Its validators go
# in the last: after a crash it is fetched again, and what was stored is recognised.
_ITEMS_AT_ONCE = 100

# Only rules read the plain texts, which are half of what comes back from the pool.
_ANY_RULE = select(rules.c.id).limit(1)
_DESCRIBE = (
    update(feeds)
    .where(THIS_FEED)
    .values(bound("title", "site_url", "icon_url", "refresh_hint", "document_hash", "warning"))
    .values(bound("mean_gap", "newest_item_at", "posts_per_week", "has_stubs", "hub_url", "topic_url"))
)


class _Change(Struct):
    fingerprint: int
    article: PreparedArticle
    article_id: int | None
    """Set for an edit."""


class Ingest:
    def __init__(
        self, db: Database, pool: Pool, sources: Sources, health: Health, delivery: Delivery, clock: Clock
    ) -> None:
        self._db = db
        self._pool = pool
        self._health = health
        self._delivery = delivery
        self._clock = clock
        self._still_mine = (
            select(feeds.c.id).where(THIS_FEED, sources.leases.is_mine).with_for_update(key_share=True)
        )

    async def store(self, feed: Row, answer: Answer, document_hash: int) -> dict[int, str]:
        """Ends the feed's lease, and returns the plain text of each new article, by its id."""
        document, known = await self._prepare(feed, answer.body, answer.url, answer.content_type)

        def finish(connection: Connection, listed: dict[int, int]) -> None:
            store_current_items(connection, feed.id, listed)
            self._describe(connection, feed, answer, document, document_hash)

        return await self._take_in(feed.id, document, known, finish)

    async def add(self, feed: Row, body: bytes, content_type: str | None) -> None:
        """For a document that may hold only the new items. All else about the leased feed stays as it is."""
        document, known = await self._prepare(feed, body, feed.url, content_type)
        for item in document.items:
            item.has_own_link = False  # The items that were left out may share it.

        def finish(connection: Connection, listed: dict[int, int]) -> None:
            replaced = set(listed.values())
            others = {fingerprint: key for fingerprint, key in known.items() if key not in replaced}
            store_current_items(connection, feed.id, others | listed)

        await self._take_in(feed.id, document, known, finish)

    async def _prepare(
        self, feed: Row, body: bytes, url: str, content_type: str | None
    ) -> tuple[PreparedFeed, dict[int, int]]:
        """Also gives the feed's current article ids, by fingerprint."""
        known, has_rules = await self._db.read(
            lambda connection: (load_current_items(connection, feed.id), bool(connection.first(_ANY_RULE)))
        )
        with self._db.preparing_a_write():
            return await self._pool.run(
                prepare_feed, body, url, content_type, frozenset(known), has_rules
            ), known

    async def _take_in(
        self,
        feed_id: int,
        document: PreparedFeed,
        known: dict[int, int],
        finish: Callable[[Connection, dict[int, int]], None],
    ) -> dict[int, str]:
        """`finish` joins the last transaction, and gets the document's article ids by fingerprint."""
        current = {
            item.fingerprint: known[item.fingerprint] for item in document.items if item.article is None
        }
        look = self._db.read if len(document.items) - len(current) <= _ITEMS_AT_ONCE else self._db.scan
        changes = await look(_changes, feed_id, document, set(current.values()), self._clock())

        starts = range(0, len(changes), _ITEMS_AT_ONCE)
        *earlier, last = [changes[start : start + _ITEMS_AT_ONCE] for start in starts] or [[]]
        stored: list[int] = []
        for part in earlier:
            stored += await self._db.write_bulk(self._store_items, feed_id, part, stored)

        def store_last(connection: Connection) -> list[int]:
            ids = stored + self._store_items(connection, feed_id, last, stored)
            changed = {change.fingerprint: key for change, key in zip(changes, ids, strict=True)}
            finish(connection, current | changed)
            return ids

        pairs = zip(await self._db.write_patiently(store_last), changes, strict=True)
        return {key: change.article.text for key, change in pairs if change.article_id is None}

    def _store_items(
        self, connection: Connection, feed_id: int, changes: list[_Change], earlier: list[int]
    ) -> list[int]:
        """Returns their article ids. The `earlier` parts are for whoever has joined since."""
        if not connection.scalar(self._still_mine, feed_id=feed_id):
            raise LeaseLostError
        edited = {change.article_id: change.article for change in changes if change.article_id}
        rewritten = update_articles(connection, edited)
        new = [change.article for change in changes if change.article_id is None]
        ids = [*edited, *insert_articles(connection, feed_id, new)]
        self._delivery.follow_edits(connection, feed_id, rewritten)
        texts = {key: article.text for key, article in zip(ids, [*edited.values(), *new], strict=True)}
        self._delivery.deliver(connection, feed_id, earlier + ids, texts=texts)
        return ids

    def _describe(
        self, connection: Connection, feed: Row, answer: Answer, document: PreparedFeed, document_hash: int
    ) -> None:
        dates = [item.published_at for item in document.items if item.published_at is not None]
        rhythm = rhythm_of(dates, self._clock())
        hub = chosen_links(header_links(answer.links, answer.url), document.hub, answer.url)
        connection.run(
            _DESCRIBE,
            feed_id=feed.id,
            title=document.title or feed.title,
            site_url=document.site_url,
            icon_url=document.icon_url,
            refresh_hint=document.refresh_seconds,
            document_hash=document_hash,
            warning=document.warning,
            has_stubs=document.has_stubs,
            mean_gap=rhythm.mean_gap,
            newest_item_at=rhythm.newest_item_at,
            posts_per_week=rhythm.posts_per_week,
            hub_url=hub.hub_url,
            topic_url=hub.topic_url,
        )
        report = self._health.success(feed, answer, rhythm, document.refresh_seconds)
        report["is_news"] |= document.title not in ("", feed.title)
        report["is_news"] |= (hub.hub_url, hub.topic_url) != (feed.hub_url, feed.topic_url)
        self._health.store(connection, report)


def _changes(
    connection: Connection, feed_id: int, document: PreparedFeed, unchanged: set[int], now: int
) -> list[_Change]:
    """In the order of their article ids: the edited items, then the new ones, oldest first."""
    # Feeds mostly list their newest first, which settles ties.
    items = [(item, item.article) for item in reversed(document.items) if item.article]
    items.sort(key=lambda pair: now if pair[0].published_at is None else min(pair[0].published_at, now))
    keys = {item.fingerprint: article.keys for item, article in items}
    stored = lookalikes(connection, feed_id, keys.values()) if keys else {}
    others = {key: found for key, found in stored.items() if key not in unchanged}
    own_links = {item.fingerprint for item, _ in items if item.has_own_link}
    matches = match_items(keys, own_links, others) if others else {}
    changes = [_Change(item.fingerprint, article, matches.get(item.fingerprint)) for item, article in items]
    return sorted(changes, key=lambda change: change.article_id or math.inf)
