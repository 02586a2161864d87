"""Checking feeds: when someone asks, and when they are due."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import ExitStack

from sqlalchemy import bindparam, select

from leafpost.features.feeds.checking import Checked, Checker
from leafpost.features.feeds.errors import FeedBusyError, FeedDisabledError
from leafpost.features.feeds.health import Health
from leafpost.features.feeds.listing import IS_OWN
from leafpost.features.feeds.sources import Sources
from leafpost.features.library.values import FeedNotFoundError
from leafpost.infra.db import Database, Row
from leafpost.infra.jobs import Job, Jobs, Run
from leafpost.infra.tasks import Tasks, in_lanes
from leafpost.schema.feeds import subscriptions

REFRESH_ALL = "refresh-all"
FEEDS_PER_HOST = 2

_DUE_SEEN_AT_ONCE = 100
_LEASED_PER_HOST = 10
_PROGRESS_SECONDS = 0.25

_OWN = select(*subscriptions.c["id", "feed_id", "is_active"]).where(IS_OWN).order_by(subscriptions.c.id)
_ONE = _OWN.where(subscriptions.c.id == bindparam("subscription_id"))
_ACTIVE = _OWN.where(subscriptions.c.is_active)


class Refreshing:
    def __init__(
        self, db: Database, sources: Sources, checker: Checker, health: Health, jobs: Jobs, concurrency: int
    ) -> None:
        self._db = db
        self._sources = sources
        self._checker = checker
        self._health = health
        self._jobs = jobs
        self._concurrency = concurrency
        self._polling_slots = asyncio.Semaphore(concurrency)
        self._polling = Tasks("polling")
        self._lanes_by_host: dict[str, int] = {}

    async def refresh(self, user_id: int, subscription_id: int) -> Checked:
        subscription = await self._db.read(
            lambda connection: connection.first(_ONE, user_id=user_id, subscription_id=subscription_id)
        )
        if subscription is None:
            raise FeedNotFoundError
        if not subscription.is_active:
            raise FeedDisabledError
        checked = (await self._refresh([subscription]))[subscription_id]
        if checked.error:
            raise checked.error
        return checked

    async def refresh_all(self, user_id: int) -> dict[int, Checked]:
        """By subscription id."""
        return await self._refresh(await self._active(user_id))

    async def start_refresh_all(self, user_id: int) -> Job:
        total = len(await self._active(user_id))
        run = await self._db.write(
            lambda connection: self._jobs.create(
                connection, user_id, REFRESH_ALL, None, total=total, is_listed=True
            )
        )
        self._jobs.start(run, self.run_refresh_all)
        return run.job

    async def run_refresh_all(self, run: Run) -> dict[str, int]:
        checked, saved, saved_at = 0, run.job.done, time.monotonic()

        async def save(done: int) -> None:
            nonlocal saved, saved_at
            steps, saved, saved_at = max(0, done - saved), max(done, saved), time.monotonic()
            await self._db.write(self._jobs.advance, run, steps)

        async def count() -> None:
            nonlocal checked
            checked += 1
            if time.monotonic() - saved_at > _PROGRESS_SECONDS:
                await save(min(checked, run.job.total))

        results = (await self._refresh(await self._active(run.user_id), count)).values()
        await save(run.job.total)
        return {
            "imported_articles": sum(result.new_articles for result in results),
            "failed": sum(not isinstance(result.error, FeedBusyError | None) for result in results),
        }

    async def poll_due(self, on_progress: Callable[[], None]) -> None:
        """Start on as many hosts as there is room for now, and leave the rest to other workers.

        A host's due feeds go to one worker at a time, since a second could only wait for the same turns.
        """
        passed: set[str] = set()
        while (room := self._concurrency - sum(self._lanes_by_host.values())) > 0:
            due = await self._sources.longest_due(_DUE_SEEN_AT_ONCE, [*passed, *self._lanes_by_host])
            if not due:
                return
            passed |= {feed.host for feed in due if feed.is_leased}
            chosen = []
            for host, of_host in _by_host(due).items():
                if room > 0 and host not in passed:
                    passed.add(host)
                    chosen += [feed.id for feed in of_host[:_LEASED_PER_HOST]]
                    room -= _lanes(of_host)
            for host, leased in _by_host(await self._sources.lease_due(chosen) if chosen else []).items():
                self._lanes_by_host[host] = _lanes(leased)
                self._polling.start(self._poll(host, leased, on_progress))

    async def wait(self) -> None:
        await self._polling.wait()

    async def close(self) -> None:
        await self._polling.close()

    async def _active(self, user_id: int) -> list[Row]:
        return await self._db.read(lambda connection: connection.all(_ACTIVE, user_id=user_id))

    async def _poll(self, host: str, due: list[Row], on_progress: Callable[[], None]) -> None:
        try:
            await self._check(due, self._polling_slots, None)
        finally:
            del self._lanes_by_host[host]
        on_progress()

    async def _refresh(
        self, rows: list[Row], after_each: Callable[[], Awaitable[None]] | None = None
    ) -> dict[int, Checked]:
        leased = await self._sources.lease([row.feed_id for row in rows])
        results = await self._check(leased, asyncio.Semaphore(self._concurrency), after_each)
        return {
            row.id: results.get(row.feed_id) or Checked(row.feed_id, error=FeedBusyError()) for row in rows
        }

    async def _check(
        self, leased: list[Row], slots: asyncio.Semaphore, after_each: Callable[[], Awaitable[None]] | None
    ) -> dict[int, Checked]:
        results, holds = {}, {feed.id: ExitStack() for feed in leased}

        async def check(feed: Row) -> None:
            with holds.pop(feed.id):  # It is free again without waiting for the slowest of the others.
                results[feed.id] = await self._checker.check(feed)
            if after_each:
                await after_each()

        for feed_id, hold in holds.items():
            hold.enter_context(self._sources.leases.holding([feed_id]))
        try:
            await in_lanes(
                leased, check, lane_of=lambda feed: feed.host, per_lane=FEEDS_PER_HOST, slots=slots
            )
        finally:
            for hold in holds.values():
                hold.close()
        await self._health.flush()
        return results


def _by_host(feeds: list[Row]) -> dict[str, list[Row]]:
    by_host = defaultdict(list)
    for feed in feeds:
        by_host[feed.host].append(feed)
    return by_host


def _lanes(of_host: list[Row]) -> int:
    return min(len(of_host), FEEDS_PER_HOST)
