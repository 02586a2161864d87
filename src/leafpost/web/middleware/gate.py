"""The way in for every request: rate limit, sign-in, and on the way out headers and a line of log."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from leafpost.domain.errors import UnauthenticatedError, UnavailableError
from leafpost.features.accounts.sign_in import network_of
from leafpost.infra.meter import Meter
from leafpost.infra.ratelimit import RateLimiter
from leafpost.web.dialect import Dialect
from leafpost.web.middleware import compression
from leafpost.web.middleware.headers import completed
from leafpost.web.settings import WebSettings
from leafpost.web.visit import Visit

log = logging.getLogger("leafpost.requests")

_STOPPING = "The server is stopping. Work that it had recorded goes on after its next start."

App = Callable[[Any, Any, Any], Awaitable[None]]
ErrorSender = Callable[[Exception, Any, Any, Any], Awaitable[None]]
# Proxies ask these every second.
_PROBES = frozenset({"/health", "/v1/healthcheck", "/v1/readiness"})


class Gate:
    """A route is reached only through its dialect, so none can be left unguarded by mistake."""

    def __init__(
        self,
        dialects: Sequence[Dialect],
        routes: App,
        send_error: ErrorSender,
        web_app: App,
        limiter: RateLimiter,
        meter: Meter | None,
        settings: WebSettings,
    ) -> None:
        by_prefix = [(prefix, dialect) for dialect in dialects for prefix in dialect.prefixes]
        self._by_prefix = sorted(by_prefix, key=lambda pair: -len(pair[0]))
        self._by_path = {path: dialect for dialect in dialects for path in dialect.paths}
        self.dialects = dialects
        self.routes = routes
        self._send_error = send_error
        self._web_app = web_app
        self._limiter = limiter
        self._meter = meter
        self._settings = settings

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        started = time.perf_counter()
        visit = scope["visit"] = Visit(scope, receive, self._settings)
        answer = _Answer(send, visit, self._settings.hsts_max_age)
        try:
            await self._pass(visit, scope, receive, answer.send)
        except asyncio.CancelledError:
            # Only a stop that has run out of patience cancels a request.
            if answer.status or "dialect" not in scope:
                raise
            await self._send_error(UnavailableError(_STOPPING), scope, receive, answer.send)
        finally:
            if self._meter and answer.status:
                api = type(scope.get("dialect", self._web_app)).__name__.lower()
                self._meter.request(api, answer.status, answer.begun_at - started)
            # The query is left out: it can hold tokens, passwords and what people search for.
            fields = {
                "method": visit.method,
                "path": visit.path,
                "status": answer.status,
                "ms": round((time.perf_counter() - started) * 1_000, 1),
                "address": visit.address,
                "user": visit.caller and visit.caller.user.id,
            }
            is_routine = answer.status == 200 and visit.path in _PROBES
            log.log(logging.DEBUG if is_routine else logging.INFO, "request", extra=fields)

    async def _pass(self, visit: Visit, scope: Any, receive: Any, send: Any) -> None:
        path = visit.path + "/"
        dialect = next((dialect for prefix, dialect in self._by_prefix if path.startswith(prefix)), None)
        if self._by_path and (dialect or visit.method not in ("GET", "HEAD")):
            dialect = self._by_path.get(visit.path.rstrip("/"), dialect)
        if dialect is None:
            await self._web_app(scope, receive, send)
            return
        scope["dialect"] = dialect
        scope["path"] = visit.path = dialect.route_path(visit.path)
        visit.more_headers = dialect.headers
        try:
            if dialect.has_general_rate_limit:
                await self._limiter.take("requests", network_of(visit.address), self._settings.rate)
            await dialect.identify(visit)
            if visit.caller is None and not dialect.is_public(visit):
                raise UnauthenticatedError
            dialect.check_forgery(visit)
        except Exception as error:
            await self._send_error(error, scope, receive, send)
        else:
            await self.routes(scope, receive, send)


class _Answer:
    def __init__(self, send: Any, visit: Visit, hsts_max_age: int) -> None:
        self._send = send
        self._visit = visit
        self._hsts_max_age = hsts_max_age
        self._start: Any = None
        self.status = 0
        self.begun_at = 0.0

    async def send(self, message: Any) -> None:
        if message["type"] == "http.response.start":
            self._start, self.status = message, message["status"]
            self.begun_at = time.perf_counter()
            return
        if start := self._start:
            self._start = None
            headers, body = start["headers"], message["body"]
            is_worth_it = len(body) >= compression.SMALLEST and not message.get("more_body")
            if is_worth_it and self._visit.accepts_gzip:
                headers, message["body"] = await compression.compressed(headers, body)
            start["headers"] = completed(headers, self._visit, self._hsts_max_age)
            await self._send(start)
        await self._send(message)
