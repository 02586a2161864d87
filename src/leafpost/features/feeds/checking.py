"""One check of one leased feed: fetch it, and store whatever came of that."""

import logging

from msgspec import Struct

from leafpost.domain.clock import Clock
from leafpost.domain.errors import ConflictError, InvalidError, LeafpostError
from leafpost.domain.limits import FEED_BYTES
from leafpost.features.feeds.errors import FeedBusyError, FeedFetchError
from leafpost.features.feeds.health import Health
from leafpost.features.feeds.ingest import Ingest
from leafpost.features.feeds.moves import Moves
from leafpost.features.feeds.sources import Sources
from leafpost.formats.articles import key_of
from leafpost.formats.feeds.hubs import header_links
from leafpost.formats.feeds.model import InvalidFeedError
from leafpost.infra.crypto import SealedValueError
from leafpost.infra.db import Row
from leafpost.infra.fetch import Answer, Credentials, Fetcher, FetchError
from leafpost.infra.fetch.errors import held_error
from leafpost.infra.meter import Meter

log = logging.getLogger(__name__)

ACCEPT_FEEDS = (
    "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.1"
)


class Checked(Struct):
    feed_id: int
    new_articles: int = 0
    is_unchanged: bool = False
    error: LeafpostError | None = None
    replaced_by: str | None = None
    """Where the feed has moved for good, if that is another feed's address."""
    texts: dict[int, str] = {}
    """Of the new articles, if asked for. They spare a new subscriber's rules from unpacking them."""


class Checker:
    def __init__(
        self,
        fetcher: Fetcher,
        sources: Sources,
        ingest: Ingest,
        health: Health,
        moves: Moves,
        meter: Meter,
        clock: Clock,
    ) -> None:
        self._fetcher = fetcher
        self._sources = sources
        self._ingest = ingest
        self._health = health
        self._moves = moves
        self._meter = meter
        self._clock = clock

    async def check(
        self,
        feed: Row,
        *,
        answer: Answer | None = None,
        credentials: Credentials | None = None,
        wants_texts: bool = False,
    ) -> Checked:
        """The lease has ended after the next `Health.flush`. Only a failure of our own storage is raised."""
        if feed.is_local:
            self._health.store_soon(self._health.untouched(feed))
            return Checked(feed.id, is_unchanged=True)
        checked = await self._check(feed, answer, credentials)
        if not wants_texts:
            checked.texts = {}
        self._meter.feed_check(
            "failed" if checked.error else "unchanged" if checked.is_unchanged else "changed"
        )
        return checked

    async def _check(self, feed: Row, answer: Answer | None, credentials: Credentials | None) -> Checked:
        try:
            answer = answer or await self._fetch(feed, credentials or self._sources.credentials_of(feed))
            checked = await self._take_in(feed, answer)
            if answer.permanent_url:
                await self._health.flush()
                checked.replaced_by = await self._moves.follow(
                    feed, answer.permanent_url, answer.status == 304
                )
            return checked
        except (FetchError, InvalidError, SealedValueError) as error:
            # New credentials that fail say nothing of the stored ones.
            is_trial = credentials is not None and feed.credentials is not None
            self._health.store_soon(
                self._health.untouched(feed) if is_trial else self._health.failure(feed, error)
            )
            return Checked(feed.id, error=_as_feed_error(error))
        except ConflictError:
            self._health.store_soon(self._health.untouched(feed))
            return Checked(feed.id, error=FeedBusyError())
        except LeafpostError:
            raise
        except Exception:
            # One odd feed must neither stop the others nor be retried in a tight loop.
            log.exception("checking a feed failed", extra={"feed": feed.id})
            failure = InvalidFeedError("Leafpost could not read this feed. The server's log has the details.")
            self._health.store_soon(self._health.failure(feed, failure))
            return Checked(feed.id, error=failure)

    async def _fetch(self, feed: Row, credentials: Credentials | None) -> Answer:
        if (wait := feed.held_until - self._clock()) > 0:
            raise held_error(wait)
        return await self._fetcher.get(
            feed.url,
            limit=FEED_BYTES,
            accept=ACCEPT_FEEDS,
            etag=feed.etag,
            last_modified=feed.last_modified,
            credentials=credentials,
        )

    async def _take_in(self, feed: Row, answer: Answer) -> Checked:
        # Neither the old address's hub nor what that has pushed may pass for the new address's word.
        known_hash = None if answer.permanent_url and feed.hub_url else feed.document_hash
        if answer.status != 304 and (document_hash := _hash_of(answer)) != known_hash:
            texts = await self._ingest.store(feed, answer, document_hash)
            return Checked(feed.id, len(texts), texts=texts)
        self._health.store_soon(self._health.success(feed, answer))
        return Checked(feed.id, is_unchanged=True)


def _hash_of(answer: Answer) -> int:
    """The same bytes read differently once a wrong encoding label has been mended, or a hub named."""
    hub = header_links(answer.links, answer.url)
    label = (answer.content_type or "") + (f"{hub.hub_url} {hub.topic_url}" if hub.hub_url else "")
    return key_of(answer.body) ^ key_of(label.encode())


def _as_feed_error(error: LeafpostError) -> LeafpostError:
    if isinstance(error, InvalidError):
        return InvalidFeedError(error.message)
    return FeedFetchError(error.message, is_permanent=isinstance(error, FetchError) and error.is_permanent)
