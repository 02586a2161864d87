"""The whole instance in Prometheus's text format. The library loads with the first scrape."""

from leafpost.domain.errors import UnavailableError
from leafpost.features.admin.health import Checkup
from leafpost.features.admin.measures import load_measures
from leafpost.infra.db import Database


class Metrics:
    def __init__(self, db: Database, checkup: Checkup) -> None:
        self._db = db
        self._checkup = checkup

    async def scrape(self) -> bytes:
        from leafpost.features.admin import exposition

        try:
            health = await self._checkup.health()
            measures = await self._db.scan(load_measures)
        except UnavailableError:
            return exposition.without_database()
        return exposition.of(health, measures)
