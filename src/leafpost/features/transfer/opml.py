"""Subscription lists in and out. An import is a job with one line of report for each feed."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from leafpost.domain.clock import MINUTE
from leafpost.domain.errors import ConflictError, InvalidError, LeafpostError, NotFoundError, RemoteError
from leafpost.domain.protocols import Packer
from leafpost.features.feeds.categories import Categories
from leafpost.features.feeds.errors import FeedExistsError
from leafpost.features.feeds.listing import SubscriptionList
from leafpost.features.feeds.refreshing import FEEDS_PER_HOST
from leafpost.features.feeds.subscribing import NewSubscription, Subscribing
from leafpost.formats.opml import Opml, Outline, Skipped, parse_opml, write_opml
from leafpost.formats.urls import InvalidAddressError, feed_address, origin_of, split_credentials
from leafpost.infra.db import Connection, Database
from leafpost.infra.job_secrets import keep_secret, secret_of
from leafpost.infra.jobs import Job, Jobs, Run
from leafpost.infra.leases import LeaseLostError
from leafpost.infra.pool import Pool
from leafpost.infra.ratelimit import Rate, RateLimiter
from leafpost.infra.tasks import in_lanes

OPML_IMPORT, IMPORT, MINIFLUX_IMPORT = "opml-import", "import", "miniflux-import"
_IMPORTS = Rate(burst=10, per_second=10 / (10 * MINUTE))
_FOLDERS_AT_ONCE = 200

Outcome = Literal["imported", "duplicate", "failed", "unreachable"]


class ReportLine(Struct):
    subject: str
    title: str
    status: Outcome
    message: str | None = None
    code: str | None = None
    """Of the error behind the message, if it has one."""


class _Entry(Struct, omit_defaults=True):
    url: str
    title: str
    category_id: int | None = None
    problem: str | None = None


# By position, the addresses that hold a password, as the file had them.
_Logins = dict[int, str]


class _Import(Struct):
    entries: list[_Entry]
    categories_created: int


class OpmlTransfer:
    def __init__(
        self,
        db: Database,
        jobs: Jobs,
        pool: Pool,
        packer: Packer,
        limiter: RateLimiter,
        categories: Categories,
        subscribing: Subscribing,
        subscriptions: SubscriptionList,
        concurrency: int,
    ) -> None:
        self._db = db
        self._jobs = jobs
        self._pool = pool
        self._packer = packer
        self._limiter = limiter
        self._categories = categories
        self._subscribing = subscribing
        self._subscriptions = subscriptions
        self._concurrency = concurrency

    async def import_list(self, user_id: int, data: bytes, *, wait: bool) -> Job:
        return await self.import_outlines(user_id, await self.read_list(user_id, data), wait=wait)

    async def read_list(self, user_id: int, data: bytes) -> Opml:
        await limit_imports(self._limiter, user_id)
        return await self._pool.run(parse_opml, data)

    async def import_outlines(self, user_id: int, opml: Opml, *, wait: bool) -> Job:
        given, logins = await self._plan(user_id, opml)

        def record(connection: Connection) -> Run:
            run = self._jobs.create(
                connection, user_id, OPML_IMPORT, given, total=len(given.entries), is_listed=True
            )
            if logins:
                keep_secret(connection, self._packer, run.id, logins)
            return run

        run = await self._db.write(record)
        if wait:
            return await self._jobs.complete(run, self.run_import)
        self._jobs.start(run, self.run_import)
        return run.job

    async def run_import(self, run: Run) -> dict[str, int]:
        logins = await secret_of(self._db, self._packer, run.id, _Logins)
        return await self._subscribe_all(run, await self._jobs.given(run, _Import), logins or {}, None)

    async def subscribe_within(self, run: Run, opml: Opml, state: object) -> dict[str, int]:
        """As a part of another job, which keeps its `state`. The report's first lines are these feeds'."""
        given, logins = await self._plan(run.user_id, opml)
        return await self._subscribe_all(run, given, logins, state)

    async def ensure_folders(self, user_id: int, names: list[str]) -> dict[str, tuple[int, bool]]:
        """Each one's id, and whether it had to be created."""
        folders: dict[str, tuple[int, bool]] = {}
        for start in range(0, len(names), _FOLDERS_AT_ONCE):
            folders |= await self._db.write(self._ensure, user_id, names[start : start + _FOLDERS_AT_ONCE])
        return folders

    async def _plan(self, user_id: int, opml: Opml) -> tuple[_Import, _Logins]:
        folders = await self.ensure_folders(user_id, opml.folders)
        entries, logins = [], {}
        for position, feed in enumerate(opml.feeds):
            url, username, password = split_credentials(feed_address(feed.url))
            if username or password:
                logins[position] = feed.url
            category_id = folders[feed.folder][0] if feed.folder else None
            entries.append(_Entry(url if position in logins else feed.url, _title_of(feed), category_id))
        entries += map(_skipped_entry, opml.skipped)
        return _Import(entries, sum(is_new for _, is_new in folders.values())), logins

    async def _subscribe_all(
        self, run: Run, given: _Import, logins: _Logins, state: object
    ) -> dict[str, int]:
        reported = await self._jobs.lines(run.id, ReportLine)
        await in_lanes(
            [(position, entry) for position, entry in enumerate(given.entries) if position not in reported],
            lambda numbered: self._import_one(run, logins, state, *numbered),
            lane_of=lambda numbered: origin_of(numbered[1].url),
            per_lane=FEEDS_PER_HOST,
            slots=asyncio.Semaphore(self._concurrency),
        )
        lines = await self._jobs.lines(run.id, ReportLine, limit=len(given.entries))
        return count_feeds(lines.values()) | {"categories_created": given.categories_created}

    async def report(self, user_id: int, job_id: int) -> list[ReportLine]:
        job = await self._jobs.get(user_id, job_id)
        has_report = job.kind in (OPML_IMPORT, IMPORT, MINIFLUX_IMPORT)
        return list((await self._jobs.lines(job_id, ReportLine)).values()) if has_report else []

    async def export_list(self, user_id: int) -> bytes:
        """Credentials stay behind."""
        outlines = [
            Outline(feed.feed_url, feed.name, feed.category.name if feed.category else None, feed.site_url)
            for feed in await self._subscriptions.of_user(user_id)
            if not feed.is_local
        ]
        folders = [category.name for category in await self._categories.of_user(user_id)]
        return await asyncio.to_thread(write_opml, Opml(outlines, folders, []))

    def _ensure(self, connection: Connection, user_id: int, names: list[str]) -> dict[str, tuple[int, bool]]:
        return {name: self._categories.ensure(connection, user_id, name) for name in names}

    async def _import_one(
        self, run: Run, logins: _Logins, state: object, position: int, entry: _Entry
    ) -> None:
        def report(connection: Connection, status: Outcome, error: LeafpostError | None) -> None:
            line = ReportLine(entry.url, entry.title, status, *((error.message, error.code) if error else ()))
            self._jobs.advance(connection, run, 1, state=state, line=(position, line))

        def report_subscribed(connection: Connection, down: LeafpostError | None) -> None:
            report(connection, "unreachable" if down else "imported", down)

        if entry.problem:
            await self._db.write(report, "failed", InvalidAddressError(entry.problem))
            return
        new = NewSubscription(logins.get(position, entry.url), entry.category_id, entry.title or None)
        try:
            await self._subscribing.subscribe(run.user_id, new, even_if_down=True, also=report_subscribed)
        except LeaseLostError:
            raise
        except FeedExistsError:
            await self._db.write(report, "duplicate", None)
        except (InvalidError, RemoteError, ConflictError, NotFoundError) as error:
            await self._db.write(report, "failed", error)


async def limit_imports(limiter: RateLimiter, user_id: int) -> None:
    await limiter.take("import", str(user_id), _IMPORTS)


def count_feeds(lines: Iterable[ReportLine]) -> dict[str, int]:
    outcomes = Counter(line.status for line in lines)
    return {
        "imported": outcomes["imported"] + outcomes["unreachable"],
        "duplicates": outcomes["duplicate"],
        "failed": outcomes["failed"],
    }


def without_password(address: str) -> str:
    """It may be one that cannot be read, so whatever may be a password is left out."""
    before, at, after = address.rpartition("@")
    return f"{before.partition(':')[0]}:…@{after}" if at and ":" in before else address


def _skipped_entry(skipped: Skipped) -> _Entry:
    return _Entry(without_password(skipped.url), _title_of(skipped), problem=skipped.reason)


def _title_of(outline: Outline | Skipped) -> str:
    """Exporters name an untitled feed by its address, password and all."""
    return (
        "" if "://" in outline.title and outline.url.startswith(outline.title.rstrip("…")) else outline.title
    )
