"""A page as a headless Chromium shows it, over Playwright. No error of the library gets past here."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from multidict import CIMultiDict, CIMultiDictProxy
from playwright.async_api import BrowserContext, CDPSession, Error, Frame, Page, Response, async_playwright

from leafpost.infra.fetch.address import Address
from leafpost.infra.fetch.body import too_large_error
from leafpost.infra.fetch.browser_gate import Gate
from leafpost.infra.fetch.errors import FetchError, slow_answer_error
from leafpost.infra.fetch.resolver import Resolver
from leafpost.infra.fetch.settings import FetchSettings
from leafpost.infra.fetch.transport import Reply

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.25
# A test for robots often comes with one of these, and its script then leads on to the page.
_TEST_STATUSES = (403, 429, 503)
_SHARE_OF_TIME_FOR_A_TEST = 0.5
_CLOSING_SECONDS = 5
_HTML = ("text/html", "application/xhtml+xml")


class Browser:
    """Connects anew for each page: it is seldom needed, and Playwright's driver is a large process."""

    def __init__(
        self, url: str, settings: FetchSettings, resolver: Resolver, is_challenge: Callable[[bytes], bool]
    ) -> None:
        self._url = url
        self._settings = settings
        self._resolver = resolver
        self._is_challenge = is_challenge

    async def get(self, address: Address, headers: dict[str, str], limit: int, deadline: float) -> Reply:
        """`headers` are credentials, which the browser is never given."""
        await self._resolver.allowed_addresses(address.host)
        gate = Gate(self._resolver)
        try:
            async with self._fresh_context() as context, asyncio.timeout_at(deadline):
                reply = await self._visit(context, gate, address, limit, deadline)
        except TimeoutError:
            raise slow_answer_error(self._settings.total_seconds) from None
        except Error:
            raise gate.refusal or _unshown_error() from None
        # The gate cannot stop every way of moving, so what the page ended on is checked as well.
        await self._resolver.allowed_addresses(reply.address.host)
        return reply

    @asynccontextmanager
    async def _fresh_context(self) -> AsyncIterator[BrowserContext]:
        async with async_playwright() as playwright:
            try:
                async with asyncio.timeout(self._settings.connect_seconds):
                    browser = await playwright.chromium.connect_over_cdp(self._url)
                    session = await browser.new_browser_cdp_session()
                    version = await session.send("Browser.getVersion")
                    context = await browser.new_context(
                        user_agent=version["userAgent"].replace("HeadlessChrome", "Chrome"),
                        accept_downloads=False,
                        service_workers="block",
                    )
            except (Error, TimeoutError):
                # The library's error quotes the address, which may hold a token.
                log.warning("the browser at FETCH_BROWSER_URL could not be reached")
                raise FetchError("browser", "The headless browser could not be reached.") from None
            try:
                yield context
            finally:
                with suppress(Error, TimeoutError):
                    async with asyncio.timeout(_CLOSING_SECONDS):
                        await context.close()

    async def _visit(
        self, context: BrowserContext, gate: Gate, address: Address, limit: int, deadline: float
    ) -> Reply:
        page = await context.new_page()
        session = await context.new_cdp_session(page)
        await gate.watch(context, session)
        documents = _Documents(page)
        clock = asyncio.get_running_loop().time
        give_up_at = clock() + (deadline - clock()) * _SHARE_OF_TIME_FOR_A_TEST
        try:
            await page.goto(str(address.url), wait_until="commit", timeout=0)
        except Error:
            # Chromium takes an error status with no body for a failure to load.
            if not documents.answered or documents.answered.ok:
                raise
            return await _reply(session, documents.answered, limit)

        reply = None
        while reply is None or (self._may_be_a_test(reply) and clock() < give_up_at):
            await asyncio.sleep(_LOOK_SECONDS)
            if gate.refusal:
                raise gate.refusal
            if page.is_closed() or page.url.startswith("chrome-error:"):
                raise _unshown_error()
            with suppress(Error):  # The page may move on while it is being read.
                document = documents.shown
                await page.wait_for_load_state("domcontentloaded", timeout=0)
                with suppress(TimeoutError):  # An advertisement may never finish loading.
                    async with asyncio.timeout_at(give_up_at):
                        await page.wait_for_load_state(timeout=0)
                if document:
                    seen = await _reply(session, document, limit)
                    reply = seen if document is documents.answered else reply
        return reply

    def _may_be_a_test(self, reply: Reply) -> bool:
        if reply.status in _TEST_STATUSES:
            return "Retry-After" not in reply.headers
        return reply.status == 200 and self._is_challenge(reply.body)


class _Documents:
    """The page's own latest answer, and the one on show: between an answer and its display they differ."""

    def __init__(self, page: Page) -> None:
        self._frame = page.main_frame
        self.answered: Response | None = None
        self.shown: Response | None = None
        page.on("response", self._note_answer)
        page.on("framenavigated", self._note_display)

    def _note_answer(self, response: Response) -> None:
        is_redirect = 300 <= response.status < 400 and "location" in response.headers
        if response.request.is_navigation_request() and response.frame is self._frame and not is_redirect:
            self.answered = response

    def _note_display(self, frame: Frame) -> None:
        if frame is self._frame:
            self.shown = self.answered


async def _reply(session: CDPSession, document: Response, limit: int) -> Reply:
    headers, body = CIMultiDict(document.headers), b""
    if document.ok:
        body = await _markup(session, limit)
        headers["Content-Type"] = "text/html; charset=utf-8"
    return Reply(document.status, CIMultiDictProxy(headers), body, Address.parse(document.url))


async def _markup(session: CDPSession, limit: int) -> bytes:
    """Read in a world of its own, where the page's scripts cannot undo the cut at `limit`."""
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]
    if frame["mimeType"] not in _HTML:  # A PDF would come back as the markup of its viewer.
        raise _unshown_error()
    world = await session.send("Page.createIsolatedWorld", {"frameId": frame["id"]})
    script = f"(document.documentElement?.outerHTML ?? '').slice(0, {limit + 1}).toWellFormed()"
    read = await session.send(
        "Runtime.evaluate", {"expression": script, "contextId": world["executionContextId"]}
    )
    markup: bytes = read["result"].get("value", "").encode()
    if len(markup) > limit:
        raise too_large_error(limit)
    return markup


def _unshown_error() -> FetchError:
    return FetchError("browser", "The headless browser could not show the page.")
