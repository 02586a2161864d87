"""Subscribing to a Miniflux server's feeds, with a line of report for each."""

import asyncio

from leafpost.domain.errors import ConflictError, InvalidError, LeafpostError, NotFoundError, RemoteError
from leafpost.features.feeds.editing import Edit, Editing, clean_selector
from leafpost.features.feeds.errors import FeedExistsError
from leafpost.features.feeds.refreshing import FEEDS_PER_HOST
from leafpost.features.feeds.subscribing import NewSubscription, Subscribing
from leafpost.features.transfer.imports.annotations import fitted_name
from leafpost.features.transfer.opml import OpmlTransfer, ReportLine, without_password
from leafpost.formats.miniflux import Feed
from leafpost.formats.urls import origin_of
from leafpost.infra.db import Database
from leafpost.infra.fetch import Credentials
from leafpost.infra.jobs import Jobs, Run
from leafpost.infra.leases import LeaseLostError
from leafpost.infra.tasks import in_lanes


class FeedLine(ReportLine):
    subscription_id: int | None = None


class MinifluxFeeds:
    def __init__(
        self,
        db: Database,
        jobs: Jobs,
        opml: OpmlTransfer,
        subscribing: Subscribing,
        editing: Editing,
        concurrency: int,
    ) -> None:
        self._db = db
        self._jobs = jobs
        self._opml = opml
        self._subscribing = subscribing
        self._editing = editing
        self._concurrency = concurrency

    async def subscribe(
        self, run: Run, folders: list[str], feeds: list[Feed], state: object
    ) -> dict[int, FeedLine]:
        """Lines go by Miniflux's ids, so that a later attempt knows which feeds are done."""
        ids = await self._opml.ensure_folders(run.user_id, list(filter(None, map(fitted_name, folders))))
        lines = await self._jobs.lines(run.id, FeedLine)

        async def subscribe_one(feed: Feed) -> None:
            folder = ids.get(fitted_name(feed.category.title)) if feed.category else None
            line = lines[feed.id] = await self._subscribe(run.user_id, feed, folder and folder[0])
            await self._db.write(
                lambda connection: self._jobs.advance(connection, run, 1, state=state, line=(feed.id, line))
            )

        await in_lanes(
            [feed for feed in feeds if feed.id not in lines],
            subscribe_one,
            lane_of=lambda feed: origin_of(feed.feed_url),
            per_lane=FEEDS_PER_HOST,
            slots=asyncio.Semaphore(self._concurrency),
        )
        return lines

    async def _subscribe(self, user_id: int, feed: Feed, category_id: int | None) -> FeedLine:
        new, left_out = _subscription(feed, category_id)
        line = FeedLine(without_password(feed.feed_url), new.name or "", "imported")
        remarks = [f"Not carried over: {', '.join(left_out)}."] if left_out else []
        down: list[LeafpostError | None] = []
        try:
            line.subscription_id = await self._subscribing.subscribe(
                user_id, new, even_if_dead=True, also=lambda _, error: down.append(error)
            )
            if feed.disabled:
                await self._editing.edit(user_id, [line.subscription_id], Edit(is_active=False))
            if error := down[-1]:
                line.status, remarks = "unreachable", [error.message, *remarks]
        except LeaseLostError:
            raise
        except FeedExistsError as exists:
            line.status, line.subscription_id = "duplicate", exists.subscription_id
        except (InvalidError, RemoteError, ConflictError, NotFoundError) as failure:
            line.status, remarks = "failed", [failure.message, "Its entries are left out."]
        line.message = " ".join(remarks) or None
        return line


def _subscription(feed: Feed, category_id: int | None) -> tuple[NewSubscription, list[str]]:
    """Also names the settings that it goes without."""
    left_out = list(feed.not_carried_over)
    # Miniflux names an untitled feed by its address, password and all.
    name = None if feed.title == feed.feed_url else fitted_name(feed.title) or None
    new = NewSubscription(feed.feed_url, category_id, name)
    try:
        new.selector = clean_selector(feed.scraper_rules)
    except InvalidError:
        left_out.append("scraper rules")
    try:
        credentials = Credentials(feed.username or None, feed.password or None, feed.cookie or None)
        credentials.check()
        new.credentials = credentials
    except InvalidError:
        left_out.append("credentials")
    # Under "auto" a selector fetches every page, which Miniflux did not without its crawler.
    new.full_text = "always" if feed.crawler else "never" if new.selector else "auto"
    return new, left_out
