"""Working through the queue: a link's page first, and then its images if it is saved."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from sqlalchemy import bindparam, delete, select, update

from leafpost.domain.clock import DAY, HOUR, MINUTE, Clock
from leafpost.domain.errors import InvalidError, LeafpostError, UnavailableError
from leafpost.domain.protocols import Publisher
from leafpost.features.library.announcing import announce_article
from leafpost.features.library.files import attach_files
from leafpost.features.library.snapshots import draft_of, show, shown_row
from leafpost.features.saving.images import ImageKeeping, may_pass
from leafpost.features.saving.news import SavedStep, tell_news
from leafpost.features.saving.pages import Pages
from leafpost.formats.pages.prepare import improved
from leafpost.formats.urls import origin_of
from leafpost.infra.db import Connection, Database, Row, among, bound, lock_users
from leafpost.infra.db.errors import VanishedError
from leafpost.infra.fetch import Credentials, FetchError
from leafpost.infra.leases import RELEASED, Leases
from leafpost.infra.pool import Pool
from leafpost.infra.tasks import Tasks, log_failure
from leafpost.schema.feeds import feeds, subscriptions
from leafpost.schema.library import links
from leafpost.schema.saving import page_fetches

_AT_ONCE = 8
# For pages that someone is waiting for. The rest of a burst takes its turn in the queue.
_URGENT_AT_ONCE = 32
# Finding the next host means looking past all the links of the busy ones, so each keeps its turn a while.
_TURN_SECONDS = 1
_RETRY_AFTER = (5 * MINUTE, HOUR, 6 * HOUR, DAY)

_THIS = page_fetches.c.id == bindparam("link_id")
_IS_DUE = page_fetches.c.due_at <= bindparam("now")
_CONTEXT = (
    select(*links.c["user_id", "saved_at", "highlight_count"], *subscriptions.c["selector", "full_text"])
    .add_columns(*feeds.c["id", "url", "credentials"])
    .select_from(links.join(subscriptions).outerjoin(feeds))
    .where(links.c.id == bindparam("link_id"))
)
# The latest wish goes first, so that a long import holds up nothing that comes after it.
_LATEST = (
    select(page_fetches.c.id)
    .where(_IS_DUE, page_fetches.c.lease_until < bindparam("now"))
    .order_by(page_fetches.c.due_at.desc())
    .limit(1)
)
_NEXT = _LATEST.where(~among(page_fetches.c.host, "but_hosts"))
_NEXT_OF_HOST = _LATEST.where(page_fetches.c.host == bindparam("host"))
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
        on_saved: SavedStep,
        publisher: Publisher,
        clock: Clock,
    ) -> None:
        self._db = db
        self._pages = pages
        self._images = images
        self._pool = pool
        self._credentials_of = credentials_of
        self._on_saved = on_saved
        self._publisher = publisher
        self._clock = clock
        self._leases = Leases(db, page_fetches, clock)
        self._tasks = Tasks("fetching a page")
        self._hosts: Counter[str] = Counter()
        self._resting_until: dict[str, int] = {}
        self.has_room = asyncio.Event()
        this_if_due = select(page_fetches.c.id).where(_IS_DUE, _THIS)
        self._take = self._leases.taking(this_if_due).returning(page_fetches)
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
        """One link at a time for each host, and none for a host that has had enough."""
        while self._hosts.total() < _AT_ONCE:
            now = self._clock()
            self._resting_until = {host: until for host, until in self._resting_until.items() if until > now}
            # Looking past a busy host's thousands of links is no job for the writer.
            link_id = await self._db.scan(_next, now, [*self._hosts, *self._resting_until])
            row = link_id and await self._db.write_bulk(self._lease, link_id)
            if not row:
                return
            self._start(row, time.monotonic() + _TURN_SECONDS)

    async def fetch_now(self, link_id: int) -> None:
        """Start on one link at once, ahead of the queue."""
        if self._hosts.total() < _URGENT_AT_ONCE and (row := await self._db.write(self._lease, link_id)):
            self._start(row, 0)

    async def wait(self) -> None:
        """Until what has been started is done."""
        await self._tasks.wait()

    async def close(self) -> None:
        await self._tasks.close()
        await self._leases.close()

    def _lease(self, connection: Connection, link_id: int) -> Row | None:
        return connection.first(self._take, link_id=link_id, **self._leases.times())

    def _start(self, row: Row, turn_ends_at: float) -> None:
        self._hosts[row.host] += 1
        self._tasks.start(self._work(row, turn_ends_at))

    async def _work(self, row: Row, turn_ends_at: float) -> None:
        host = row.host
        try:
            while row:
                with self._leases.holding([row.id]):
                    await self._attempt(row)
                goes_on = time.monotonic() < turn_ends_at and host not in self._resting_until
                row = await self._db.write_bulk(self._move_on, row, goes_on and self._hosts[host] == 1)
        finally:
            self._hosts -= Counter([host])
            self.has_room.set()

    def _move_on(self, connection: Connection, done: Row, may_take_another: bool) -> Row | None:
        connection.run(self._release, link_id=done.id)
        # Its images come next, or it was queued again while we worked.
        if (again := self._lease(connection, done.id)) or not may_take_another:
            return again
        link_id = connection.scalar(_NEXT_OF_HOST, host=done.host, now=self._clock())
        return link_id and self._lease(connection, link_id)

    async def _attempt(self, row: Row) -> None:
        """Whatever goes wrong counts as an attempt, or the page would be fetched for ever."""
        link = await self._db.read(lambda connection: connection.first(_CONTEXT, link_id=row.id))
        if link is None:
            return
        try:
            await self._do_task(row, link)
        except UnavailableError as error:
            log_failure("fetching a page", error)
            await self._db.write_bulk(self._fail, row, link, error)
        except LeafpostError as error:
            await self._db.write_bulk(self._fail, row, link, error)
        except Exception as error:
            log_failure("fetching a page", error)
            await self._db.write_bulk(
                self._fail, row, link, InvalidError("Leafpost could not read this page.")
            )

    async def _do_task(self, row: Row, link: Row) -> None:
        if row.task == "images" and row.news:  # It came with its text.
            await self._db.write_bulk(self._tell, row, link, True)
        shown = await self._db.scan(shown_row, link.user_id, row.id)
        is_called_off = row.task == "page" and not row.is_asked and link.full_text == "never"
        if not shown or is_called_off:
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
            is_chosen = link.selector is not None and link.saved_at is None and not link.highlight_count
            snapshot = await self._pool.run(
                partial(improved, old, fetched.page, keeps_title, is_chosen=is_chosen)
            )
            if snapshot is None and row.task == "fresh-page":
                raise TextKeptError
        except Exception as error:
            if isinstance(error, FetchError) and (error.retry_after or error.status == 429):
                self._resting_until[row.host] = self._clock() + (error.retry_after or _RETRY_AFTER[0])
            if link.saved_at is not None:
                # The text that it has is all there is, so that text's images are the ones to keep.
                await self._images.keep(link.user_id, row.id, old)
            raise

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
                announce_article(connection, self._publisher, link.user_id, row.id)
                self._tell(connection, row, link, True)

        await self._db.write_bulk(store)

    def _fail(self, connection: Connection, row: Row, link: Row, error: LeafpostError) -> None:
        lock_users(connection, (link.user_id,) if row.is_asked else ())
        will_retry = self._retry_or_end(connection, row, error)
        if row.is_asked:
            announce_article(connection, self._publisher, link.user_id, row.id)
            if not will_retry:
                self._tell(connection, row, link, False)

    def _tell(self, connection: Connection, row: Row, link: Row, has_page: bool) -> None:
        tell_news(connection, self._on_saved, link.user_id, row.id, self._clock(), has_page=has_page)

    def _retry_or_end(self, connection: Connection, row: Row, error: LeafpostError | None = None) -> bool:
        """Returns whether it will be tried again."""
        fetch = error if isinstance(error, FetchError) else None
        # A site that asked us to wait was not tried, and may have a long queue behind it.
        attempts = row.attempts + (not fetch or fetch.reason != "held")
        may_work = may_pass(fetch) if fetch else isinstance(error, UnavailableError | VanishedError | None)
        if may_work and attempts <= len(_RETRY_AFTER):
            wait = max(_RETRY_AFTER[max(attempts - 1, 0)], (fetch and fetch.retry_after) or 0)
            self._reschedule(connection, row, attempts, error, self._clock() + wait)
            return True
        if row.is_asked:
            self._reschedule(connection, row, attempts, error, None)
        else:
            self._end(connection, row)
        return False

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


def _next(connection: Connection, now: int, but_hosts: list[str]) -> int | None:
    row = connection.first(_NEXT, now=now, but_hosts=but_hosts)
    return row.id if row else None
