import asyncio
from typing import Any

from litestar import route

from leafpost import __version__
from leafpost.domain.errors import UnavailableError
from leafpost.infra.db import Database
from leafpost.infra.db.errors import OutageError
from leafpost.web.dialect import Routes

HEALTHCHECK, READINESS = "/v1/healthcheck", "/v1/readiness"

_READY_WITHIN_SECONDS = 2


def health_routes(db: Database, environment: str) -> Routes:
    # Many uptime monitors ask with HEAD.
    @route(HEALTHCHECK, http_method=["GET", "HEAD"], include_in_schema=False)
    async def healthcheck() -> dict[str, Any]:
        return {"status": "available", "system_info": {"environment": environment, "version": __version__}}

    @route(READINESS, http_method=["GET", "HEAD"], include_in_schema=False)
    async def readiness() -> dict[str, Any]:
        try:
            await asyncio.wait_for(db.ping(), _READY_WITHIN_SECONDS)
        except (UnavailableError, TimeoutError) as error:
            raise OutageError("database unavailable") from error
        return {"status": "ready", "checks": {"database": "ok"}}

    return [healthcheck, readiness]
