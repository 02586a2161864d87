"""/metrics, for Prometheus. Only its token opens it, from whatever address."""

import hmac
from typing import Any

from litestar import Response, get

from leafpost.domain.errors import LeafpostError, NotFoundError, UnauthenticatedError
from leafpost.features.admin.metrics import Metrics
from leafpost.web.dialect import Dialect, Routes
from leafpost.web.errors import headers_of, status_of
from leafpost.web.visit import Visit


class Prometheus(Dialect):
    prefixes = ("/metrics/",)
    public = frozenset()

    def __init__(self, metrics: Metrics, token: str) -> None:
        self._metrics = metrics
        self._token = token.encode()

    def routes(self) -> Routes:
        @get("/metrics", include_in_schema=False)
        async def scrape() -> Response[bytes]:
            return Response(await self._metrics.scrape(), media_type="text/plain; version=0.0.4")

        return [scrape] if self._token else []

    def is_public(self, visit: Visit) -> bool:
        """It needs no user."""
        return True

    async def identify(self, visit: Visit) -> None:
        if not self._token:
            raise NotFoundError("Metrics are off. Set METRICS_TOKEN to turn them on.")
        if not hmac.compare_digest((visit.bearer_token or "").encode(), self._token):
            raise UnauthenticatedError("Send METRICS_TOKEN as a Bearer token.")

    def render_error(self, error: LeafpostError, visit: Visit) -> Response[Any]:
        return Response(
            error.message, status_code=status_of(error), headers=headers_of(error), media_type="text/plain"
        )
