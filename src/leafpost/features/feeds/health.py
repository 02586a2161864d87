"""What a check leaves on its feed: validators, the error if any, and the time of the next check."""

import random
from typing import Any

from sqlalchemy import bindparam, select, update

from leafpost.domain.clock import Clock
from leafpost.domain.errors import LeafpostError
from leafpost.domain.protocols import Publisher
from leafpost.features.feeds.announcing import announce_to_followers
from leafpost.features.feeds.schedule import Rhythm, usual_wait, wait_after_failure
from leafpost.features.feeds.sources import THIS_FEED, Sources, lock_feeds
from leafpost.infra.batch import Batcher
from leafpost.infra.db import Connection, Database, Row, among, bound
from leafpost.infra.fetch import Answer, FetchError
from leafpost.infra.fetch.address import Address
from leafpost.infra.leases import RELEASED, LeaseLostError
from leafpost.schema.feeds import feeds

Report = dict[str, Any]

_COLUMNS = (
    *("etag", "last_modified", "fresh_hint"),
    *("checked_at", "succeeded_at", "next_check_at"),
    *("error_count", "error", "error_code"),
)
_OF_HOSTS = select(feeds.c.id).where(among(feeds.c.host, "hosts"))
_HOLD_HOST = (
    update(feeds)
    .where(feeds.c.host == bindparam("of_host"), feeds.c.held_until < bindparam("until"))
    .values(held_until=bindparam("until"))
)


class Health:
    def __init__(
        self, db: Database, sources: Sources, publisher: Publisher, shortest_wait: int, clock: Clock
    ) -> None:
        self._db = db
        self._publisher = publisher
        self._shortest_wait = shortest_wait
        self._clock = clock
        self._store = (
            update(feeds)
            .where(THIS_FEED, sources.leases.is_mine)
            .values(rests_until=None, **bound(*_COLUMNS), **RELEASED)
        )
        self._reports: Batcher[int, Report] = Batcher(self._store_many, interval=0.1)

    def success(
        self, feed: Row, answer: Answer, rhythm: Rhythm | None = None, hint: int | None = None
    ) -> Report:
        """`rhythm` and `hint` come with a new document."""
        now, kept = self._clock(), feed if answer.status == 304 else None
        fresh_hint = answer.fresh_seconds or (kept and kept.fresh_hint)
        hints = (fresh_hint, hint if rhythm else feed.refresh_hint)
        wait = usual_wait(rhythm or _rhythm(feed), hints, self._shortest_wait, now)
        return {
            "feed_id": feed.id,
            "etag": answer.etag or (kept and kept.etag),
            "last_modified": answer.last_modified or (kept and kept.last_modified),
            "fresh_hint": fresh_hint,
            "checked_at": now,
            "succeeded_at": now,
            "next_check_at": now + _spread(wait),
            "error_count": 0,
            "error": None,
            "error_code": None,
            "is_news": feed.error is not None,
        }

    def failure(self, feed: Row, error: LeafpostError) -> Report:
        now = self._clock()
        fetch = (
            error if isinstance(error, FetchError) else FetchError(error.code.lower().replace("_", "-"), "")
        )
        if fetch.reason == "held":  # No request was made, so the feed has not failed.
            return self.untouched(feed) | {
                "next_check_at": max(feed.next_check_at, now + (fetch.retry_after or 0))
            }
        usual = usual_wait(_rhythm(feed), (feed.fresh_hint, feed.refresh_hint), self._shortest_wait, now)
        if feed.succeeded_at is None:  # Its subscriber is still waiting for a first article.
            usual = self._shortest_wait
        failing_for = now - (feed.succeeded_at or feed.created_at)
        wait = wait_after_failure(usual, feed.error_count + 1, failing_for, fetch.status, fetch.retry_after)
        return self.untouched(feed) | {
            "checked_at": now,
            "next_check_at": now + _spread(wait),
            "error_count": feed.error_count + 1,
            "error": error.message,
            "error_code": fetch.reason,
            "is_news": feed.error != error.message,
            "hold": (_host_that_answered(feed, fetch), now + fetch.retry_after)
            if fetch.retry_after
            else None,
        }

    def untouched(self, feed: Row) -> Report:
        """Only ends the lease."""
        return {name: getattr(feed, name) for name in _COLUMNS} | {"feed_id": feed.id, "is_news": False}

    def store(self, connection: Connection, report: Report) -> None:
        """In the transaction that stores the items."""
        if not connection.run(self._store, **report):
            raise LeaseLostError
        if report["is_news"]:
            self.tell_followers(connection, [report["feed_id"]])

    def store_soon(self, report: Report) -> None:
        """For checks that brought no items: many share one transaction. `flush` waits for it."""
        self._reports.add(report["feed_id"], report)

    async def flush(self) -> None:
        await self._reports.flush()

    async def close(self) -> None:
        await self._reports.close()

    def tell_followers(self, connection: Connection, feed_ids: list[int]) -> None:
        announce_to_followers(connection, self._publisher, feed_ids)

    async def _store_many(self, reports: dict[int, Report]) -> None:
        def store(connection: Connection) -> None:
            holds = {report["hold"] for report in reports.values() if report.get("hold")}
            if holds:  # They reach other feeds than these, and all are locked in one order.
                held = connection.scalars(_OF_HOSTS, hosts=[host for host, _ in holds])
                lock_feeds(connection, {*reports, *held})
            connection.run_each(self._store, [reports[feed_id] for feed_id in sorted(reports)])
            for host, until in holds:
                connection.run(_HOLD_HOST, of_host=host, until=until)
            if news := [feed_id for feed_id, report in reports.items() if report["is_news"]]:
                self.tell_followers(connection, news)

        await self._db.write(store)


def _host_that_answered(feed: Row, error: FetchError) -> str | None:
    """A feed's own host is stored as it was typed, which need not be in ASCII."""
    return str(feed.host) if error.host == Address.parse(feed.url).authority else error.host


def _rhythm(feed: Row) -> Rhythm:
    return Rhythm(feed.mean_gap, feed.newest_item_at, feed.posts_per_week)


def _spread(wait: int) -> int:
    """So that feeds added together are not polled together for ever."""
    return wait + random.randint(0, wait // 10)
