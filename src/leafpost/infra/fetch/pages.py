"""A page that a user saves. A site that refuses a robot is asked again, each time more like a browser."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property

from leafpost.domain.errors import UnavailableError
from leafpost.infra.extras import require_extra
from leafpost.infra.fetch.answer import Answer
from leafpost.infra.fetch.credentials import Credentials
from leafpost.infra.fetch.errors import FetchError, blocked_error
from leafpost.infra.fetch.fetcher import Fetcher
from leafpost.infra.fetch.transport import Transport

_ACCEPT = "text/html, application/xhtml+xml, application/pdf;q=0.9, text/plain;q=0.8, */*;q=0.1"
_BROWSER_PAGES_AT_ONCE = 2


class PageFetcher:
    def __init__(
        self, fetcher: Fetcher, browser_url: str | None, is_challenge: Callable[[bytes], bool]
    ) -> None:
        if browser_url:
            require_extra("FETCH_BROWSER_URL", "browser", "playwright")
        self._fetcher = fetcher
        self._browser_url = browser_url
        self._is_challenge = is_challenge
        self._browser_turns = asyncio.Semaphore(_BROWSER_PAGES_AT_ONCE)
        self._visits: set[asyncio.Task[Answer]] = set()

    async def get(self, url: str, *, limit: int, credentials: Credentials | None = None) -> Answer:
        """Raises FetchError, whose reason is `blocked` if every try was refused."""
        fetcher = self._fetcher
        first = await self._try(fetcher.get(url, limit=limit, accept=_ACCEPT, credentials=credentials))
        if isinstance(first, Answer):
            return first
        last = await self._try(fetcher.get_by(self._lookalike, url, limit=limit, credentials=credentials))
        if isinstance(last, FetchError) and self._browser_url:
            last = await self._try(self._by_browser(self._browser_url, url, limit))
        if isinstance(last, Answer):
            return last
        raise blocked_error(first, last)

    async def close(self) -> None:
        """Ends the visits under way, so that no page stays open in the browser. The fetcher stays open."""
        for visit in self._visits:
            visit.cancel()
        await asyncio.gather(*self._visits, return_exceptions=True)

    async def _try(self, fetching: Awaitable[Answer]) -> Answer | FetchError:
        """The page, or the refusal. Any other failure would be the same for a browser, and is raised."""
        try:
            answer = await fetching
        except FetchError as error:
            if error.is_refusal or error.reason == "browser":
                return error
            raise
        if answer.status == 200 and self._is_challenge(answer.body):
            return FetchError("challenge", "The site answered with a test for robots.")
        return answer

    @cached_property
    def _lookalike(self) -> Transport:
        from leafpost.infra.fetch.lookalike import Lookalike  # Most servers seldom need wreq.

        return Lookalike(self._fetcher.settings, self._fetcher.resolver)

    async def _by_browser(self, browser_url: str, url: str, limit: int) -> Answer:
        from leafpost.infra.fetch.browser import Browser  # Playwright is an extra.

        browser = Browser(browser_url, self._fetcher.settings, self._fetcher.resolver, self._is_challenge)

        async def in_turn() -> Answer:
            async with self._browser_turns:
                return await self._fetcher.get_by(browser, url, limit=limit)

        self._visits.add(visit := asyncio.create_task(in_turn()))
        visit.add_done_callback(self._visits.discard)
        try:
            return await visit
        except asyncio.CancelledError:
            if (caller := asyncio.current_task()) and caller.cancelling():
                raise
            raise UnavailableError("The server is shutting down.") from None
