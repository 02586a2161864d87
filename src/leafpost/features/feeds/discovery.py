"""From any address to the feeds behind it."""

import asyncio
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import compress

from msgspec import Struct
from sqlalchemy import select

from leafpost.domain.clock import MINUTE, optional_moment
from leafpost.domain.errors import InvalidError
from leafpost.domain.limits import FEED_BYTES, MIB, PAGE_BYTES
from leafpost.features.feeds.checking import ACCEPT_FEEDS
from leafpost.features.feeds.listing import IS_OWN
from leafpost.features.feeds.sources import Address, address_of
from leafpost.formats.discovery import FeedLink, guessed_feeds, known_feeds, read_page
from leafpost.formats.feeds.model import Feed
from leafpost.formats.feeds.prepare import preview_feed
from leafpost.formats.urls import origin_of
from leafpost.infra.cache import Cache
from leafpost.infra.db import Database, among
from leafpost.infra.fetch import Answer, Credentials, Fetcher, FetchError
from leafpost.infra.pool import Pool
from leafpost.infra.ratelimit import Rate, RateLimiter
from leafpost.schema.feeds import feeds, subscriptions

_ATTEMPTS = Rate(burst=10, per_second=10 / (5 * MINUTE))
_ACCEPT_PAGES_TOO = f"text/html;q=0.9, {ACCEPT_FEEDS}"
_MOST_CANDIDATES, _MOST_PREVIEWS = 25, 3
_PREVIEW_SECONDS = 8
_REUSED_BYTES = 2 * MIB

_FOLLOWED = (
    select(feeds.c.url, subscriptions.c.id)
    .join_from(subscriptions, feeds)
    .where(IS_OWN, among(feeds.c.url, "urls"))
)


class PreviewItem(Struct):
    title: str
    url: str | None
    published_at: datetime | None


class Candidate(Struct):
    title: str
    url: str
    type: str
    feed_id: int | None
    """The user's subscription to it, if there is one."""
    preview: list[PreviewItem]


class Discovered(Struct):
    site_url: str
    feeds: list[Candidate]


class NoFeedFoundError(InvalidError):
    code = "NO_FEED_FOUND"
    message = "This page names no feed, and there is none at the usual addresses of its site."


class UnsupportedContentError(InvalidError):
    code = "UNSUPPORTED_REMOTE_CONTENT"


class Discovery:
    def __init__(self, db: Database, fetcher: Fetcher, pool: Pool, limiter: RateLimiter) -> None:
        self._db = db
        self._fetcher = fetcher
        self._pool = pool
        self._limiter = limiter
        self._answers: Cache[tuple[int, str], tuple[Credentials | None, Answer]] = Cache(
            size=16, ttl=5 * MINUTE
        )

    async def discover(self, user_id: int, typed: str, credentials: Credentials | None = None) -> Discovered:
        await self._limiter.take("discovery", str(user_id), _ATTEMPTS)
        found = await self._find(user_id, address_of(user_id, typed, credentials, "url"))
        urls = [candidate.url for candidate in found.feeds]
        followed = dict(
            await self._db.read(lambda connection: connection.all(_FOLLOWED, user_id=user_id, urls=urls))
        )
        for candidate in found.feeds:
            candidate.feed_id = followed.get(candidate.url)
        return found

    def take_answer(self, user_id: int, address: Address) -> Answer | None:
        """What discovery fetched a moment ago, so that subscribing need not ask again."""
        kept = self._answers.peek((user_id, address.url))
        self._answers.invalidate((user_id, address.url))
        return kept[1] if kept and kept[0] == address.credentials else None

    def close(self) -> None:
        self._answers.close()

    async def _find(self, user_id: int, address: Address) -> Discovered:
        try:
            answer = await self._get(address, address.url, _ACCEPT_PAGES_TOO)
        except FetchError:
            # The big sites often refuse their pages to a reader, and serve their feeds.
            if candidates := await self._readable(user_id, address, known_feeds(address.url)):
                return Discovered(address.url, candidates)
            raise
        try:
            feed = await self._read(user_id, address, address.url, answer)
            return Discovered(feed.site_url or origin_of(answer.url), [_candidate(address.url, feed)])
        except InvalidError as not_a_feed:
            page = await self._pool.run(
                partial(read_page, answer.body[:PAGE_BYTES], url=answer.url, content_type=answer.content_type)
            )
            if not page.is_html:
                raise UnsupportedContentError(not_a_feed.message) from not_a_feed

        by_pattern = known_feeds(address.url) or known_feeds(answer.url) or known_feeds(page.canonical or "")
        candidates = await self._readable(user_id, address, by_pattern)
        if candidates := candidates or await self._declared(user_id, address, page.feeds):
            return Discovered(answer.url, candidates)
        for url in guessed_feeds(answer.url):
            try:
                feed = await self._read(user_id, address, url, await self._get(address, url))
            except (FetchError, InvalidError) as error:
                if isinstance(error, FetchError) and error.reason in ("timeout", "held"):
                    break
            else:
                return Discovered(answer.url, [_candidate(url, feed)])
        raise NoFeedFoundError

    async def _declared(self, user_id: int, address: Address, links: list[FeedLink]) -> list[Candidate]:
        """A page's own word is taken, so a feed that is down for now is still offered."""
        links = links[:_MOST_CANDIDATES]
        verdicts = await asyncio.gather(*(self._fetcher.allows(link.url) for link in links))
        safe = list(compress(links, verdicts))
        read = await self._readable(user_id, address, safe[:_MOST_PREVIEWS])
        by_url = {candidate.url: candidate for candidate in read}
        return [by_url.get(link.url) or Candidate(link.title, link.url, link.kind, None, []) for link in safe]

    async def _readable(self, user_id: int, address: Address, links: list[FeedLink]) -> list[Candidate]:
        async def read(link: FeedLink) -> Candidate | None:
            with suppress(FetchError, InvalidError, TimeoutError):
                async with asyncio.timeout(_PREVIEW_SECONDS):
                    feed = await self._read(user_id, address, link.url, await self._get(address, link.url))
                return _candidate(link.url, feed, link.title)
            return None

        return [candidate for candidate in await asyncio.gather(*map(read, links)) if candidate]

    async def _get(self, address: Address, url: str, accept: str = ACCEPT_FEEDS) -> Answer:
        return await self._fetcher.get(
            url, limit=FEED_BYTES, accept=accept, credentials=_credentials_for(address, url)
        )

    async def _read(self, user_id: int, address: Address, url: str, answer: Answer) -> Feed:
        feed = await self._pool.run(preview_feed, answer.body, answer.url, answer.content_type)
        if len(answer.body) <= _REUSED_BYTES:
            self._answers.set((user_id, url), (_credentials_for(address, url), answer))
        return feed


def _credentials_for(address: Address, url: str) -> Credentials | None:
    return address.credentials if origin_of(url) == origin_of(address.url) else None


def _candidate(url: str, feed: Feed, title: str = "") -> Candidate:
    preview = [PreviewItem(item.title, item.url, optional_moment(item.published_at)) for item in feed.items]
    return Candidate(title or feed.title, url, feed.kind, None, preview)
