"""A page that a user saves. A site that refuses a robot is asked again, each time more like a browser."""

from collections.abc import Awaitable, Callable
from functools import cached_property

from leafpost.infra.fetch.answer import Answer
from leafpost.infra.fetch.credentials import Credentials
from leafpost.infra.fetch.errors import FetchError, blocked_error
from leafpost.infra.fetch.fetcher import Fetcher
from leafpost.infra.fetch.transport import Transport

_ACCEPT = "text/html, application/xhtml+xml, application/pdf;q=0.9, text/plain;q=0.8, */*;q=0.1"


class PageFetcher:
    def __init__(
        self, fetcher: Fetcher, browser_url: str | None, is_challenge: Callable[[bytes], bool]
    ) -> None:
        self._fetcher = fetcher
        self._is_challenge = is_challenge

    async def get(self, url: str, *, limit: int, credentials: Credentials | None = None) -> Answer:
        """Raises FetchError, whose reason is `blocked` if every try was refused."""
        fetcher = self._fetcher
        first = await self._try(fetcher.get(url, limit=limit, accept=_ACCEPT, credentials=credentials))
        if isinstance(first, Answer):
            return first
        last = await self._try(fetcher.get_by(self._lookalike, url, limit=limit, credentials=credentials))
        if isinstance(last, Answer):
            return last
        raise blocked_error(first)

    async def close(self) -> None:
        """The fetcher is its owner's to close."""

    async def _try(self, fetching: Awaitable[Answer]) -> Answer | FetchError:
        """The page, or the refusal. Any other failure would be the same for a browser, and is raised."""
        try:
            answer = await fetching
        except FetchError as error:
            if error.is_refusal:
                return error
            raise
        if answer.status == 200 and self._is_challenge(answer.body):
            return FetchError("challenge", "The site answered with a test for robots.")
        return answer

    @cached_property
    def _lookalike(self) -> Transport:
        from leafpost.infra.fetch.lookalike import Lookalike  # Most servers seldom need wreq.

        return Lookalike(self._fetcher.settings, self._fetcher.resolver)
