"""The address guard on a headless browser's requests: a best effort, as the browser resolves names again."""

from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Error, Route

from leafpost.infra.fetch.address import Address
from leafpost.infra.fetch.errors import FetchError
from leafpost.infra.fetch.resolver import Resolver

# Each request is checked twice. More than any article needs, and an end to a script that never stops asking.
_MOST_CHECKS = 2_000


class Gate:
    """For one page."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._verdicts: dict[str, FetchError | None] = {}
        self._checks = 0
        self.refusal: FetchError | None = None
        """Why the page itself was stopped, if it was."""

    async def watch(self, context: BrowserContext, session: CDPSession) -> None:
        main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

        async def decide(paused: dict[str, Any]) -> None:
            request = {"requestId": paused["requestId"]}
            refusal = await self._check(paused["request"]["url"])
            if refusal and (paused["frameId"], paused["resourceType"]) == (main_frame, "Document"):
                self.refusal = refusal
            with suppress(Error):  # The page may be gone by now.
                if refusal:
                    await session.send("Fetch.failRequest", request | {"errorReason": "BlockedByClient"})
                else:
                    await session.send("Fetch.continueRequest", request)

        # Playwright's routes cover every frame and pop-up, but not the hops of a redirect.
        await context.route("**/*", self._route)
        await context.route_web_socket("**/*", lambda socket: socket.close())
        # The page's own session sees those hops.
        session.on("Fetch.requestPaused", decide)
        await session.send("Fetch.enable")

    async def _route(self, route: Route) -> None:
        is_stopped = route.request.resource_type == "media" or await self._check(route.request.url)
        with suppress(Error):
            await (route.abort("blockedbyclient") if is_stopped else route.continue_())

    async def _check(self, url: str) -> FetchError | None:
        self._checks += 1
        if self._checks > _MOST_CHECKS:
            return FetchError("browser", "The page makes too many requests.")
        try:
            host = Address.parse(url).host
        except FetchError as error:
            return error
        if host not in self._verdicts:
            try:
                await self._resolver.allowed_addresses(host)
                self._verdicts[host] = None
            except FetchError as error:
                self._verdicts[host] = error
        return self._verdicts[host]
