"""Working through the queue: a link's page first, and then its images if it is saved."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import bindparam, delete, select, update

from leafpost.domain.clock import DAY, HOUR, MINUTE, Clock
from leafpost.domain.errors import InvalidError, LeafpostError
from leafpost.domain.events import ArticleUpdated
from leafpost.domain.protocols import Publisher
from leafpost.features.library.files import attach_files
from leafpost.features.library.snapshots import draft_of, show, shown_row
from leafpost.features.saving.images import ImageKeeping, may_pass
from leafpost.features.saving.pages import Pages
from leafpost.formats.pages.prepare import improved
from leafpost.formats.urls import origin_of
from leafpost.infra.crypto import SealedValueError
from leafpost.infra.db import Connection, Database, Row, among, bound, lock_users
from leafpost.infra.db.errors import VanishedError
from leafpost.infra.fetch import Credentials, FetchError
from leafpost.infra.leases import RELEASED, Leases
from leafpost.infra.pool import Pool
from leafpost.infra.tasks import Tasks, log_failure
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.library import links
from leafpost.schema.saving import page_fetches

_AT_ONCE, _PER_HOST = 8, 1
_RETRY_AFTER = (5 * MINUTE, HOUR, 6 * HOUR, DAY)

_THIS = page_fetches.c.id == bindparam("link_id")
_IS_DUE = page_fetches.c.due_at <= bindparam("now")
_CONTEXT = (
    select(links.c.user_id, links.c.saved_at, subscriptions.c.selector, *feeds.c["id", "url", "credentials"])
    .select_from(links.join(subscriptions).outerjoin(feeds))
    .where(links.c.id == bindparam("link_id"))
)
_SHOWN_ID = select(links.c.shown_id).where(links.c.id == bindparam("link_id"))


class TextKeptError(InvalidError):
    message = "The page has much less text than your copy, so your copy was kept."


class PageFetching:
    def __init__(
        self,
        db: Database,
        pages: Pages,
        images: ImageKeeping,
        pool: Pool,
        credentials_of: Callable[[Row], Credentials | None],
        publisher: Publisher,
        clock: Clock,
    ) -> None:
        self._db = db
        self._pages = pages
        self._images = images
        self._pool = pool
        self._credentials_of = credentials_of
        self._publisher = publisher
        self._clock = clock
        self._leases = Leases(db, page_fetches, clock)
        self._tasks = Tasks("fetching a page")
        self._hosts: Counter[str] = Counter()
        self.has_room = asyncio.Event()
        due = select(page_fetches.c.id).where(_IS_DUE)
        self._take_one = self._leases.taking(due.where(_THIS)).returning(page_fetches)
        # The latest wish goes first, so that a long import holds up nothing that comes after it.
        polite = due.where(~among(page_fetches.c.host, "but_hosts")).order_by(page_fetches.c.due_at.desc())
        self._take_next = self._leases.taking(polite.limit(1)).returning(page_fetches)
        same_round = (_THIS, page_fetches.c.round == bindparam("of_round"), self._leases.is_mine)
        self._is_current = select(page_fetches.c.id).where(*same_round)
        self._finish = delete(page_fetches).where(*same_round)
        self._put_off = (
            update(page_fetches)
            .where(*same_round)
            .values(bound("task", "is_asked", "attempts", "error", "due_at"))
        )
        self._release = update(page_fetches).where(_THIS, self._leases.is_mine).values(RELEASED)

    async def fetch_due(self) -> None:
        while self._hosts.total() < _AT_ONCE:
            busy = [host for host, count in self._hosts.items() if count >= _PER_HOST]
            row = await self._db.write_bulk(partial(self._take, self._take_next, {"but_hosts": busy}))
            if row is None:
                return
            self._start(row)

    async def fetch_now(self, link_id: int) -> None:
        """Start on one link at once, ahead of the queue."""
        if row := await self._db.write(partial(self._take, self._take_one, {"link_id": link_id})):
            self._start(row)

    async def wait(self) -> None:
        """Until what has been started is done."""
        await self._tasks.wait()

    async def close(self) -> None:
        await self._tasks.close()
        await self._leases.close()

    def _take(self, statement: Any, parameters: dict[str, Any], connection: Connection) -> Row | None:
        return connection.first(statement, **parameters, **self._leases.times())

    def _start(self, row: Row) -> None:
        self._hosts[row.host] += 1
        self._tasks.start(self._work(row))

    async def _work(self, row: Row) -> None:
        try:
            with (
                self._leases.holding([row.id]),
                suppress(VanishedError),
            ):  # The link may be deleted meanwhile.
                await self._attempt(row)
                await self._db.write_bulk(lambda connection: connection.run(self._release, link_id=row.id))
        finally:
            self._hosts -= Counter([row.host])
            self.has_room.set()
        # The images come next, or the link was queued again while we worked.
        await self.fetch_now(row.id)

    async def _attempt(self, row: Row) -> None:
        link = await self._db.read(lambda connection: connection.first(_CONTEXT, link_id=row.id))
        shown = link and await self._db.scan(shown_row, link.user_id, row.id)
        if link is None or not shown:
            await self._db.write_bulk(self._end, row)
        elif row.task != "images":
            await self._fetch_page(row, link, shown)
        elif link.saved_at is None or await self._images.keep(link.user_id, row.id, draft_of(shown)):
            await self._db.write_bulk(self._end, row)
        else:
            await self._db.write_bulk(self._retry_or_end, row)

    async def _fetch_page(self, row: Row, link: Row, shown: Row) -> None:
        old, is_feed_item = draft_of(shown), link.id is not None
        try:
            is_own_site = link.credentials and origin_of(shown.url) == origin_of(link.url)
            credentials = self._credentials_of(link) if is_own_site else None
            fetched = await self._pages.get(
                shown.url, is_fresh=row.task == "fresh-page", credentials=credentials, selector=link.selector
            )
            keeps_title = is_feed_item or bool(shown.has_own_title)
            is_chosen = link.selector is not None and link.saved_at is None
            snapshot = await self._pool.run(
                partial(improved, old, fetched.page, keeps_title, is_chosen=is_chosen)
            )
            if snapshot is None and row.task == "fresh-page":
                raise TextKeptError
        except (FetchError, InvalidError, SealedValueError) as error:
            await self._fail(row, link, shown, error)
            return
        except LeafpostError:
            raise
        except Exception as error:
            log_failure("reading a page", error)
            await self._fail(row, link, shown, InvalidError("Leafpost could not read this page."))
            return

        def store(connection: Connection) -> None:
            lock_users(connection, (link.user_id,))
            is_wanted = connection.scalar(self._is_current, link_id=row.id, of_round=row.round)
            # If its title was edited meanwhile, the row stays due, and the next attempt starts from that.
            if is_wanted and connection.scalar(_SHOWN_ID, link_id=row.id) == shown.id:
                if snapshot:
                    show(connection, {row.id: snapshot}, self._clock())
                if snapshot and fetched.file_hash:
                    attach_files(connection, link.user_id, row.id, {shown.url: fetched.file_hash})
                self._reschedule(
                    connection, row._replace(task="images", is_asked=False), 0, None, self._clock()
                )
                self._publisher.publish(connection, link.user_id, ArticleUpdated(row.id))

        await self._db.write_bulk(store)

    async def _fail(self, row: Row, link: Row, shown: Row, error: LeafpostError) -> None:
        if link.saved_at is not None and not row.attempts:
            # The text that it has is all there is, so that text's images are the ones to keep.
            await self._images.keep(link.user_id, row.id, draft_of(shown))

        def record(connection: Connection) -> None:
            if row.is_asked:
                self._publisher.publish(connection, link.user_id, ArticleUpdated(row.id))
            self._retry_or_end(connection, row, error)

        await self._db.write_bulk(record)

    def _retry_or_end(self, connection: Connection, row: Row, error: LeafpostError | None = None) -> None:
        fetch = error if isinstance(error, FetchError) else None
        # A site that asked us to wait was not tried, and may have a long queue behind it.
        attempts = row.attempts + (not fetch or fetch.reason != "held")
        if attempts <= len(_RETRY_AFTER) and (error is None or (fetch and may_pass(fetch))):
            wait = max(_RETRY_AFTER[max(attempts - 1, 0)], (fetch and fetch.retry_after) or 0)
            self._reschedule(connection, row, attempts, error, self._clock() + wait)
        elif row.is_asked:
            self._reschedule(connection, row, attempts, error, None)
        else:
            self._end(connection, row)

    def _reschedule(
        self, connection: Connection, row: Row, attempts: int, error: LeafpostError | None, due_at: int | None
    ) -> None:
        connection.run(
            self._put_off,
            link_id=row.id,
            of_round=row.round,
            task=row.task,
            is_asked=bool(row.is_asked),
            attempts=attempts,
            error=error and error.message,
            due_at=due_at,
        )

    def _end(self, connection: Connection, row: Row) -> None:
        connection.run(self._finish, link_id=row.id, of_round=row.round)
